"""Solved policies, stored in our folder. Any of them can be solved again."""

import hashlib
from collections.abc import Callable
from pathlib import Path

from anki.utils import int_version

from .. import __version__
from ..planning.tuning import Tuning
from .folder import read_cache, write_cache
from .presets import Preset, fsrs_model

_VERSION = 1


def has_grown(answers_then: int, answers_now: int) -> bool:
    return abs(answers_now - answers_then) > max(answers_then // 10, 100)


def load_tuning(
    folder: Path, preset: Preset, count_answers: Callable[[], int] | None
) -> Tuning | None:
    """A policy is kept until the history has grown, so that dates hold from day to day.

    Without `count_answers`, one from a shorter history will do.
    """
    stored = read_cache(_path(folder, preset), _VERSION)
    if stored.get("inputs") != _fingerprint(preset):
        return None
    if count_answers and has_grown(stored["answers"], count_answers()):
        return None
    tuning = Tuning.from_json(stored, preset.settings, preset.baseline)
    is_current = preset.parameters is None or tuning.learner.model == fsrs_model(preset.parameters)
    return tuning if is_current else None


def save_tuning(folder: Path, preset: Preset, tuning: Tuning, answers: int) -> None:
    stamp = {"inputs": _fingerprint(preset), "answers": answers}
    write_cache(_path(folder, preset), _VERSION, stamp | tuning.to_json())


def _path(folder: Path, preset: Preset) -> Path:
    return folder / "policies" / f"{preset.key}.json"


def _fingerprint(preset: Preset) -> str:
    options = preset.baseline, preset.historical_retention, preset.ignore_before_ms
    inputs = __version__, int_version(), preset.settings.shaping().to_json(), options
    return hashlib.sha256(repr(inputs).encode()).hexdigest()
