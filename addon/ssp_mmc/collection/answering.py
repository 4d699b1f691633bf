"""Our intervals for the card in the reviewer."""

import time
from dataclasses import dataclass, field
from math import ceil
from typing import Any

import numpy as np
from anki.consts import CARD_TYPE_LRN, CARD_TYPE_NEW, CARD_TYPE_REV, QUEUE_TYPE_SUSPENDED

from ..memory.arrays import Array
from ..memory.model import GRADES, State
from ..memory.pace import Evidence
from ..memory.revlog import DAY_SECONDS, LEARN, REVIEW, Revlog
from ..planning.bundled import bundled_tuning
from ..planning.buttons import button_days
from ..planning.exam import days_to_next_review
from ..planning.settings import Exam
from ..planning.tuning import Tuning
from .clock import Clock
from .draft import cards_a_day
from .presets import fsrs_model
from .snapshot import Group
from .study import Study
from .tables import DUE, read_cards, read_revlog


@dataclass
class Answering:
    """Holds what must be at hand for a review to cost no more in a large collection."""

    study: Study
    tunings: dict[str, Tuning]
    cards_due: Array  # on each day from the study's today
    exam_cutoffs: dict[Exam, Array] = field(default_factory=dict)

    @staticmethod
    def ready_made(study: Study) -> "Answering":
        """With the policies that need no solving: stored ones, or else the bundled ones."""
        found = {
            preset.key: study.stored_tuning(preset)
            or bundled_tuning(preset.settings, preset.baseline)
            for preset in study.presets
            if preset.settings.enabled
        }
        tunings = {key: tuning for key, tuning in found.items() if tuning}
        return Answering(study, tunings, cards_a_day(study))

    def set_intervals(self, card_id: int, states: Any) -> None:
        """Changes the buttons of Anki's `SchedulingStates` that lead to a review."""
        buttons = dict(
            zip(
                GRADES.tolist(),
                map(_normal, (states.again, states.hard, states.good, states.easy)),
                strict=True,
            )
        )
        steps = {
            grade: _step_days(state)
            for grade, state in buttons.items()
            if not state.HasField("review")
        }
        if len(steps) < len(buttons):
            for grade, days in self.intervals(card_id, steps).items():
                buttons[grade].review.scheduled_days = days

    def intervals(self, card_id: int, step_days: dict[int, int]) -> dict[int, int]:
        """Days by grade; empty where Anki's own intervals stay."""
        study, ids = self.study, np.array([card_id])
        card = read_cards(study.col, ids)
        preset = study.presets.of_deck(int(card.deck[0]))
        if (tuning := self.tunings.get(preset.key)) is None:
            return {}
        clock = Clock.of(study.col)
        kind = LEARN if card.type[0] in (CARD_TYPE_NEW, CARD_TYPE_LRN) else REVIEW
        answered = Group(
            preset, ids, card, _with_each_grade(read_revlog(study.col, ids), kind), clock
        )
        if not answered.histories.length.all():
            return {}
        model = tuning.learner.model if preset.parameters is None else fsrs_model(preset.parameters)
        state = answered.state(model)  # type: ignore[arg-type]
        evidence = Evidence(*(part[0] for part in tuning.times.evidence(answered.histories)))
        weight, pace = (
            study.weights(preset.settings.priorities, ids)[0],
            tuning.learner.spread.expected_pace(evidence),
        )
        ideal = tuning.interval(
            state, np.full(len(GRADES), tuning.scheduler.card_price(evidence, weight))
        )
        ideal, fixed = self._for_exam(ids, clock, tuning, state, ideal, weight / pace)
        return button_days(
            ideal,
            step_days,
            max_interval=preset.baseline.options.max_interval,
            load=self.cards_due[clock.today - study.clock.today :],
            week=preset.week(clock.date.weekday()),
            seconds=pace,
            seed=card_id + int(card.reps[0]),
            sibling_days=self._sibling_days(card_id, int(card.note[0])) - clock.today,
            fixed=fixed,
        )

    def count_answer(self, due: int) -> None:
        """Keeps the load current without reading it again."""
        if 0 <= (day := due - self.study.clock.today) < len(self.cards_due):
            self.cards_due[day] += 1

    def _for_exam(
        self, ids: Array, clock: Clock, tuning: Tuning, state: State, ideal: Array, worth: float
    ) -> tuple[Array, Array | None]:
        for exam in sorted(self.exam_cutoffs, key=lambda exam: exam.date):
            if (left := exam.days_from(clock.date)) > 0 and self.study.matches(exam.search, ids)[0]:
                day = days_to_next_review(
                    tuning.learner, self.exam_cutoffs[exam][-left:], state, worth
                )
                return np.where(day > 0, day, np.maximum(ideal, left + 1)), (day > 0) | (
                    ideal < 1.2 * left + 3
                )
        return ideal, None

    def _sibling_days(self, card_id: int, note_id: int) -> Array:
        assert self.study.col.db
        where = (
            f"nid = ? and id != ? and type = {CARD_TYPE_REV} and queue != {QUEUE_TYPE_SUSPENDED}"
        )
        return np.array(
            self.study.col.db.list(f"select {DUE} from cards where {where}", note_id, card_id), int
        )


def _with_each_grade(log: Revlog, kind: int) -> Revlog:
    """One card's log four times over, each with another answer given now.

    Replaying these yields exactly the state that a later reschedule will find. The new rows have
    no interval, so they never seed a history by themselves.
    """
    now = max(int(time.time() * 1000), int(log.time_ms.max(initial=0)) + 1)
    added = {
        "time_ms": now,
        "grade": GRADES,
        "kind": kind,
        "interval": 0,
        "factor": 0,
        "taken_ms": 0,
    }
    columns = {}
    for name, value in added.items():
        column = np.empty((len(GRADES), len(log.card) + 1), np.int64)
        column[:, :-1], column[:, -1] = getattr(log, name), value
        columns[name] = column.ravel()
    return Revlog(len(GRADES), np.repeat(np.arange(len(GRADES)), len(log.card) + 1), **columns)


def _normal(state: Any) -> Any:
    return (
        state.filtered.rescheduling.original_state if state.HasField("filtered") else state.normal
    )


def _step_days(state: Any) -> int:
    step = state.relearning.learning if state.HasField("relearning") else state.learning
    return ceil(step.scheduled_secs / DAY_SECONDS)
