"""Shows one card's memory state, and explains why the card got its interval."""

from collections.abc import Iterator

import numpy as np

from ..cards.intervals import CardDetails
from ..labels import state_labels
from ..memory.arrays import Array, Numbers
from ..translation import _
from . import wording
from .charts import BLUE, GREEN, ORANGE, axis, dots, figure, line
from .page import Section, Tile

_NOTABLE_TIME_FACTOR = 1.15
# We explain a due date that is further than this share of the interval from the best day. The share
# is more than fuzz can account for.
_NOTABLE_SHIFT = 0.2
_DOT_SIZES = (17, 12, 7)  # The sizes differ, so that dots on the same day all stay visible.


def card_cells(card: CardDetails) -> list[str]:
    """Returns the card's difficulty, stability, retrievability and time to mastery, as text."""
    to_go = card.seconds_to_mastery
    mastery = wording.study_time(to_go) if to_go else _("mastered")
    difficulty = wording.difficulty_share(card.difficulty)
    return [f"{difficulty:.0%}", wording.days(card.stability), f"{card.recall:.0%}", mastery]


def card_line(card: CardDetails) -> str:
    named = zip(state_labels(), card_cells(card), strict=True)
    return "  ·  ".join(f"{name} {cell}" for name, cell in named)


def card_section(card: CardDetails) -> Section:
    marks = {_("Today"): (card.elapsed, ORANGE), _("Best time"): (card.interval, BLUE)}
    if card.is_in_trial:
        del marks[_("Best time")]
    if card.due is not None:
        marks[_("Due")] = (max(card.due, 0), GREEN)
    days = 1.3 * max(day for day, _colour in marks.values()) * np.linspace(0, 1, 80) ** 3
    traces = [line(_("Chance of recall"), days, _recall(card, days), BLUE, showlegend=False)]
    traces += [
        dots(name, [day], [_recall(card, day)], colour, size)
        for (name, (day, colour)), size in zip(marks.items(), _DOT_SIZES, strict=False)
    ]
    chart = figure(
        _("Forgetting curve"),
        traces,
        x=axis(_("Days since the last review")),
        y=axis(_("Recall"), percent=True),
        meaning=_("Without a review, recall would be {recall:.0%} after {days}.").format(
            recall=_recall(card, days[-1]), days=wording.days(days[-1])
        ),
    )
    tiles = list(map(Tile, state_labels(), card_cells(card), state_labels().values()))
    return Section("SSP-MMC", [" ".join(_reasons(card))], tiles, charts=[chart])


def _recall(card: CardDetails, days: Numbers) -> Array:
    return card.policy.learner.model.recall(card.planned_from, days)


def _reasons(card: CardDetails) -> Iterator[str]:
    if card.is_in_trial:
        yield _("While your test runs, this page does not say who chose the card's interval.")
        return

    settings = card.policy.problem.settings
    goal = card.policy.problem.goal
    yield _("The best wait is {days}, when recall has fallen to {recall:.0%}.").format(
        days=wording.days(card.interval), recall=_recall(card, card.interval)
    )
    stability = card.policy.learner.model.stability(card.planned_from)
    if card.policy.scheduler.is_ankis:
        yield _("That is Anki's own interval, which this preset keeps.")
        return
    if settings.retire_mastered and stability >= settings.target_stability:
        yield _("The card is mastered, and you chose to retire such cards.")
    elif card.interval >= card.policy.problem.bounds.max_interval:
        yield _("That is the preset's maximum interval.")
    elif card.is_at_limit:
        yield _(
            "To be safe, a card never waits over three times as long as under FSRS, or "
            "far longer than you have remembered it before."
        )
    elif card.gives_way_to_good:
        yield _(
            "It is set by the interval that Good would have given, to keep the buttons in order."
        )
    elif _recall(card, card.interval + 1) < settings.retention_floor:
        yield _("Any later, and your chance of recall would fall below the lowest that you allow.")
    else:
        yield goal.explain(bool(goal.is_finished(stability)))
    is_usual = 1 / _NOTABLE_TIME_FACTOR < card.time_factor < _NOTABLE_TIME_FACTOR
    if goal.is_priced and settings.per_card_cost and not is_usual:
        message = _(
            "It takes you {pace:.1f} times the usual time; slow cards wait longer, quick ones less."
        )
        yield message.format(pace=card.time_factor)
    if goal.is_priced and card.priority != 1:
        yield _("Its priority is {weight:g}.").format(weight=card.priority)
    if not card.is_on:
        yield _("SSP-MMC is off for this card's preset, so Anki sets its dates.")
    elif card.is_set_by_hand:
        yield _("You set its due date by hand, so that stays.")
    elif (
        card.due is not None and abs(card.due - card.interval) > _NOTABLE_SHIFT * card.interval + 2
    ):
        yield _(
            "It is due on another day, because it has not been rescheduled, is waiting "
            "for a free day, or was moved under “Catch up”."
        )
