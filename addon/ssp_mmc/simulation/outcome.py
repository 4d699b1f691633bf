"""Records a simulation as daily sums, so that more reviews do not take more RAM."""

from math import inf
from typing import NamedTuple

import numpy as np

from ..memory.arrays import Array
from ..memory.grades import AGAIN
from ..schedulers.scheduler import Scheduler
from .run import Reviews, Run, Spans
from .study import study_to_the_end
from .world import World

_POINTS_A_BLOCK = 30_000  # A block of this size fits in the processor's cache.


class Score(NamedTuple):
    knowledge: float  # This many cards would be recalled on an average day.
    forgotten: float  # This many cards have been seen but would not be recalled, on an average day.
    minutes: float  # This is the mean study time per day.
    pass_rate: float

    @property
    def knowledge_share(self) -> float:
        return self.knowledge / max(self.knowledge + self.forgotten, 1e-9)


class Outcome:
    def __init__(self, world: World, *, target: float, knowledge_every: int | None) -> None:
        self.world = world
        self._target = target
        self._knowledge_every = knowledge_every
        self._known_days = 0.0
        self._passes = 0.0
        self._mastery_changes = np.zeros(world.days)
        self.daily_minutes = np.zeros(world.days)
        self.daily_expected_minutes = np.zeros(world.days)
        self.daily_reviews = np.zeros(world.days)
        self.daily_new = np.zeros(world.days)
        self.knowledge_days: Array = np.arange(
            0, world.days if knowledge_every else 0, knowledge_every
        )
        # For each of `knowledge_days`, this sums the chances of recall half a day after studying.
        self.knowledge = np.zeros(len(self.knowledge_days))
        # This is the mean recall on the morning after the last day. A card that was never seen
        # counts as forgotten.
        self.final_recall = 0.0

    @property
    def score(self) -> Score:
        world = self.world
        seen = world.cards.studied * world.cards.scale + np.cumsum(self.daily_new).mean()
        knowledge = self._known_days * world.cards.scale / world.days
        reviews = self.daily_reviews.sum() / world.cards.scale
        return Score(
            knowledge=float(knowledge),
            forgotten=float(seen - knowledge),
            minutes=float(self.daily_minutes.mean()),
            pass_rate=float(self._passes / reviews) if reviews else 1.0,
        )

    @property
    def daily_mastered(self) -> Array:
        return np.cumsum(self._mastery_changes)

    def add_reviews(self, spans: Spans, reviews: Reviews) -> None:
        self._add(spans, reviews, times=reviews.times)
        self.daily_reviews += self._by_day(reviews.day, reviews.times)
        self._passes += float(reviews.times[reviews.grade > AGAIN].sum())

    def add_ending(self, spans: Spans, firsts: Reviews) -> None:
        self._add(spans, firsts, times=np.ones(len(spans.card)))
        self.daily_new += self._by_day(firsts.day)
        kept = spans.at(spans.end == self.world.days)
        recall = self.world.learner.model.recall(kept.state, kept.end - kept.start)
        self.final_recall = float(recall.sum() / max(self.world.cards.size, 1))

    def _add(self, spans: Spans, answers: Reviews, *, times: Array) -> None:
        """Each span stands for `times` spans."""
        model = self.world.learner.model
        minutes = answers.times / 60
        self.daily_minutes += self._by_day(answers.day, minutes * answers.seconds)
        self.daily_expected_minutes += self._by_day(answers.day, minutes * answers.expected_seconds)
        earlier = spans.at(spans.start < 0)
        known = model.recalled_days(spans.state, spans.end - spans.start)
        self._known_days += (times * known).sum()
        self._known_days -= model.recalled_days(earlier.state, -earlier.start).sum(dtype=float)
        if self._target < inf:
            mastered = model.stability(spans.state) >= self._target
            self._mastery_changes += self._by_day(np.maximum(spans.start[mastered], 0))
            self._mastery_changes -= self._by_day(spans.end[mastered])
        if self._knowledge_every:
            self._add_knowledge(spans, self._knowledge_every)

    def _add_knowledge(self, spans: Spans, every: int) -> None:
        """Adds each span's recall to `knowledge`, on every sampled day that the span covers.

        The longest spans come first, so that the spans with days left are always a prefix.
        """
        first = np.ceil(np.maximum(spans.start, 0) / every).astype(np.intp)
        count = np.ceil(spans.end / every).astype(np.intp) - first
        order = np.argsort(-count)
        count = count[order]
        first = first[order]
        waited = (first * every + 0.5 - spans.start[order]).astype(np.float32)
        state = spans.state.at(order)
        done = 0
        while spans_left := int(np.searchsorted(-count, -done)):
            steps = np.arange(done, min(done + _POINTS_A_BLOCK // spans_left + 1, count[0]))[
                :, None
            ]
            days = waited[:spans_left] + (every * steps).astype(np.float32)
            recall = self.world.learner.model.recall(state.at(slice(spans_left)), days)
            recall *= steps < count[:spans_left]
            sums = np.bincount(
                (first[:spans_left] + steps).ravel(), recall.ravel(), len(self.knowledge)
            )
            self.knowledge += sums[: len(self.knowledge)] * self.world.cards.scale
            done += len(steps)

    def _by_day(self, day: Array, values: Array | None = None) -> Array:
        days = self.world.days
        return np.bincount(day.astype(np.intp), values, days + 1)[:days] * self.world.cards.scale


def simulate(
    world: World, scheduler: Scheduler, *, target: float = inf, knowledge_every: int | None = None
) -> Outcome:
    """Runs a simulation and returns what happened.

    A card counts as mastered while its stability is at least `target`. If `knowledge_every` is
    given, knowledge is sampled at intervals of that many days.
    """
    outcome = Outcome(world, target=target, knowledge_every=knowledge_every)
    study_to_the_end(Run(world, scheduler, outcome))
    return outcome


def simulated_score(world: World, scheduler: Scheduler) -> Score:
    """Returns the score alone, which is far quicker if cards are stuck at short intervals."""
    outcome = Outcome(world, target=inf, knowledge_every=None)
    study_to_the_end(Run(world, scheduler, outcome), repeat_stuck=True)
    return outcome.score
