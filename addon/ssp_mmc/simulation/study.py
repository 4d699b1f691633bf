"""Lets the learner of a simulation study until its end."""

import numpy as np

from .day_by_day import study_day_by_day
from .run import Round, Run
from .world import MONTHS, YEAR

# A card counts as stuck after this many reviews, if its gap is at most `_STUCK_DAYS`.
_STUCK_AFTER = 100
_STUCK_DAYS = 7
_DOUBLING_ROUNDS = 15  # A stuck card's review stands for twice as many after this many rounds.
# If the cards have had this many reviews on average, most of them are stuck. The doubling then
# starts at once, and is quicker.
_MOST_MEAN_REVIEWS = 22
_QUICK_DOUBLING_ROUNDS = 2


def study_to_the_end(run: Run, *, repeat_stuck: bool = False) -> None:
    """Simulates all the days, and reports them to the run's recorder.

    `repeat_stuck` saves time on cards that are stuck at short intervals: one simulated review then
    stands for several. It has no effect under daily limits.
    """
    if run.world.limits.are_absent:
        _study_without_limits(run, repeat_stuck=repeat_stuck)
    else:
        study_day_by_day(run)
    run.finish()


def _study_without_limits(run: Run, *, repeat_stuck: bool) -> None:
    """Without daily limits the cards are independent, so each round reviews them all."""
    days = run.world.days
    if per_day := run.world.cards.new_per_day:
        first_days = np.floor(np.arange(run.world.cards.new_cards) / per_day + 1e-9)
        first_days = first_days[first_days < days].repeat(run.copies)
        run.introduce(run.given.studied + np.arange(len(first_days)), first_days)
    np.maximum(run.due, 0, out=run.due)
    cards = np.arange(run.given.size)
    rounds = 0
    reviews = 0
    doublings = 0.0
    while (cards := cards[run.due[cards] < days]).size:
        day = run.due[cards]
        done = run.answer(cards, day=day, recall=run.recall(cards, day))
        rounds += 1
        reviews += cards.size
        if reviews > _MOST_MEAN_REVIEWS * run.given.size:
            doublings += 1 / _QUICK_DOUBLING_ROUNDS
        elif rounds > _STUCK_AFTER:
            doublings += 1 / _DOUBLING_ROUNDS
        if repeat_stuck and doublings >= 1:
            _repeat_stuck_reviews(run, done, most=min(2**doublings - 1, days))


def _repeat_stuck_reviews(run: Run, done: Round, *, most: float) -> None:
    """Records each stuck card's review up to `most` more times, and moves its dates along.

    The repeats are recorded as one entry, so in the first year they stay within one month.
    """
    days = run.world.days
    year = min(YEAR, days)
    month_end = (done.end * MONTHS // year + 1) * year / MONTHS
    last_day = np.ceil(np.where(done.end < year, month_end, days)) - 1

    gap = done.end - done.start
    times = np.minimum((last_day - done.end) // gap, int(most)) * (gap <= _STUCK_DAYS)
    run.last[done.card] += times * gap
    run.due[done.card] += times * gap

    rows = np.flatnonzero(times)
    run.record(
        Round(
            card=done.card[rows],
            start=done.end[rows],
            end=(done.end + gap)[rows],
            recall=done.recall[rows],
            grade=done.grade[rows],
            failure_cost=done.failure_cost[rows],
            times=times[rows],
            state=done.state.at(rows),
        )
    )
