"""Says how many cards will be mastered, and by when."""

from ..calibration.calibrated_policy import CalibratedPolicy
from ..calibration.forecast import Forecast
from ..calibration.mastery import Mastery
from ..translation import _
from . import wording
from .page import Tile


def mastery_tiles(policy: CalibratedPolicy) -> list[Tile]:
    now = policy.forecast.mastery_now
    after = policy.forecast.mastery_after
    if not (now and after):
        return []
    in_a_year = _("Cards mastered a year from now ({count:,} so far)").format(count=now.today)
    return [
        wording.changed_tile(in_a_year, f"{now.in_a_year:,}", f"{after.in_a_year:,}"),
        wording.changed_tile(
            _("Time to master half of the other cards"), _half_after(now), _half_after(after)
        ),
    ]


def mastery_headline(forecast: Forecast) -> str | None:
    """Returns what the goal of mastering cards buys, or None if it masters no more."""
    now = forecast.mastery_now
    after = forecast.mastery_after
    if not (now and after) or after.in_a_year <= now.in_a_year:
        return None
    message = _("You would master about {cards} more within a year")
    return message.format(cards=wording.cards(after.in_a_year - now.in_a_year))


def _half_after(mastery: Mastery) -> str:
    if mastery.half_after is None:
        return _("over 5 years")
    return wording.months(mastery.half_after)
