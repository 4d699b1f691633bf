"""Imitates what students do before an exam: follow FSRS, then review the weakest cards."""

from dataclasses import dataclass

import numpy as np

from ..schedulers.anki_fsrs import AnkiFsrs
from ..simulation.agenda import Agenda, PicksCards, Today, oldest_due_first


@dataclass
class FinalPass(AnkiFsrs, PicksCards):
    exam_day: int
    pass_days: int

    def agenda(self, today: Today) -> Agenda:
        if today.day < self.exam_day - self.pass_days:
            return oldest_due_first(today.due, today.day)
        recall = self.model.recall(today.cards.states[self.model], self.exam_day - today.last)
        weakest_first = np.argsort(recall)
        return Agenda(weakest_first[today.last[weakest_first] < today.day])
