"""What a preset's history says about its learner and their cards."""

from dataclasses import dataclass

import numpy as np

from ..memory.answer_times import AnswerTimes, measure_answer_times
from ..memory.arrays import Array
from ..memory.habits import measure_learner
from ..memory.learner import Learner
from ..memory.models.fsrs6 import Fsrs6
from ..simulation.cards import SimulatedCards
from ..simulation.scenarios import FIVE_YEARS, REFERENCE_CARDS
from .cards import PresetCards

_FEW_CARDS = 100
_LEAST_RECENT_DAYS = 14
_MOST_RECENT_DAYS = 180


@dataclass(frozen=True, kw_only=True)
class Measurement:
    learner: Learner
    times: AnswerTimes
    cards: SimulatedCards  # those in study, and new ones at the recent pace for five years
    card_ids: Array  # of the cards in study
    answers: int

    @property
    def is_thin(self) -> bool:
        return self.cards.studied < _FEW_CARDS

    @property
    def typical_cards(self) -> SimulatedCards:
        return REFERENCE_CARDS if self.is_thin else self.cards


def measure(group: PresetCards, model: Fsrs6) -> Measurement:
    """Every card has the usual priority."""
    histories = group.histories
    times = measure_answer_times(histories)
    cards = simulated_cards(group, model, times, priority=np.ones(len(group.rows)))
    span = int(np.clip(histories.age.max(initial=0) + 1, _LEAST_RECENT_DAYS, _MOST_RECENT_DAYS))
    new_per_day = float((histories.age[histories.is_first_sight] < span).sum() / span)
    return Measurement(
        learner=measure_learner(histories, model, times),
        times=times,
        cards=cards.at(group.is_studied).with_new(per_day=new_per_day, days=FIVE_YEARS),
        card_ids=group.cards.id[group.is_studied],
        answers=len(histories.card),
    )


def simulated_cards(
    group: PresetCards, model: Fsrs6, times: AnswerTimes, priority: Array
) -> SimulatedCards:
    """Every card of the group, whether it is in study or not."""
    evidence = times.evidence(group.histories)
    return SimulatedCards(
        states={model: group.state(model)},
        elapsed=-group.last_day,
        interval=group.sm2_interval,
        ease=group.ease,
        slowness=evidence.slowness,
        answers=evidence.answers,
        priority=priority,
    )
