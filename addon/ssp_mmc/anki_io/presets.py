"""Reads the options of Anki's deck presets."""

from dataclasses import replace
from datetime import datetime, timezone
from functools import lru_cache

from anki.collection import Collection
from anki.decks import DeckConfigDict
from anki.utils import int_version

from ..calibration.problem import Baseline
from ..errors import UserError
from ..memory.model import MAX_INTERVAL
from ..memory.models.fsrs6 import Fsrs6, complete_parameters
from ..scheduling.preset import Preset
from ..simulation.anki_sm2 import Sm2Options
from ..translation import _

_DEFAULT_PRESET = 1


@lru_cache
def anki_fsrs(parameters: tuple[float, ...]) -> Fsrs6:
    """FSRS as this version of Anki computes it."""
    return Fsrs6(complete_parameters(parameters), hard_step_can_lower=int_version() < 260_800)


def read_presets(col: Collection) -> list[Preset]:
    """Those that a deck uses, without our settings."""
    configs = {config["id"]: config for config in col.decks.all_config()}
    is_fsrs = bool(col.get_config("fsrs", False))
    decks: dict[tuple[int, float], list[int]] = {}
    for deck in col.decks.all():
        if not deck["dyn"]:
            config = configs.get(deck["conf"]) or configs[_DEFAULT_PRESET]
            own = is_fsrs and (deck.get("desiredRetention") or 0) / 100
            retention = round(own or config["desiredRetention"], 4)
            decks.setdefault((config["id"], retention), []).append(deck["id"])
    return [
        _preset(configs[config_id], is_fsrs=is_fsrs, retention=retention, deck_ids=tuple(deck_ids))
        for (config_id, retention), deck_ids in sorted(decks.items())
    ]


def _preset(
    config: DeckConfigDict, *, is_fsrs: bool, retention: float, deck_ids: tuple[int, ...]
) -> Preset:
    is_own_retention = retention != round(config["desiredRetention"], 4)
    parameters = config["fsrsParams6"] or config["fsrsParams5"] or config["fsrsWeights"]
    preset = Preset(
        id=config["id"],
        name=f"{config['name']} ({retention:.0%})" if is_own_retention else config["name"],
        deck_ids=deck_ids,
        baseline=Baseline(is_fsrs=is_fsrs, retention=retention, options=_sm2_options(config)),
        anki_parameters=tuple(parameters),
        historical_retention=config["sm2Retention"],
        ignore_before_ms=0,
        easy_days=tuple(config["easyDaysPercentages"]) or (1.0,) * 7,
        learning_steps=tuple(config["new"]["delays"]),
        relearning_steps=tuple(config["lapse"]["delays"]),
        new_per_day=config["new"]["perDay"],
        reviews_per_day=config["rev"]["perDay"],
    )
    text = config["ignoreRevlogsBeforeDate"] or "1970-01-01"
    try:
        midnight = datetime.strptime(text, "%Y-%m-%d").replace(tzinfo=timezone.utc)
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
