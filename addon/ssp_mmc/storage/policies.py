"""Solved policies and fitted models, in our folder. Any of them can be made again."""

import hashlib
import json
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path

from anki.utils import int_version

from ..anki_io.presets import anki_fsrs
from ..calibration.calibrated_policy import CalibratedPolicy
from ..json_object import Json
from ..memory.models.fsrs6 import Fsrs6
from ..scheduling.preset import Preset
from ..version import __version__
from .folder import read_cache, write_cache

_VERSION = 2


class PolicyStore:
    """Holds new entries in memory until `save`, which a preview never calls.

    An entry lasts until the preset's history has grown, so that dates hold from day to day.
    `answers` is the size of that history; with None, an entry of any age will do.
    """

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._policies: dict[str, CalibratedPolicy | None] = {}
        self._fits: dict[str, Fsrs6 | None] = {}
        self._unsaved: dict[Path, Json] = {}

    def policy(self, preset: Preset, answers: int | None) -> CalibratedPolicy | None:
        def parse(stored: Json) -> CalibratedPolicy | None:
            if not _is_current(stored, _policy_inputs(preset), answers):
                return None
            return CalibratedPolicy.from_json(stored, preset.settings, preset.baseline)

        if preset.key not in self._policies:
            self._policies[preset.key] = read_cache(self._path("policies", preset), _VERSION, parse)
        return self._policies[preset.key]

    def add_policy(self, preset: Preset, policy: CalibratedPolicy, answers: int) -> None:
        self._policies[preset.key] = policy
        stamp = {"inputs": _policy_inputs(preset), "answers": answers}
        self._unsaved[self._path("policies", preset)] = stamp | policy.to_json()

    def fit(self, preset: Preset, answers: int | None) -> Fsrs6 | None:
        def parse(stored: Json) -> Fsrs6 | None:
            is_current = _is_current(stored, _fit_inputs(preset), answers)
            return anki_fsrs(tuple(stored["w"])) if is_current else None

        if preset.key not in self._fits:
            self._fits[preset.key] = read_cache(self._path("fits", preset), _VERSION, parse)
        return self._fits[preset.key]

    def add_fit(self, preset: Preset, model: Fsrs6, answers: int) -> None:
        self._fits[preset.key] = model
        stamp = {"inputs": _fit_inputs(preset), "answers": answers}
        self._unsaved[self._path("fits", preset)] = stamp | {"w": model.w}

    def save(self) -> None:
        while self._unsaved:
            path, content = self._unsaved.popitem()
            # Without room to store it, it is solved again next time.
            with suppress(OSError):
                write_cache(path, _VERSION, content)

    def _path(self, kind: str, preset: Preset) -> Path:
        return self._folder / kind / f"{preset.key}.json"


def _is_current(stored: Json, inputs: str, answers: int | None) -> bool:
    then = stored["answers"]
    has_grown = answers is not None and abs(answers - then) > max(then // 10, 100)
    return stored["inputs"] == inputs and not has_grown


def _fit_inputs(preset: Preset) -> str:
    return _digest(preset.ignore_before_ms, preset.historical_retention)


def _policy_inputs(preset: Preset) -> str:
    # As they come back from storage, where 1 and 1.0 are the same.
    settings = json.loads(json.dumps(asdict(preset.settings.policy_inputs())), parse_int=float)
    return _digest(_fit_inputs(preset), settings, preset.baseline, preset.anki_parameters)


def _digest(*inputs: object) -> str:
    return hashlib.sha256(repr((__version__, int_version(), inputs)).encode()).hexdigest()
