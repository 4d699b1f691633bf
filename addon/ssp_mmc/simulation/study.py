"""Lets the learner of a simulation study until its end."""

import numpy as np

from ..memory.arrays import rank_in_run, run_starts
from .day_by_day import study_day_by_day
from .run import Round, Run

# A card counts as stuck after this many reviews, if its gap is at most `_STUCK_DAYS`.
_STUCK_AFTER = 100
_STUCK_DAYS = 7
_DOUBLING_ROUNDS = 15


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
    while (cards := cards[run.due[cards] < days]).size:
        day = run.due[cards]
        done = run.answer(cards, day=day, recall=run.recall(cards, day))
        rounds += 1
        if repeat_stuck and rounds > _STUCK_AFTER:
            most = int(2 ** ((rounds - _STUCK_AFTER) / _DOUBLING_ROUNDS)) - 1
            _repeat_stuck_reviews(run, done, most)


def _repeat_stuck_reviews(run: Run, done: Round, most: int) -> None:
    """Records each stuck card's review up to `most` more times, and moves its dates along."""
    gap = done.end - done.start
    times = np.minimum((run.world.days - 1 - done.end) // gap, most) * (gap <= _STUCK_DAYS)
    rows = np.arange(len(gap)).repeat(times.astype(int))
    shift = (rank_in_run(run_starts(rows)) + 1) * gap[rows]
    run.last[done.card] += times * gap
    run.due[done.card] += times * gap
    run.record(
        Round(
            card=done.card[rows],
            start=done.start[rows] + shift,
            end=done.end[rows] + shift,
            recall=done.recall[rows],
            grade=done.grade[rows],
            state=done.state.at(rows),
        )
    )
