"""Measures how a learner grades and how long they take. No memory model is involved."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from .answer_times import AnswerTimes, TimeSpread, measure_spread
from .arrays import Array, Numbers, run_starts
from .grades import AGAIN, GOOD
from .history import Histories
from .learner import (
    USUAL_FIRST_SHARES,
    USUAL_PASS_SHARES,
    USUAL_REVIEW_SECONDS,
    FirstSight,
    Learner,
    LongStepHabits,
)
from .model import GRADES, MemoryModel
from .step_options import ListedSteps, StepOptions
from .step_rules import FsrsRules, StepRule
from .steps import StepHabits

# The population's values weigh as much as this many of the learner's own answers.
_PRIOR_ANSWERS = 20
# These times are for single answers. With Anki's default steps, they add up to roughly the usual
# costs in learner.py, which include the steps.
_USUAL_FIRST_SECONDS = (14.0, 12.0, 8.5, 6.78)
_USUAL_REVIEW_SECONDS = (14.0, *USUAL_REVIEW_SECONDS[1:])
_USUAL_STEPS = StepHabits(
    shares_after_miss=(0.2, 0.05, 0.7, 0.05),
    shares_after_good=(0.05, 0.05, 0.85, 0.05),
    seconds=(9.0, 8.0, 5.5, 4.5),
)


@dataclass(frozen=True, kw_only=True)
class Habits:
    """Describes a learner's answers. Times are by grade, for one answer to an average card."""

    first_shares: tuple[float, ...]
    first_seconds: tuple[float, ...]
    pass_shares: tuple[float, ...]
    review_seconds: tuple[float, ...]
    learning: StepHabits
    relearning: StepHabits
    spread: TimeSpread
    step_share: float  # This share of all logged time went to same-day steps.

    def learner(
        self, model: MemoryModel, options: StepOptions, by_fsrs: FsrsRules | None = None
    ) -> Learner:
        """`by_fsrs` takes the place of an empty list of steps."""
        learning: StepRule = ListedSteps(options.learning)
        relearning_rules: Sequence[StepRule] = [ListedSteps(options.relearning)]
        if by_fsrs and not options.learning:
            learning = by_fsrs.learning
        if by_fsrs and not options.relearning:
            relearning_rules = by_fsrs.relearning

        sights = (
            FirstSight.of(
                model,
                share=share * path.chance,
                seconds=seconds + path.seconds,
                grade=grade,
                steps=path.steps,
            )
            for grade, share, seconds in zip(
                GRADES.tolist(), self.first_shares, self.first_seconds, strict=True
            )
            for path in self.learning.paths(grade, learning)
        )
        relearning = self.relearning.after_a_lapse(relearning_rules)
        lapse, *passes = self.review_seconds
        long_steps = None
        if options.has_long_steps:
            again = self.learning.after_a_lapse([learning])
            long_steps = LongStepHabits(options, again.steps, lapse + again.seconds)
        return Learner(
            model=model,
            first_sights=tuple(sights),
            pass_shares=self.pass_shares,
            review_seconds=(lapse + relearning.seconds, *passes),
            relearning_steps=relearning.steps,
            spread=self.spread,
            long_steps=long_steps,
        )


def measure_habits(histories: Histories, times: AnswerTimes, *, timed_since_ms: int = 0) -> Habits:
    """Answers before `timed_since_ms` count with their grades, but not with their times."""
    spread = measure_spread(histories, times)
    grade = histories.grade
    opens_a_day = run_starts(histories.card, histories.age)
    opener = np.flatnonzero(opens_a_day)[np.cumsum(opens_a_day) - 1]
    is_learning = ~opens_a_day & histories.is_first_sight[opener]
    is_relearning = ~opens_a_day & histories.is_review[opener] & (grade[opener] == AGAIN)
    follows_miss = np.roll(grade, 1) < GOOD

    # Times are divided by each card's time factor. Most lapses happen on slow cards, so their
    # slowness would otherwise count twice: in the cost of a lapse, and in the card's own factor.
    time_factor = spread.expected_time_factor(times.evidence(histories))[histories.card]
    seconds = times.seconds(histories)
    is_own = histories.time_ms >= max(histories.ignore_before_ms, timed_since_ms)
    timed = is_own & times.logged.is_timed(histories.taken_ms)
    # The population's times are scaled by this learner's overall speed, because a quick learner
    # would also be quick on a button that they never press.
    usual = np.take(_USUAL_REVIEW_SECONDS, grade - 1) * time_factor
    is_timed_review = timed & opens_a_day & (histories.is_review | histories.is_first_sight)
    ratio = (seconds / usual)[is_timed_review]
    speed = _shrunk(ratio.sum(), len(ratio), 1.0)

    def mean_seconds(rows: Array, usual: tuple[float, ...]) -> tuple[float, ...]:
        rows = rows & timed
        total = _by_grade(grade[rows], seconds[rows])
        return _rounded(
            _shrunk(total, _by_grade(grade[rows], time_factor[rows]), speed * np.array(usual))
        )

    def shares(rows: Array, usual: tuple[float, ...]) -> tuple[float, ...]:
        counts = _by_grade(grade[rows])[-len(usual) :]
        shrunk = _shrunk(counts, counts.sum(), np.array(usual))
        return tuple((shrunk / shrunk.sum()).tolist())

    def step_habits(rows: Array) -> StepHabits:
        after_miss = shares(rows & follows_miss, _USUAL_STEPS.shares_after_miss)
        after_good = shares(rows & ~follows_miss, _USUAL_STEPS.shares_after_good)
        return StepHabits(
            shares_after_miss=after_miss,
            # If Again is more common after a pass than after a miss, then only doubtful cards were
            # repeated. That sample is biased, so the shares after a miss are used instead.
            shares_after_good=min(after_good, after_miss),
            seconds=mean_seconds(rows, _USUAL_STEPS.seconds),
        )

    return Habits(
        first_shares=shares(histories.is_first_sight, USUAL_FIRST_SHARES),
        first_seconds=mean_seconds(histories.is_first_sight, _USUAL_FIRST_SECONDS),
        pass_shares=shares(histories.is_review, USUAL_PASS_SHARES),
        review_seconds=mean_seconds(histories.is_review, _USUAL_REVIEW_SECONDS),
        learning=step_habits(is_learning),
        relearning=step_habits(is_relearning),
        spread=spread,
        step_share=float(seconds[timed & ~opens_a_day].sum() / max(seconds[timed].sum(), 1)),
    )


def _by_grade(grade: Array, weights: Array | None = None) -> Array:
    return np.bincount(grade - 1, weights, len(GRADES))


def _shrunk(total: Numbers, count: Numbers, usual: Numbers) -> Array:
    """Returns the mean `total / count`, pulled towards `usual` when the count is small."""
    return np.divide(total + _PRIOR_ANSWERS * usual, count + _PRIOR_ANSWERS)


def _rounded(values: Array) -> tuple[float, ...]:
    return tuple(np.round(values, 4).tolist())
