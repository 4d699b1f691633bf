"""Our intervals for the card in the reviewer."""

import time
from dataclasses import dataclass, field

import numpy as np
from anki.consts import CARD_TYPE_LRN, CARD_TYPE_NEW, CARD_TYPE_REV, QUEUE_TYPE_SUSPENDED

from ..memory.arrays import Array, Numbers
from ..memory.model import GRADES, MAX_INTERVAL
from ..memory.revlog import LEARN, REVIEW, Revlog
from ..planning.bundled import bundled_tuning
from ..planning.buttons import button_days
from ..planning.exam import days_to_next_review
from ..planning.placement import fuzz_window
from ..planning.settings import Exam
from ..planning.tuning import Tuning
from .appraisal import Appraisal, appraise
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
    def ready_made(study: Study, *, or_bundled: bool = True) -> "Answering":
        """With the policies that need no solving."""
        tunings = {}
        for preset in (preset for preset in study.presets if preset.settings.enabled):
            tuning = study.stored_tuning(preset)
            if not tuning and or_bundled:
                tuning = bundled_tuning(preset.settings, preset.baseline)
            if tuning:
                tunings[preset.key] = tuning
        return Answering(study, tunings, cards_a_day(study))

    def intervals(self, card_id: int, step_days: dict[int, int]) -> dict[int, int]:
        """Days by grade; empty where Anki's own intervals stay."""
        if len(step_days) == len(GRADES):
            return {}
        study = self.study
        ids = np.array([card_id])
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
        model = fsrs_model(tuning.parameters if preset.parameters is None else preset.parameters)
        after = appraise(answered, model, tuning, study.weights(preset.settings.priorities, ids))
        ideal, fixed = self._for_exam(ids, clock, after)
        return button_days(
            ideal,
            step_days,
            max_interval=preset.baseline.options.max_interval,
            load=self.cards_due[max(clock.today - study.clock.today, 0) :],
            week=preset.week(clock.date.weekday()),
            seconds=after.pace[0],
            seed=card_id + int(card.reps[0]),
            sibling_days=self._sibling_days(card_id, int(card.note[0])) - clock.today,
            fixed=fixed,
        )

    def count_answer(self, due: int) -> None:
        """Keeps the load current without reading it again."""
        if 0 <= (day := due - self.study.clock.today) < len(self.cards_due):
            self.cards_due[day] += 1

    def _for_exam(self, ids: Array, clock: Clock, after: Appraisal) -> tuple[Array, Array]:
        """Each grade's interval, and whether fuzz must leave it alone."""
        for exam in self.study.presets.exams:
            cutoffs = self.exam_cutoffs.get(exam)
            left = exam.days_from(clock.date)
            if cutoffs is not None and left > 0 and self.study.matches(exam.search, ids)[0]:
                worth = after.weight[0] / after.pace[0]
                day = days_to_next_review(after.tuning.learner, cutoffs[-left:], after.state, worth)
                ideal = np.where(day > 0, day, np.maximum(after.interval, left + 1))
                return ideal, fuzz_window(ideal, 1, MAX_INTERVAL)[0] <= left
        return after.interval, np.zeros(len(GRADES), bool)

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
    added: dict[str, Numbers] = {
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
        column[:, :-1] = getattr(log, name)
        column[:, -1] = value
        columns[name] = column.ravel()
    return Revlog(len(GRADES), np.repeat(np.arange(len(GRADES)), len(log.card) + 1), **columns)
