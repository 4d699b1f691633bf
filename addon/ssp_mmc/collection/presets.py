"""Deck presets: Anki's options, and our settings under one key of each."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import datetime, timezone
from functools import lru_cache
from typing import Any

import numpy as np
from anki.collection import Collection
from anki.decks import DeckConfigId
from anki.utils import int_version

from ..errors import UserError
from ..memory.arrays import Array
from ..memory.fsrs import Fsrs, complete_parameters
from ..planning.problem import Baseline
from ..planning.settings import Exam, NewerFormatError, Settings
from ..simulation.anki_sm2 import Sm2Options
from ..translation import _
from . import SETTINGS_KEY

_DEFAULT_PRESET = 1


@dataclass(frozen=True)
class Preset:
    """Decks that set their own desired retention form a preset of their own here."""

    id: int
    name: str
    settings: Settings
    fault: UserError | None  # why the stored settings could not be read
    baseline: Baseline
    anki_parameters: tuple[float, ...]
    historical_retention: float
    ignore_before_ms: int
    easy_days: tuple[float, ...]  # from Monday
    learning_steps: int
    relearning_steps: int
    new_per_day: int
    reviews_per_day: int
    deck_ids: tuple[int, ...]

    @property
    def key(self) -> str:
        return f"{self.id}-{self.baseline.retention}"

    @property
    def parameters(self) -> tuple[float, ...] | None:
        """None while they are still to be fitted."""
        if self.baseline.is_fsrs:
            return self.anki_parameters
        return self.settings.fitted_parameters or None

    def week(self, weekday: int) -> Array:
        """Capacities for seven days from this weekday."""
        return np.roll(self.easy_days, -weekday)


@lru_cache
def fsrs_model(parameters: tuple[float, ...]) -> Fsrs:
    return Fsrs(complete_parameters(parameters), hard_step_can_lower=int_version() < 260_800)


class Presets(list[Preset]):
    def __init__(self, col: Collection, adjust: Callable[[Preset], Settings] | None = None) -> None:
        """`adjust` replaces the stored settings, for a preview or for one command."""
        configs = {config["id"]: config for config in col.decks.all_config()}
        is_fsrs = bool(col.get_config("fsrs", False))
        decks: dict[tuple[int, float], list[int]] = {}
        for deck in col.decks.all():
            if not deck["dyn"]:
                config = configs.get(deck["conf"]) or configs[_DEFAULT_PRESET]
                own = is_fsrs and (deck.get("desiredRetention") or 0) / 100
                retention = round(own or config["desiredRetention"], 4)
                decks.setdefault((config["id"], retention), []).append(deck["id"])
        for (config_id, retention), deck_ids in sorted(decks.items()):
            preset = _read(configs[config_id], is_fsrs, retention, tuple(deck_ids))
            self.append(replace(preset, settings=adjust(preset)) if adjust else preset)
        self._number = {deck: n for n, preset in enumerate(self) for deck in preset.deck_ids}

    @property
    def exams(self) -> list[Exam]:
        """Those of the presets that are switched on, soonest first."""
        found = {exam for p in self if p.settings.enabled for exam in p.settings.exams}
        return sorted(found, key=lambda exam: (exam.date, exam.search))

    def numbers(self, deck_ids: Array) -> Array:
        """The place in this list of each home deck's preset; a lost deck gets the first."""
        decks, which = np.unique(deck_ids, return_inverse=True)
        return np.array([self._number.get(deck, 0) for deck in decks.tolist()], int)[which]

    def of_deck(self, deck_id: int) -> Preset:
        return self[self._number.get(deck_id, 0)]


def edit_settings(col: Collection, preset_id: int, change: Callable[[Settings], Settings]) -> None:
    """Applies a change to what is stored now, which a sync may have altered since it was shown."""
    config = col.decks.get_config(DeckConfigId(preset_id))
    if config is None:
        raise UserError(_("That preset no longer exists."))
    settings, fault = _settings(config)
    if isinstance(fault, NewerFormatError):
        raise fault
    if (changed := change(settings)) != settings or fault:
        config[SETTINGS_KEY] = changed.to_json()
        col.decks.update_config(config)


def edit_each(col: Collection, changes: dict[int, Callable[[Settings], Settings]]) -> None:
    for preset_id, change in changes.items():
        edit_settings(col, preset_id, change)


def forget_exams(col: Collection, exams: tuple[Exam, ...]) -> None:
    def without(now: Settings) -> Settings:
        return replace(now, exams=tuple(exam for exam in now.exams if exam not in exams))

    for preset in Presets(col):
        if preset.settings.exams:
            edit_settings(col, preset.id, without)


def _settings(config: dict[str, Any]) -> tuple[Settings, UserError | None]:
    try:
        return Settings.from_json(
            config[SETTINGS_KEY]
        ) if SETTINGS_KEY in config else Settings(), None
    except UserError as error:
        return Settings(), type(error)(f"{config['name']}: {error}")


def _read(
    config: dict[str, Any], is_fsrs: bool, retention: float, deck_ids: tuple[int, ...]
) -> Preset:
    new = config["new"]
    review = config["rev"]
    lapse = config["lapse"]
    options = Sm2Options(
        starting_ease=new["initialFactor"] / 1000,
        easy_bonus=round(review["ease4"], 4),
        hard_factor=round(review["hardFactor"], 4),
        interval_modifier=round(review["ivlFct"], 4),
        lapse_factor=round(lapse["mult"], 4),
        least_after_lapse=lapse["minInt"],
        graduating_interval=new["ints"][0],
        easy_interval=new["ints"][1],
        max_interval=min(max(review["maxIvl"], 1), Sm2Options.max_interval),
    )
    is_own_retention = retention != round(config["desiredRetention"], 4)
    return Preset(
        config["id"],
        f"{config['name']} ({retention:.0%})" if is_own_retention else config["name"],
        *_settings(config),
        baseline=Baseline(is_fsrs, retention, options),
        anki_parameters=tuple(
            config["fsrsParams6"] or config["fsrsParams5"] or config["fsrsWeights"]
        ),
        historical_retention=config["sm2Retention"],
        ignore_before_ms=_utc_midnight_ms(config),
        easy_days=tuple(config["easyDaysPercentages"]) or (1.0,) * 7,
        learning_steps=len(new["delays"]),
        relearning_steps=len(lapse["delays"]),
        new_per_day=new["perDay"],
        reviews_per_day=review["perDay"],
        deck_ids=deck_ids,
    )


def _utc_midnight_ms(config: dict[str, Any]) -> int:
    text = config["ignoreRevlogsBeforeDate"] or "1970-01-01"
    try:
        return int(
            datetime.strptime(text, "%Y-%m-%d").replace(tzinfo=timezone.utc).timestamp() * 1000
        )
    except ValueError as error:
        message = _("{preset}: “Ignore cards reviewed before” is not a date: {text}")
        raise UserError(message.format(preset=config["name"], text=text)) from error
