"""Lets a learner study a deck under a scheduler."""

from dataclasses import dataclass
from math import inf

import numpy as np

from ..memory.arrays import Array, clamp
from ..memory.learner import Learner
from ..memory.model import AGAIN, MAX_INTERVAL, State
from ..memory.pace import Evidence
from .deck import Deck
from .outcome import Outcome, Reviews, Spans
from .scheduler import Answers, Cards, Scheduler, Today

_GOLDEN_RATIO = (5**0.5 - 1) / 2


@dataclass(frozen=True)
class Limits:
    """A day's limits. What does not fit waits, so a backlog builds up."""

    minutes: float = inf  # expected, since the learner stops before knowing the next answer
    reviews: float = inf  # new cards count too, as in Anki
    new_first: bool = False
    spent_today: float = 0.0  # minutes of the first day that are already gone


@dataclass(frozen=True)
class World:
    """Everything about a simulation but the scheduler."""

    learner: Learner
    deck: Deck
    days: int
    limits: Limits = Limits()
    belief: Learner | None = None  # what the scheduler takes the learner to be, if not the truth
    max_interval: int = MAX_INTERVAL
    retire_at: float = inf  # a card at this stability is never shown again
    seed: int = 0


def simulate(world: World, scheduler: Scheduler) -> Outcome:
    run = _Run(world, scheduler)
    if world.limits.minutes == world.limits.reviews == inf:
        run.review_by_review()
    else:
        run.day_by_day()
    return run.outcome()


class _Run:
    def __init__(self, world: World, scheduler: Scheduler) -> None:
        self.world = world
        self.scheduler = scheduler
        self.learner = world.learner
        self.rng = np.random.default_rng(world.seed)
        deck = world.deck
        first = self.learner.first_columns
        spread = self.learner.spread
        sight = self.rng.choice(len(first["share"]), deck.new_cards, p=first["share"])

        def extended(studied: Array, new: Array | float) -> Array:
            return np.append(studied, np.broadcast_to(new, deck.new_cards)).astype(float)

        def first_states(learner: Learner) -> State:
            return State(*(extended(getattr(deck, name), learner.first_columns[name][sight])
                           for name in State._fields))  # fmt: skip

        self.state = first_states(self.learner)
        self.believed = first_states(world.belief) if world.belief else self.state
        self.evidence = Evidence(extended(deck.slowness, 0), extended(deck.answers, 0))
        mean, variance = spread.belief(self.evidence)
        self.slowness = mean + np.sqrt(variance) * self.rng.standard_normal(deck.size)
        self.pace = spread.pace(self.slowness)
        self.pace_class = np.rint(1.5 * self.slowness)
        self._time_answers(np.arange(deck.studied, deck.size))
        self.first_seconds = extended(0 * deck.weight, first["seconds"][sight]) * self.pace
        self.grade_edges = np.cumsum([0, *self.learner.pass_shares[:-1]])
        self.grade_seconds = np.array([0, *self.learner.review_seconds])

        self.first_grade = extended(0 * deck.weight, first["grade"][sight]).astype(int)
        columns = extended(deck.interval, 0), extended(deck.ease, 0), extended(deck.weight, 1)
        days = scheduler.start(Cards(self.first_grade, self.believed, self.evidence, *columns))
        self.last = extended(-deck.elapsed, 0)
        # A new card's dates count from its first day, once that is known.
        self.due = np.maximum(self.last + self._whole(days, self.state.stability), 0)
        self.seen = deck.studied
        self.first_day = np.zeros(deck.size)
        self.log: list[tuple[Array, ...]] = []

    def review_by_review(self) -> None:
        """Without limits cards are independent, so each round advances all of them at once."""
        deck = self.world.deck
        days = self.world.days
        if deck.new_per_day:
            first_days = np.floor(np.arange(deck.new_cards) / deck.new_per_day + 1e-9)
            first_days = first_days[first_days < days]
            self._introduce(len(first_days), first_days)
        cards = np.arange(self.seen)
        while (cards := cards[self.due[cards] < days]).size:
            day = self.due[cards]
            self._answer(cards, day, self._recall(cards, day), self._even_draws(cards))

    def day_by_day(self) -> None:
        deck = self.world.deck
        limits = self.world.limits
        first_cost = self.learner.new_card_cost
        offers = np.diff(np.ceil(np.arange(self.world.days + 1) * deck.new_per_day - 1e-9))
        for day, offered in enumerate(offers.tolist()):
            minutes = limits.minutes if day else max(limits.minutes - limits.spent_today, 0)
            seconds = minutes * 60 / deck.scale
            room = limits.reviews / deck.scale
            new = int(min(offered, deck.size - self.seen, seconds / first_cost, room))
            if limits.new_first:
                seconds = seconds - new * first_cost
                room = room - new
            seen = slice(self.seen)
            today = Today(day, self.due[seen], self.last[seen], self.believed.at(seen))
            cards = self.scheduler.agenda(today)[: int(min(room, deck.size))]
            recall = self._recall(cards, day)
            if seconds < inf and cards.size:
                spent = np.cumsum(self._expected_seconds(cards, recall))
                fitting = spent.searchsorted(seconds, side="right")
                seconds = seconds - spent[-1] if fitting == cards.size else 0
                cards = cards[:fitting]
                recall = recall[:fitting]
            if cards.size:
                self._answer(cards, np.full(cards.size, day), recall, self.rng.random(cards.size))
            if not limits.new_first:
                new = int(min(new, seconds / first_cost, room - cards.size))
            if new:
                self._introduce(new, day)

    def outcome(self) -> Outcome:
        world = self.world
        seen = np.arange(self.seen)
        # Each review ends a span, and the end of the run ends one more for every card.
        ends = (
            seen,
            0 * seen + world.days,
            self.last[seen],
            self.state.stability[seen],
            seen[:0],
            seen[:0],
        )
        card, day, last, stability, recall, grade = map(
            np.concatenate, zip(*self.log, ends, strict=True)
        )
        reviewed = card[: len(grade)]
        new = seen[world.deck.studied :]
        seconds = self.grade_seconds[grade] * self.pace[reviewed]
        first_cost = np.full(new.size, self.learner.new_card_cost)
        return Outcome(
            self.learner.model,
            world.days,
            world.deck.scale,
            world.deck.size,
            Spans(card, last, day, stability),
            Reviews(
                reviewed,
                day[: len(grade)],
                grade,
                seconds,
                self._expected_seconds(reviewed, recall),
            ),
            Reviews(
                new, self.first_day[new], self.first_grade[new], self.first_seconds[new], first_cost
            ),
        )

    def _introduce(self, count: int, day: Array | int) -> None:
        cards = slice(self.seen, self.seen + count)
        self.last[cards] = self.first_day[cards] = day
        self.due[cards] += day
        self.seen += count

    def _recall(self, cards: Array, day: Array | int) -> Array:
        return self.learner.model.recall(day - self.last[cards], self.state.stability[cards])

    def _expected_seconds(self, cards: Array, recall: Array) -> Array:
        return self.learner.expected_seconds(recall) * self.pace[cards]

    def _even_draws(self, cards: Array) -> Array:
        """Each draw is uniform, but similar cards get evenly spaced ones, which cuts the error."""
        difficulty, stability = self.state.at(cards)
        likeness = (
            5 * np.log(stability) + 100 * np.rint(1.5 * difficulty) + 1600 * self.pace_class[cards]
        )
        order = np.argsort(likeness.astype(np.int16), kind="stable")  # a radix sort
        draws = np.empty(cards.size)
        draws[order] = self.rng.random() + _GOLDEN_RATIO * np.arange(cards.size)
        return draws - np.floor(draws)

    def _answer(self, cards: Array, day: Array, recall: Array, draws: Array) -> None:
        before = self.state.at(cards)
        last = self.last[cards]
        # One draw settles both whether the card is recalled and, if so, its grade.
        luck = (draws + recall - 1) / (recall + 1e-12)
        grade = AGAIN + self.grade_edges.searchsorted(luck, side="right")
        self.log.append((cards, day, last, before.stability, recall, grade))
        believed = after = self.learner.after_review(before, recall, grade)
        self.state.put(cards, after)
        if belief := self.world.belief:
            held = self.believed.at(cards)
            believed = belief.after_review(
                held, belief.model.recall(day - last, held.stability), grade
            )
            self.believed.put(cards, believed)
        self._time_answers(cards)
        days = self.scheduler.answer(Answers(cards, day - last, grade, believed))
        self.last[cards] = day
        self.due[cards] = day + self._whole(days, after.stability)

    def _time_answers(self, cards: Array) -> None:
        if self.learner.spread.lasting:
            noise = self.learner.spread.noise * self.rng.standard_normal(cards.size)
            self.evidence.slowness[cards] += self.slowness[cards] + noise
            self.evidence.answers[cards] += 1

    def _whole(self, days: Array, stability: Array) -> Array:
        days = clamp(np.rint(days), 1.0, self.world.max_interval)
        if self.world.retire_at < inf:
            days[stability >= self.world.retire_at] = inf
        return days
