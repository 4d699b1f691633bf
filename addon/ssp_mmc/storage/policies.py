"""Caches fitted models and solved policies on disk. Any of them can be computed again."""

import hashlib
import json
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import NamedTuple

from ..calibration.calibrate import Policies
from ..cards.preset import Preset
from ..json_object import Json
from ..memory.fitted_models import FittedModels
from ..memory.model import SolvableModel
from ..memory.models import model_from_json
from ..settings import Settings
from ..version import __version__
from .folder import read_cache, write_cache

_VERSION = 5
_RENEWAL_DAYS = 30


class AmountStudied(NamedTuple):
    """How much a preset had been studied by a given day."""

    day: int
    cards: int
    answers: int
    limits: int  # This is the sum of its decks' daily limits. It serves only to notice a change.

    def is_near(self, then: "AmountStudied") -> bool:
        """Returns whether a cache entry that was made at `then` is still recent enough to use.

        Entries are kept for a while, so that due dates do not shift from day to day.
        """
        return (
            0 <= self.day - then.day < _RENEWAL_DAYS
            and self.limits == then.limits
            and abs(self.cards - then.cards) <= max(then.cards // 25, 20)
            and abs(self.answers - then.answers) <= max(then.answers // 10, 100)
        )


class PolicyStore:
    """A cache that holds new entries in memory until `save` is called.

    The look-ups take `now`, the amount studied so far. If it is None, an entry of any age will do.
    """

    def __init__(self, *folders: Path) -> None:
        """The store looks for entries in all the folders, and saves to the first by default."""
        self._folders = folders
        self._entries: dict[tuple[str, str], Json] = {}
        self._policies: dict[str, tuple[Policies, AmountStudied, Json]] = {}
        self._unsaved: set[tuple[str, str]] = set()

    def models(self, preset: Preset, now: AmountStudied | None) -> FittedModels | None:
        def parse(stored: Json) -> FittedModels:
            planner, *other_models = map(model_from_json, stored["models"])
            if not isinstance(planner, SolvableModel):
                raise TypeError(planner)
            return FittedModels(planner, tuple(other_models))

        return self._load(("fits", preset.key), _fit_inputs(preset), now, parse)

    def add_models(self, preset: Preset, models: FittedModels, now: AmountStudied) -> None:
        content = {"models": [model.to_json() for model in (models.planner, *models.other_models)]}
        self._add(("fits", preset.key), [_fit_inputs(preset)], now, content)

    def policies(self, preset: Preset, now: AmountStudied | None) -> Policies | None:
        inputs = _policy_inputs(preset, preset.settings.policy_inputs())
        name = "policies", preset.key
        known = self._policies.get(preset.key + inputs)
        if known and (now is None or now.is_near(known[1])):
            policies, _then, entry = known
            if entry:  # A preset has one file, which gets the policies that were requested last.
                self._entries[name] = entry
                self._unsaved.add(name)
            return policies

        if not (loaded := self._load(name, inputs, now, partial(_parse_policies, preset))):
            return None
        policies, then = loaded
        entry = self._entries.get(name, {})
        is_unsaved = inputs in entry.get("inputs", ())
        self._policies[preset.key + inputs] = policies, then, entry if is_unsaved else {}
        return policies

    def vote(
        self, preset: Preset, now: AmountStudied | None
    ) -> tuple[Policies, AmountStudied] | None:
        """Returns stored policies whose vote still holds, with the amount studied at that vote.

        A vote survives a change of the balance slider, the time budget or the priorities.
        """

        inputs = "vote" + _policy_inputs(preset, preset.settings.vote_inputs())
        return self._load(("policies", preset.key), inputs, now, partial(_parse_policies, preset))

    def add_policies(self, preset: Preset, policies: Policies, now: AmountStudied) -> None:
        inputs = _policy_inputs(preset, preset.settings.policy_inputs())
        vote_inputs = "vote" + _policy_inputs(preset, preset.settings.vote_inputs())
        self._add(("policies", preset.key), [inputs, vote_inputs], now, policies.to_json())
        self._policies[preset.key + inputs] = policies, now, self._entries["policies", preset.key]

    def save(self, folder: Path | None = None) -> None:
        """Writes the entries that the store's first folder lacks.

        If `folder` is given, they are written there instead, and still count as unsaved.
        """
        for kind, key in list(self._unsaved):
            name = kind, key
            if not folder:
                self._unsaved.discard(name)
            # An entry that cannot be written is computed again next time.
            with suppress(OSError):
                write_cache(
                    (folder or self._folders[0]) / kind / f"{key}.json",
                    _VERSION,
                    self._entries[name],
                )

    def _add(
        self, name: tuple[str, str], inputs: list[str], now: AmountStudied, content: Json
    ) -> None:
        self._entries[name] = {"inputs": inputs, "extent": now, **content}
        self._unsaved.add(name)

    def _load[Value](
        self,
        name: tuple[str, str],
        inputs: str,
        now: AmountStudied | None,
        parse: Callable[[Json], Value],
    ) -> Value | None:
        def if_current(stored: Json) -> Value | None:
            then = AmountStudied(*stored["extent"])
            is_current = inputs in stored["inputs"] and (now is None or now.is_near(then))
            return parse(stored) if is_current else None

        if name in self._entries and (found := if_current(self._entries[name])):
            return found
        kind, key = name
        for folder in self._folders:
            path = folder / kind / f"{key}.json"
            if found := read_cache(path, _VERSION, if_current):
                if folder != self._folders[0]:
                    self._entries[name] = json.loads(path.read_bytes())
                    self._unsaved.add(name)
                return found
        return None


def _parse_policies(preset: Preset, stored: Json) -> tuple[Policies, AmountStudied]:
    policies = Policies.from_json(stored, preset.settings, preset.baseline)
    return policies, AmountStudied(*stored["extent"])


def _fit_inputs(preset: Preset) -> str:
    options = preset.ignore_before_ms, preset.historical_retention, preset.baseline.fsrs
    settings = preset.settings
    # The fallbacks are an input because the models must be fitted again when one is added.
    return _digest(*options, settings.hard_is_lapse, settings.fallbacks)


def _policy_inputs(preset: Preset, settings: Settings) -> str:
    # Every number becomes a float, so that 1 and 1.0 give the same digest, whichever of them comes
    # back from storage.
    chosen = json.loads(json.dumps(asdict(settings)), parse_int=float)
    return _digest(_fit_inputs(preset), chosen, preset.baseline, preset.own_steps)


def _digest(*inputs: object) -> str:
    return hashlib.sha256(repr((__version__, inputs)).encode()).hexdigest()
