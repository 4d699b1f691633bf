"""Lets a learner study cards under a scheduler."""

from math import inf
from typing import NamedTuple

import numpy as np

from ..memory.answer_times import Evidence
from ..memory.arrays import Array, Numbers, clamp
from ..memory.learner import Learner
from ..memory.model import AGAIN, State
from .outcome import Outcome, Reviews, Spans
from .scheduler import Answers, Cards, Scheduler, Today
from .world import World

_GOLDEN_RATIO = (5**0.5 - 1) / 2


class _Round(NamedTuple):
    """Some reviews, and the spans that they ended."""

    spans: Spans
    recall: Array
    grade: Array


def simulate(world: World, scheduler: Scheduler) -> Outcome:
    run = _Run(world, scheduler)
    if world.limits.minutes == world.limits.reviews == inf:
        run.review_by_review()
    else:
        run.day_by_day()
    return run.outcome()


class _Run:
    """Its arrays hold the cards in study, then the new ones in the order of their first sight."""

    def __init__(self, world: World, scheduler: Scheduler) -> None:
        self.world = world
        self.scheduler = scheduler
        self.learner = learner = world.learner
        self.rng = np.random.default_rng(world.seed)
        given = world.cards
        sight = self.rng.choice(len(learner.first_sights), given.new_cards, p=learner.first_shares)

        def extended(studied: Numbers, new: Numbers) -> Array:
            parts = np.broadcast_to(studied, given.studied), np.broadcast_to(new, given.new_cards)
            return np.concatenate(parts, dtype=float)

        def starting_state(who: Learner) -> State:
            return State.joined([given.state(who.model), who.first_states.at(sight)])

        self.state = starting_state(learner)
        self.believed = starting_state(world.belief) if world.belief else self.state
        self.evidence = Evidence(extended(given.slowness, 0), extended(given.answers, 0))
        mean, variance = learner.spread.belief(self.evidence)
        self.slowness = mean + np.sqrt(variance) * self.rng.standard_normal(given.size)
        self.time_factor = learner.spread.time_factor(self.slowness)
        self._time_answers(np.arange(given.studied, given.size))
        self.grade_edges = np.cumsum([0, *learner.pass_shares[:-1]])

        _shares, seconds, grades, _states = zip(*learner.first_sights, strict=True)
        self.first_seconds = extended(0, np.take(seconds, sight)) * self.time_factor
        self.first_grade = extended(0, np.take(grades, sight)).astype(int)
        start = Cards(
            first_grade=self.first_grade,
            state=self.believed,
            evidence=self.evidence,
            interval=extended(given.interval, 0),
            ease=extended(given.ease, 0),
            priority=extended(given.priority, 1),
        )
        self.last = extended(-given.elapsed, 0)
        # A new card's dates count from its first day, once that is known.
        self.due = np.maximum(self.last + self._whole(scheduler.start(start), self.state), 0)
        self.seen = given.studied
        self.first_day = np.zeros(given.size)
        self.rounds: list[_Round] = []

    def review_by_review(self) -> None:
        """Without limits cards are independent, so each round advances all of them at once."""
        given = self.world.cards
        days = self.world.days
        if given.new_per_day:
            first_days = np.floor(np.arange(given.new_cards) / given.new_per_day + 1e-9)
            first_days = first_days[first_days < days]
            self._introduce(len(first_days), first_days)
        cards = np.arange(self.seen)
        while (cards := cards[self.due[cards] < days]).size:
            day = self.due[cards]
            recall = self._recall(cards, day)
            self._answer(cards, day=day, recall=recall, draws=self._even_draws(cards))

    def day_by_day(self) -> None:
        offers = np.ceil(np.arange(self.world.days + 1) * self.world.cards.new_per_day - 1e-9)
        for day, offered in enumerate(np.diff(offers).tolist()):
            self._study_day(day, new_on_offer=offered)

    def outcome(self) -> Outcome:
        world = self.world
        seen = np.arange(self.seen)
        # Each review ends a span, and the end of the run ends one more for every card.
        ends = Spans(seen, self.last[seen], np.full(self.seen, world.days), self.state.at(seen))
        all_spans, recalls, grades = zip(*self.rounds, (ends, seen[:0], seen[:0]), strict=True)
        spans = Spans.joined(all_spans)
        grade = np.concatenate(grades)
        reviewed = spans.card[: len(grade)]
        new = seen[world.cards.studied :]
        return Outcome(
            model=self.learner.model,
            days=world.days,
            scale=world.cards.scale,
            size=world.cards.size,
            spans=spans,
            reviews=Reviews(
                card=reviewed,
                day=spans.end[: len(grade)],
                grade=grade,
                seconds=np.take(self.learner.review_seconds, grade - 1)
                * self.time_factor[reviewed],
                expected_seconds=self._expected_seconds(reviewed, np.concatenate(recalls)),
            ),
            firsts=Reviews(
                card=new,
                day=self.first_day[new],
                grade=self.first_grade[new],
                seconds=self.first_seconds[new],
                expected_seconds=np.full(new.size, self.learner.new_card_cost),
            ),
        )

    def _study_day(self, day: int, *, new_on_offer: float) -> None:
        given = self.world.cards
        limits = self.world.limits
        first_cost = self.learner.new_card_cost
        minutes = limits.minutes if day else max(limits.minutes - limits.spent_today, 0)
        seconds = minutes * 60 / given.scale
        room = limits.reviews / given.scale
        new = int(min(new_on_offer, given.size - self.seen, seconds / first_cost, room))
        if limits.new_first:
            seconds -= new * first_cost
            room -= new
        seen = slice(self.seen)
        today = Today(day, due=self.due[seen], last=self.last[seen], state=self.believed.at(seen))
        cards = self.scheduler.agenda(today)[: int(min(room, given.size))]
        recall = self._recall(cards, day)
        if seconds < inf and cards.size:
            spent = np.cumsum(self._expected_seconds(cards, recall))
            fitting = spent.searchsorted(seconds, side="right")
            seconds = seconds - spent[-1] if fitting == cards.size else 0
            cards = cards[:fitting]
            recall = recall[:fitting]
        if cards.size:
            draws = self.rng.random(cards.size)
            self._answer(cards, day=np.full(cards.size, day), recall=recall, draws=draws)
        if not limits.new_first:
            new = int(min(new, seconds / first_cost, room - cards.size))
        if new:
            self._introduce(new, day)

    def _introduce(self, count: int, day: Array | int) -> None:
        cards = slice(self.seen, self.seen + count)
        self.last[cards] = self.first_day[cards] = day
        self.due[cards] += day
        self.seen += count

    def _recall(self, cards: Array, day: Array | int) -> Array:
        return self.learner.model.recall(self.state.at(cards), day - self.last[cards])

    def _expected_seconds(self, cards: Array, recall: Array) -> Array:
        return self.learner.expected_seconds(recall) * self.time_factor[cards]

    def _even_draws(self, cards: Array) -> Array:
        """Each draw is uniform, but similar cards get evenly spaced ones, which cuts the error."""
        model = (self.world.belief or self.learner).model
        likeness = model.likeness(self.believed.at(cards)) + 1600 * np.rint(
            1.5 * self.slowness[cards]
        )
        order = np.argsort(likeness.astype(np.int16), kind="stable")  # a radix sort
        draws = np.empty(cards.size)
        draws[order] = self.rng.random() + _GOLDEN_RATIO * np.arange(cards.size)
        return draws - np.floor(draws)

    def _answer(self, cards: Array, *, day: Array, recall: Array, draws: Array) -> None:
        before = self.state.at(cards)
        last = self.last[cards]
        waited = day - last
        # One draw settles both whether the card is recalled and, if so, its grade.
        luck = (draws + recall - 1) / (recall + 1e-12)
        grade = AGAIN + self.grade_edges.searchsorted(luck, side="right")
        self.rounds.append(_Round(Spans(cards, last, day, before), recall, grade))
        believed = after = self.learner.after_review(
            before, days=waited, recall=recall, grade=grade
        )
        self.state.put(cards, after)
        if belief := self.world.belief:
            held = self.believed.at(cards)
            expected = belief.model.recall(held, waited)
            believed = belief.after_review(held, days=waited, recall=expected, grade=grade)
            self.believed.put(cards, believed)
        self._time_answers(cards)
        days = self.scheduler.answer(Answers(cards, waited=waited, grade=grade, state=believed))
        self.last[cards] = day
        self.due[cards] = day + self._whole(days, after)

    def _time_answers(self, cards: Array) -> None:
        if self.learner.spread.lasting:
            noise = self.learner.spread.noise * self.rng.standard_normal(cards.size)
            self.evidence.slowness[cards] += self.slowness[cards] + noise
            self.evidence.answers[cards] += 1

    def _whole(self, days: Array, state: State) -> Array:
        days = clamp(np.rint(days), 1.0, self.world.max_interval)
        if self.world.retire_at < inf:
            days[self.learner.model.stability(state) >= self.world.retire_at] = inf
        return days
