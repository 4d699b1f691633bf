"""One card's memory state, and why it got its interval."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ..collection.appraisal import Appraisal
from ..collection.study import Study
from ..labels import state_labels
from ..translation import _
from . import wording
from .charts import BLUE, GREEN, ORANGE, axis, dots, figure, line
from .page import Section, Tile

_NOTABLE = 1.15
_DOT_SIZES = (17, 12, 7)  # so that dots on one day all show


@dataclass(frozen=True)
class CardView:
    appraisal: Appraisal
    row: int
    due_after: int | None  # days from the last answer, for a review card

    def cells(self) -> list[str]:
        """Difficulty, stability, retrievability and time to mastery."""
        found = self.appraisal
        row = self.row
        difficulty, stability = found.state.at(row)
        to_go = found.seconds_to_mastery[row]
        mastery = wording.study_time(to_go) if to_go else _("mastered")
        return [f"{difficulty:.1f}", wording.days(stability), f"{found.recall[row]:.0%}", mastery]

    def line(self) -> str:
        return "  ·  ".join(
            f"{name} {cell}" for name, cell in zip(state_labels(), self.cells(), strict=True)
        )

    def section(self) -> Section:
        found = self.appraisal
        row = self.row
        model = found.tuning.learner.model
        stability = found.state.stability[row]
        ideal = found.interval[row]
        marks = {_("Today"): (found.elapsed[row], ORANGE), _("Best time"): (ideal, BLUE)}
        if self.due_after is not None:
            marks[_("Due")] = (max(self.due_after, 0), GREEN)
        days = 1.3 * max(day for day, _colour in marks.values()) * np.linspace(0, 1, 80) ** 3
        traces = [
            line(_("Chance of recall"), days, model.recall(days, stability), BLUE, showlegend=False)
        ]
        traces += [
            dots(name, [day], [model.recall(day, stability)], colour, size)
            for (name, (day, colour)), size in zip(marks.items(), _DOT_SIZES, strict=False)
        ]
        chart = figure(
            _("Forgetting curve"),
            traces,
            axis(_("Days since the last review")),
            axis(_("Recall"), percent=True),
        )
        tiles = list(map(Tile, state_labels(), self.cells(), state_labels().values()))
        return Section("SSP-MMC", [" ".join(self._reasons())], tiles, charts=[chart])

    def _reasons(self) -> Iterator[str]:
        found = self.appraisal
        row = self.row
        settings = found.tuning.problem.settings
        stability = found.state.stability[row]
        recall = found.tuning.learner.model.recall(found.interval[row], stability)
        yield _("The best wait is {days}, when recall has fallen to {recall:.0%}.").format(
            days=wording.days(found.interval[row]), recall=recall
        )
        goal = found.tuning.problem.goal
        if settings.retire_mastered and stability >= settings.target_stability:
            yield _("The card is mastered, and you chose to retire such cards.")
        else:
            yield goal.explain(bool(goal.is_finished(np.array(stability))))
        if (
            goal.is_priced
            and settings.per_card_cost
            and not 1 / _NOTABLE < found.pace[row] < _NOTABLE
        ):
            message = _(
                "It takes you {pace:.1f} times the usual time; slow cards wait longer, quick "
                "ones less."
            )
            yield message.format(pace=found.pace[row])
        if goal.is_priced and found.weight[row] != 1:
            yield _("Its priority is {weight:g}.").format(weight=found.weight[row])
        if not settings.enabled:
            yield _("SSP-MMC is off for this card's preset, so Anki sets its dates.")


def card_views(study: Study, card_ids: list[int]) -> dict[int, CardView]:
    """For those of the cards that have a memory state."""
    snapshot = study.snapshot(np.unique(card_ids))
    views = {}
    for group in snapshot.groups:
        if (shown := snapshot.chosen[group.rows] & (group.histories.length > 0)).any():
            found = study.appraise(group)
            cards = group.cards
            found.seconds_to_mastery  # noqa: B018 - solved here, off the main thread
            due_after = cards.due - study.clock.today - group.last_day
            is_review = cards.is_review
            for row in np.flatnonzero(shown).tolist():
                views[int(cards.id[row])] = CardView(
                    found, row, int(due_after[row]) if is_review[row] else None
                )
    return views
