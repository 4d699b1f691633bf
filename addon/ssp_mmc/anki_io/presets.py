"""Reads the options of Anki's deck presets."""

import re
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from math import inf

from anki.collection import Collection
from anki.deck_config_pb2 import DeckConfig
from anki.decks import DeckConfigDict, DeckDict
from anki.utils import int_version

from ..calibration.problem import Baseline
from ..cards.decks import Deck, DeckTree
from ..cards.preset import Preset
from ..errors import UserError
from ..memory.model import MAX_INTERVAL
from ..memory.models.fsrs6 import Fsrs6, complete_parameters
from ..schedulers.anki_sm2 import Sm2Options
from ..translation import _
from .preset_steps import read_steps

_DEFAULT_PRESET = 1
_SUSPEND = 0  # This is the leech action that suspends the card.
_PARAMETERS_KEY = re.compile(r"fsrs_?params_?(\d+)", re.IGNORECASE)
_NEWEST_KNOWN_FSRS = 6


def _anki_fsrs(config: DeckConfigDict) -> Fsrs6 | None:
    """Returns the preset's FSRS model, as this version of Anki computes it.

    Returns None if the preset uses a model that we do not know.
    """
    in_use = [*DeckConfig.Config.DESCRIPTOR.fields_by_name, *(key for key in config if config[key])]
    versions = (int(match[1]) for match in map(_PARAMETERS_KEY.fullmatch, in_use) if match)
    if max(versions, default=0) > _NEWEST_KNOWN_FSRS:
        return None
    parameters = config["fsrsParams6"] or config["fsrsParams5"] or config["fsrsWeights"]
    with suppress(UserError):
        return Fsrs6(complete_parameters(parameters), hard_step_can_lower=int_version() < 260_800)
    return None


def read_presets(col: Collection) -> list[Preset]:
    """Returns the presets that at least one deck uses. Our settings are not filled in."""
    configs = {config["id"]: config for config in col.decks.all_config()}
    is_fsrs = bool(col.get_config("fsrs", False))
    decks: dict[tuple[int, float], list[int]] = {}
    for deck in _home_decks(col):
        config = configs.get(deck["conf"]) or configs[_DEFAULT_PRESET]
        own = is_fsrs and (deck.get("desiredRetention") or 0) / 100
        retention = round(own or config["desiredRetention"], 4)
        decks.setdefault((config["id"], retention), []).append(deck["id"])
    created = col.crt
    return [
        _preset(configs[key], tuple(ids), is_fsrs=is_fsrs, retention=retention, created=created)
        for (key, retention), ids in sorted(decks.items())
    ]


def _home_decks(col: Collection) -> list[DeckDict]:
    """Returns the decks that are not filtered, by id. Anki lists them in a new order each time."""
    decks = (deck for deck in col.decks.all() if not deck["dyn"])
    return sorted(decks, key=lambda deck: deck["id"])


def _preset(
    config: DeckConfigDict,
    deck_ids: tuple[int, ...],
    *,
    is_fsrs: bool,
    retention: float,
    created: int,
) -> Preset:
    is_own_retention = retention != round(config["desiredRetention"], 4)
    lapse = config["lapse"]
    baseline = Baseline(
        is_fsrs=is_fsrs,
        retention=retention,
        options=_sm2_options(config),
        fsrs=_anki_fsrs(config) if is_fsrs else None,
        suspends_at=(lapse["leechAction"] == _SUSPEND and lapse["leechFails"]) or inf,
    )
    steps, note = read_steps(config, created=created)
    preset = Preset(
        id=config["id"],
        name=f"{config['name']} ({retention:.0%})" if is_own_retention else config["name"],
        deck_ids=deck_ids,
        baseline=baseline,
        historical_retention=config["sm2Retention"],
        ignore_before_ms=0,
        easy_days=tuple(config["easyDaysPercentages"]) or (1.0,) * 7,
        steps=steps,
        own_steps=steps.restored(note.former) if note else steps,
        has_own_retention=is_own_retention,
        new_per_day=config["new"]["perDay"],
        reviews_per_day=config["rev"]["perDay"],
        buries_siblings=config["rev"]["bury"] or config["new"]["bury"],
    )
    text = config["ignoreRevlogsBeforeDate"] or "1970-01-01"
    try:
        midnight = datetime.strptime(text, "%Y-%m-%d").replace(tzinfo=UTC)
    except ValueError:
        message = _("“Ignore cards reviewed before” is not a date: {text}")
        return replace(preset, fault=UserError(message.format(text=text)))
    return replace(preset, ignore_before_ms=int(midnight.timestamp() * 1000))


def _sm2_options(config: DeckConfigDict) -> Sm2Options:
    new = config["new"]
    review = config["rev"]
    lapse = config["lapse"]
    return Sm2Options(
        starting_ease=new["initialFactor"] / 1000,
        easy_bonus=round(review["ease4"], 4),
        hard_factor=round(review["hardFactor"], 4),
        interval_modifier=round(review["ivlFct"], 4),
        lapse_factor=round(lapse["mult"], 4),
        least_after_lapse=lapse["minInt"],
        graduating_interval=new["ints"][0],
        easy_interval=new["ints"][1],
        max_interval=min(max(review["maxIvl"], 1), MAX_INTERVAL),
    )


def read_decks(col: Collection) -> DeckTree:
    configs = {config["id"]: config for config in col.decks.all_config()}

    def limit(deck: DeckDict, kind: str, own_key: str) -> int:
        config = configs.get(deck["conf"]) or configs[_DEFAULT_PRESET]
        own = deck.get(own_key)
        return config[kind]["perDay"] if own is None else own

    decks = [
        Deck(
            id=deck["id"],
            path=tuple(deck["name"].split("::")),
            review_limit=limit(deck, "rev", "reviewLimit"),
            new_limit=limit(deck, "new", "newLimit"),
        )
        for deck in _home_decks(col)
    ]
    ignores = bool(col.get_config("newCardsIgnoreReviewLimit", False))
    return DeckTree(decks, new_ignore_review_limit=ignores)
