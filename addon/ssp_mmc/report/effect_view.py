"""Says what the add-on has caused, against what Anki would have done on the same days."""

from collections.abc import Iterator

from ..results.effect import Effect, Verdict
from ..results.summary import StudyResults
from ..translation import _
from . import wording
from .deck_screen_view import Action, Button, DeckLine

_NOTABLE_FALL = 0.02  # A smaller fall in the pass rate needs no explanation.
_LEAST_REVIEWS = 20


def effect_headline(effect: Effect | None) -> str:
    if not effect:
        return _("Your results will appear after your first day of study")
    message = {
        Verdict.NO_CHANGE: _("SSP-MMC has not changed your study so far"),
        Verdict.TOO_EARLY: _("So far, SSP-MMC has made no clear difference"),
        Verdict.LESS_TIME: _("SSP-MMC has saved you about {time} in all"),
        Verdict.MORE_TIME: _("SSP-MMC has taken about {time} more than Anki would have"),
        Verdict.MORE_KNOWN: _("With SSP-MMC, you know about {cards} more"),
        Verdict.LESS_KNOWN: _("With SSP-MMC, you know about {cards} fewer"),
    }[effect.verdict]
    return message.format(
        time=wording.duration(abs(effect.minutes_saved.value)),
        cards=wording.cards(abs(round(effect.more_known.value))),
    )


def effect_sentences(effect: Effect) -> list[str]:
    """Returns a sentence on time and one on knowledge, with the one of the headline first."""
    if not effect.has_changed_anything:
        return [_("Your cards have had Anki's own intervals and steps, so nothing was saved.")]
    sentences = [_on_time(effect), _on_knowledge(effect)]
    is_about_cards = effect.verdict in (Verdict.MORE_KNOWN, Verdict.LESS_KNOWN)
    return sentences[::-1] if is_about_cards else sentences


def effect_line(effect: Effect, *, show: Action, hide: Action) -> DeckLine:
    buttons = [Button(_("Results…"), show), Button(_("Hide"), hide)]
    return DeckLine(effect_headline(effect), effect_sentences(effect)[:1], buttons)


def pass_rate_remarks(effect: Effect, study: StudyResults) -> Iterator[str]:
    """Names the cause if the pass rate has fallen."""
    before = study.before.pass_rate
    since = study.since.pass_rate
    if before is None or since is None or before - since < _NOTABLE_FALL:
        return
    fall = _("You pass {since:.0%} of your reviews, down from {before:.0%}.")
    yield f"{fall.format(since=since, before=before)} {_cause(effect, before - since)}"


def _cause(effect: Effect, fall: float) -> str:
    overdue, overdue_passes = effect.overdue
    on_time, on_time_passes = effect.on_time
    reviews = max(overdue + on_time, 1)
    by_us = effect.fewer_passes / reviews
    if by_us >= fall / 2:
        return _("That is mostly because hard cards now wait longer, which is how time is saved.")

    # With hardly any reviews on time, all of the rest is put down to the overdue cards.
    by_backlog = fall - by_us
    if on_time >= _LEAST_REVIEWS:
        by_backlog = on_time_passes / on_time - (on_time_passes + overdue_passes) / reviews
    if overdue >= _LEAST_REVIEWS and by_backlog >= (fall - by_us) / 2:
        message = _(
            "That is mostly because {share:.0%} of your reviews were overdue, and you passed only "
            "{passed:.0%} of those. Catch up, or take fewer new cards, to bring it back."
        )
        return message.format(share=overdue / reviews, passed=overdue_passes / overdue)
    return _(
        "Your intervals explain little of that. The cards that were due may have been "
        "harder than usual. If you are taking new cards, fewer of them would help."
    )


def _on_time(effect: Effect) -> str:
    share, low, high = effect.time_saved
    if effect.minutes_saved.is_clear:
        message = _(
            "Over {days}, you studied about {share:.0%} less than you would have with Anki alone "
            "(probably {range})."
        )
        if share < 0:
            message = _(
                "Over {days}, you studied about {share:.0%} more than you would have with Anki "
                "alone (probably {range})."
            )
        shares = wording.share_range([abs(low), abs(high)])
        return message.format(days=wording.days(effect.days), share=abs(share), range=shares)
    message = _("Over {days}, Anki alone would have taken about as long, to within {reach:.0%}.")
    return message.format(days=wording.days(effect.days), reach=max(high, -low))


def _on_knowledge(effect: Effect) -> str:
    known = effect.more_known
    low, high = sorted(abs(round(end)) for end in (known.low, known.high))
    if not known.is_clear:
        message = _("You know about as many cards (from {fewer:,.0f} fewer to {more:,.0f} more).")
        return message.format(fewer=-known.low, more=known.high)
    message = _("You could recall {low:,} to {high:,} more cards today than with Anki alone.")
    if known.value < 0:
        message = _("You could recall {low:,} to {high:,} fewer cards today than with Anki alone.")
    return message.format(low=low, high=high)
