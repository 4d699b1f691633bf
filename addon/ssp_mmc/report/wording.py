"""Formats numbers, durations and names for people to read."""

import math
from collections.abc import Iterable, Mapping, Sequence

from ..cards.preset import Preset
from ..memory.arrays import Array, Numbers
from ..translation import _, ngettext
from .page import Tile

_LONGEST_TEXT = 60


def number(value: float) -> str:
    return f"{value:,.1f}" if abs(value) < 100 else f"{value:,.0f}"


def percent(share: float | None) -> str:
    return "–" if share is None else f"{share:.1%}"


def days(value: float) -> str:
    shown = f"{value:.2g}" if value < 10 else f"{value:,.0f}"
    return ngettext("{count} day", "{count} days", 1 if shown == "1" else 2).format(count=shown)


def cards(count: int) -> str:
    return ngettext("{count} card", "{count} cards", count).format(count=f"{count:,}")


def study_time(seconds: float) -> str:
    if not math.isfinite(seconds):
        return _("out of reach")
    if seconds < 90:
        return _("{count} s").format(count=round(seconds))
    return _("{count} min").format(count=number(seconds / 60))


def duration(minutes: float) -> str:
    if minutes < 90:
        count = max(round(minutes), 1)
        return ngettext("{count} minute", "{count} minutes", count).format(count=count)
    return _("{count} hours").format(count=number(minutes / 60))


def rival(presets: Iterable[Preset]) -> str:
    """Names the scheduler that Anki itself uses. That is the same for all presets."""
    return "FSRS" if any(preset.baseline.is_fsrs for preset in presets) else "SM-2"


def study_button(minutes: float) -> str:
    return _("Study {minutes:.0f} min").format(minutes=max(minutes, 1))


def changed_tile(label: str, before: str, after: str) -> Tile:
    return Tile(label, after, _("With Anki alone: {value}").format(value=before))


def difficulty_share(difficulty: Numbers) -> Numbers:
    """Anki shows a difficulty of 1 to 10 as 0% to 100%."""
    return (difficulty - 1) / 9


def grade_name(grade: int) -> str:
    return (_("Again"), _("Hard"), _("Good"), _("Easy"))[grade - 1]


def share_range(shares: Sequence[float] | Array) -> str:
    """Formats the lowest and the highest share. Those below zero count as zero."""
    low, high = (f"{max(share, 0):.0%}" for share in (min(shares), max(shares)))
    return low if low == high else _("{low} to {high}").format(low=low, high=high)


def period(length: int) -> str:
    years, rest = divmod(length, 365)
    if rest or not years:
        return days(length)
    return ngettext("{count} year", "{count} years", years).format(count=years)


def months(length: float) -> str:
    count = max(round(length / 30.4), 1)
    return ngettext("{count} month", "{count} months", count).format(count=count)


def steps(minutes: Sequence[float]) -> str:
    """Formats learning steps as Anki's deck options do, such as "1m 10m"."""

    def one(step: float) -> str:
        if step < 1:
            return f"{60 * step:.0f}s"
        return f"{step / 60:g}h" if step % 60 == 0 else f"{step:g}m"

    return " ".join(map(one, minutes))


def card_name(card_id: int, texts: Mapping[int, str]) -> str:
    """Returns the start of the card's text or, without a text, a search that finds the card."""
    return (texts.get(card_id) or f"cid:{card_id}")[:_LONGEST_TEXT]
