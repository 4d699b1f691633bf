"""What a preset's history says about its learner and their cards."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from ..calibration.calibrate import Policies, calibrate
from ..calibration.problem import THREE_YEARS, Problem
from ..calibration.vote import Vote
from ..memory.answer_times import AnswerTimes, measure_answer_times
from ..memory.arrays import Array, clamp
from ..memory.fitted_models import FittedModels
from ..memory.habits import Habits, measure_habits
from ..memory.learner import Learner
from ..memory.model import MAX_INTERVAL, MemoryModel
from ..memory.step_options import StepOptions
from ..simulation.cards import SimulatedCards
from ..simulation.scenarios import FIVE_YEARS, REFERENCE_CARDS
from .cards import PresetCards
from .preset import Preset
from .room import RECENT_DAYS

_FEW_CARDS = 100
_LEAST_RECENT_DAYS = 14
_MOST_RECENT_DAYS = 180


@dataclass(frozen=True, kw_only=True)
class Measurement:
    models: FittedModels
    habits: Habits
    times: AnswerTimes
    cards: SimulatedCards  # those in study, and new ones at the recent pace for five years
    card_ids: Array  # of the cards in study
    answers: int

    @property
    def is_thin(self) -> bool:
        return self.cards.studied < _FEW_CARDS

    @property
    def own_cards(self) -> SimulatedCards:
        """Typical ones stand in if there are none at all."""
        return self.cards if self.cards.size else REFERENCE_CARDS

    def problem(self, preset: Preset) -> Problem:
        def learner(steps: StepOptions) -> Learner:
            if preset.baseline.is_fsrs:
                # Without steps, Anki's FSRS repeats a miss on the same day by itself.
                steps = StepOptions(*(own or (10.0,) for own in steps))
            return self.habits.learner(self.models.planner, steps)

        steps = preset.own_steps
        return Problem(
            learner(steps),
            preset.settings,
            preset.baseline,
            critics=self.models.critics,
            measured_with_fewer_steps=learner(steps.fewer()) if steps.fewer() != steps else None,
            days=THREE_YEARS,
        )

    def calibrate(self, problem: Problem, *, vote: Vote | None = None) -> Policies:
        """A budget and a forecast are for the user's own cards, however few."""
        voting = REFERENCE_CARDS if self.is_thin else self.cards
        return calibrate(problem, self.own_cards, times=self.times, voting_cards=voting, vote=vote)


def measure(group: PresetCards, models: FittedModels, *, may_advance: Array) -> Measurement:
    """Every card has the usual priority."""
    histories = group.histories
    times = measure_answer_times(histories)
    tracked = [models.planner, *models.critics, group.preset.baseline.fsrs or models.planner]
    cards = simulated_cards(group, tracked, times, priority=np.ones(len(group.rows)))
    recent = times.seconds(
        histories.taken_ms[histories.age < histories.age.min(initial=MAX_INTERVAL) + RECENT_DAYS]
    )
    cards = replace(cards, may_advance=may_advance, usual_seconds=float(recent.sum() / RECENT_DAYS))
    span = int(np.clip(histories.age.max(initial=0) + 1, _LEAST_RECENT_DAYS, _MOST_RECENT_DAYS))
    new_per_day = float((histories.age[histories.is_first_sight] < span).sum() / span)
    return Measurement(
        models=models,
        habits=measure_habits(histories, times),
        times=times,
        cards=cards.at(group.is_studied).with_new(per_day=new_per_day, days=FIVE_YEARS),
        card_ids=group.cards.id[group.is_studied],
        answers=len(histories.card),
    )


def simulated_cards(
    group: PresetCards, models: Iterable[MemoryModel], times: AnswerTimes, priority: Array
) -> SimulatedCards:
    """Every card of the group, whether it is in study or not."""
    evidence = times.evidence(group.histories)
    states = {model: group.state(model) for model in models}
    baseline = group.preset.baseline
    present = group.sm2_interval
    if baseline.is_fsrs:
        fsrs = baseline.fsrs or next(iter(states))
        present = fsrs.days_until(group.state(fsrs), baseline.retention)
    return SimulatedCards(
        states=states,
        present_due=group.last_day + clamp(np.rint(present), 1, baseline.options.max_interval),
        may_advance=np.ones(len(group.rows), bool),
        elapsed=-group.last_day,
        interval=group.sm2_interval,
        ease=group.ease,
        slowness=evidence.slowness,
        answers=evidence.answers,
        priority=priority,
        longest_recalled=group.histories.longest_recalled,
        lapses=group.cards.lapses,
    )
