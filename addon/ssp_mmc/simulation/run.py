"""Holds the cards of one simulation and answers them. `study.py` decides when each is answered."""

from dataclasses import replace
from math import inf
from typing import NamedTuple, Protocol

import numpy as np

from ..memory.arrays import Array, Numbers, Single, clamp
from ..memory.grades import AGAIN, GOOD
from ..memory.model import State
from ..progress import stop_if_cancelled
from ..schedulers.card_facts import CardFacts, LastAnswer, States, states_at
from ..schedulers.scheduler import Scheduler
from .long_steps import LongSteps
from .waiting import after_waiting
from .world import World

_GOLDEN_RATIO = (5**0.5 - 1) / 2


class Spans(NamedTuple):
    """A span is the time from one answer of a card to its next answer, or to the end of the run."""

    card: Array
    start: Array  # This is negative if the answer was given before the run began.
    end: Array
    state: State

    def at(self, rows: Array) -> "Spans":
        return Spans(self.card[rows], self.start[rows], self.end[rows], self.state.at(rows))


class Reviews(NamedTuple):
    """Each entry is a day on which a card was answered. Its time includes the same-day steps."""

    card: Array
    day: Array
    grade: Array
    recall: Array  # This is the chance that the card was recalled. It is 0 at first sight.
    seconds: Array
    expected_seconds: Array
    times: Array  # Each entry stands for this many answers. See `study.py`.


class Recorder(Protocol):
    """Receives the events of a run, in no particular order."""

    def add_reviews(self, spans: Spans, reviews: Reviews) -> None:
        """Receives a batch of reviews, and the span that each of them ends."""

    def add_ending(self, spans: Spans, firsts: Reviews) -> None:
        """Receives each card's last span and each new card's first day, when the run ends.

        The last span of a suspended leech has a length of zero.
        """


class Round(NamedTuple):
    card: Array
    start: Array
    end: Array
    recall: Array
    grade: Array
    failure_cost: Array  # A lapse would take this many seconds, with its steps.
    times: Array
    state: State


_ROWS_IN_MEMORY = 40_000


class Run:
    """Holds the state of one simulation.

    The arrays list the cards that are already in study, and then the new cards in the order in
    which they are introduced.

    Several copies of the world can run side by side, which is far quicker than running them one
    after the other. The copies start alike, and card n belongs to copy n % copies.
    """

    def __init__(
        self, world: World, scheduler: Scheduler, recorder: Recorder, copies: int = 1
    ) -> None:
        self.world = world
        self.scheduler = scheduler
        self.recorder = recorder
        self.copies = copies
        self.learner = learner = world.learner
        self.rng = np.random.default_rng(world.seed)
        self.given = given = world.cards.copies(copies)
        luck = (self.rng.random() + _GOLDEN_RATIO * np.arange(world.cards.new_cards)) % 1
        sight_index = np.cumsum(learner.first_shares[:-1]).searchsorted(luck).repeat(copies)

        def extended(studied: Numbers, new: Numbers) -> Array:
            parts = np.broadcast_to(studied, given.studied), np.broadcast_to(new, given.new_cards)
            return np.concatenate(parts, dtype=Single)

        self.learners = {
            model: learner.under(model) for model in (*scheduler.models, learner.model)
        }
        studied = replace(
            given.facts, states={model: given.state(model) for model in self.learners}
        )
        first_states = {
            model: model_learner.first_states.at(sight_index)
            for model, model_learner in self.learners.items()
        }
        unseen = CardFacts.of_new(given.new_cards, first_states)
        self.cards = CardFacts.joined([studied, unseen]).single()
        self.states = self.cards.states
        self.state = self.states[learner.model]
        self.evidence = self.cards.evidence
        mean, variance = learner.spread.belief(self.evidence)
        deviation = self.rng.standard_normal(world.cards.size).repeat(copies)
        self.slowness = (mean + np.sqrt(variance) * deviation).astype(Single)
        self.slowness[given.studied :] += np.log(learner.spread.new_card_factor)
        self.time_factor = learner.spread.time_factor(self.slowness)
        self.grade_edges = np.cumsum([0, *learner.pass_shares[:-1]])
        self.lapses = extended(given.lapses, 0)

        _shares, seconds, grades, *_rest = zip(*learner.first_sights, strict=True)
        self.first_seconds = extended(0, np.take(seconds, sight_index)) * self.time_factor
        self.first_grade = extended(0, np.take(grades, sight_index)).astype(int)
        # A new card is set up in advance, as it will be at the end of its first day.
        first_answer = self.cards.answer._replace(
            grade=np.where(self.first_grade > 0, self.first_grade, GOOD)
        )
        start = replace(self.cards, answer=first_answer)
        intervals = scheduler.start(start)
        scheduler.remember(self.cards, start, intervals)
        self.last = extended(-given.elapsed, 0)
        wanted = self.last + self._whole_days(intervals, self.state)
        self._long_steps = None
        if learner.long_steps:
            self._long_steps = LongSteps(learner.long_steps.options, given.size)
            new = np.arange(given.studied, given.size)
            wanted[new] = self._long_steps.introduce(new, self.first_grade[new], wanted[new])
        self._first_interval = wanted
        self.due = extended(self._first_due_days(wanted[: given.studied]), inf)
        self._time_answers(np.arange(given.studied, given.size))
        self.is_leech = np.zeros(given.size, bool)
        self._is_seen = np.arange(given.size) < given.studied
        self._rounds: list[Round] = []
        self._unreported = 0
        self._first_day = np.zeros(given.size, Single)

    def introduce(self, cards: Array, day: Array | int) -> None:
        self.last[cards] = self._first_day[cards] = day
        self.due[cards] = day + self._first_interval[cards]
        self._is_seen[cards] = True

    def finish(self) -> None:
        """Reports to the recorder whatever it has not been told yet."""
        self._report_reviews()
        seen = np.flatnonzero(self._is_seen)
        new = seen[self.given.studied :]
        end = np.where(self.is_leech[seen], self.last[seen], self.world.days)
        self.recorder.add_ending(
            Spans(seen, self.last[seen], end, self.state.at(seen)),
            Reviews(
                card=new,
                day=self._first_day[new],
                grade=self.first_grade[new],
                recall=np.zeros(new.size),
                seconds=self.first_seconds[new],
                expected_seconds=np.full(new.size, self.learner.new_card_cost),
                times=np.ones(new.size),
            ),
        )

    def recall(self, cards: Array, day: Array | int) -> Array:
        return self.learner.model.recall(self.state.at(cards), day - self.last[cards])

    def expected_seconds(self, cards: Array, recall: Array) -> Array:
        return self.learner.expected_seconds(recall) * self.time_factor[cards]

    def _first_due_days(self, wanted: Array) -> Array:
        """Returns the due days of the cards in study, given the days that the scheduler wants."""
        if not self.world.starts_from_due_dates:
            return np.maximum(wanted, 0)
        if self.scheduler.is_ankis:
            return self.given.due
        seconds = self.learner.success_cost * self.time_factor[: len(wanted)]
        return after_waiting(wanted, self.given, seconds=seconds, copies=self.copies)

    def _even_draws(self, cards: Array) -> Array:
        """Returns a uniform random number for each card.

        Similar cards get evenly spaced numbers, which reduces the sampling error.
        """
        model, state = next(iter(self.states.items()))
        similarity_key = model.similarity_key(state.at(cards)) + 1600 * np.rint(
            1.5 * self.slowness[cards]
        )
        # On 16-bit integers, numpy's stable sort is a fast radix sort.
        order = np.argsort(similarity_key.astype(np.int16), kind="stable")
        if self.copies > 1:
            order = order[np.argsort((cards[order] % self.copies).astype(np.uint8), kind="stable")]
        draws = np.empty(cards.size)
        draws[order] = self.rng.random() + _GOLDEN_RATIO * np.arange(cards.size)
        return draws - np.floor(draws)

    def answer(self, cards: Array, *, day: Array, recall: Array) -> Round:
        stop_if_cancelled()
        draws = self._even_draws(cards)
        before = states_at(self.states, cards)
        last = self.last[cards]
        waited = day - last
        # One draw settles both whether the card is recalled and, if so, its grade.
        luck = (draws + recall - 1) / (recall + 1e-12)
        grade = AGAIN + self.grade_edges.searchsorted(luck, side="right")
        steps = self._long_steps
        learning = np.flatnonzero(steps.is_learning(cards)) if steps else cards[:0]
        failure_cost = np.full(cards.size, self.learner.failure_cost, Single)
        after = {}
        for model, model_learner in self.learners.items():
            expected = (
                recall if model_learner is self.learner else model.recall(before[model], waited)
            )
            after[model] = model_learner.after_review(
                before[model], days=waited, recall=expected, grade=grade
            )
            if learning.size:
                while_learning = model_learner.while_learning
                failure_cost[learning] = while_learning.failure_cost
                state = while_learning.after_review(
                    before[model].at(learning),
                    days=waited[learning],
                    recall=expected[learning],
                    grade=grade[learning],
                )
                after[model].put(learning, state)

        def states_if_good(rows: Array) -> States:
            good = np.full(len(rows), GOOD)
            return {
                model: model.next_state(before[model].at(rows), days=waited[rows], grade=good)
                for model in self.scheduler.models
            }

        button = np.where(grade == AGAIN, GOOD, grade)
        answer = LastAnswer(grade, waited, button, states_if_good)
        answered = self.cards.record_answers(cards, answer, after)
        is_lapse = grade == AGAIN
        if steps:
            # For SM-2 and for counting lapses, a step is no review, however long it was.
            is_review = ~steps.is_in_steps(cards)
            answered = replace(answered, answer=answer._replace(days=waited * is_review))
            is_lapse &= is_review
        days = self.scheduler.intervals(answered)
        self.scheduler.remember(self.cards, answered, days)
        self._time_answers(cards)
        self.last[cards] = day
        days = self._whole_days(days, after[self.learner.model])
        self.due[cards] = day + (steps.answer(cards, grade, days) if steps else days)
        if self.world.suspend_at < inf:
            self._suspend_leeches(cards[is_lapse])
        state = before[self.learner.model]
        done = Round(cards, last, day, recall, grade, failure_cost, np.ones(cards.size), state)
        self.record(done)
        return done

    def record(self, done: Round) -> None:
        self._rounds.append(done)
        self._unreported += done.card.size
        if self._unreported > _ROWS_IN_MEMORY:
            self._report_reviews()

    def _suspend_leeches(self, lapsed: Array) -> None:
        self.lapses[lapsed] += 1
        beyond = self.lapses[lapsed] - self.world.suspend_at
        # Anki suspends a card at the leech threshold, and again at every half threshold after it.
        leeches = lapsed[(beyond >= 0) & (beyond % np.ceil(self.world.suspend_at / 2) == 0)]
        self.is_leech[leeches] = True
        self.due[leeches] = inf

    def _report_reviews(self) -> None:
        if not self._rounds:
            return
        *columns, states = zip(*self._rounds, strict=True)
        card, start, end, recall, grade, failure_cost, times = map(np.concatenate, columns)
        seconds = np.where(
            grade == AGAIN, failure_cost, np.take(self.learner.review_seconds, grade - 1)
        )
        expected = failure_cost + recall * (self.learner.success_cost - failure_cost)
        self._rounds.clear()
        self._unreported = 0
        self.recorder.add_reviews(
            Spans(card, start, end, State.joined(states)),
            Reviews(
                card=card,
                day=end,
                grade=grade,
                recall=recall,
                seconds=seconds * self.time_factor[card],
                expected_seconds=expected * self.time_factor[card],
                times=times,
            ),
        )

    def _time_answers(self, cards: Array) -> None:
        if self.learner.spread.lasting:
            noise = self.learner.spread.noise * self.rng.standard_normal(cards.size, Single)
            self.evidence.slowness[cards] += self.slowness[cards] + noise
            self.evidence.answers[cards] += 1

    def _whole_days(self, days: Array, state: State) -> Array:
        days = clamp(np.rint(days), 1.0, self.world.max_interval)
        if self.world.retire_at < inf:
            days[self.learner.model.stability(state) >= self.world.retire_at] = inf
        return days
