"""Defines `CardFacts`, which holds everything that a scheduler may know about some cards.

The reviewer, a reschedule, the simulator and `load_policy` all describe cards with this one value.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from typing import NamedTuple

import numpy as np

from ..memory.answer_times import Evidence
from ..memory.arrays import Array, Rows, Single
from ..memory.grades import AGAIN, GOOD
from ..memory.model import MAX_INTERVAL, MemoryModel, State

States = Mapping[MemoryModel, State]


def states_at(states: States, rows: Rows) -> States:
    return {model: state.at(rows) for model, state in states.items()}


class LastAnswer(NamedTuple):
    """Describes the answer that each card has just been given."""

    grade: Array
    days: Array  # This is the time since the previous answer. It is under 1 on the same day.
    # This button gave the card its interval. It differs from `grade` only in the simulator, where
    # one answer stands for a whole day, and the steps after a lapse end with Good.
    button: Array
    # This function returns the states that the given rows would have had after Good. If it is None,
    # the cards' actual states are used.
    states_if_good: Callable[[Array], States] | None = None
    # This is the interval that Anki itself gave each card, or NaN where it gave none.
    ankis_interval: Array | None = None

    @staticmethod
    def good(count: int) -> "LastAnswer":
        """Returns Good answers, for use where the last answer is unknown or does not matter."""
        good = np.full(count, GOOD)
        return LastAnswer(grade=good, days=np.zeros(count), button=good)

    def at(self, rows: Array | slice) -> "LastAnswer":
        if_good = self.states_if_good
        count = len(self.grade)
        return LastAnswer(
            grade=self.grade[rows],
            days=self.days[rows],
            button=self.button[rows],
            states_if_good=if_good and (lambda some: if_good(np.arange(count)[rows][some])),
            ankis_interval=None if self.ankis_interval is None else self.ankis_interval[rows],
        )


@dataclass(frozen=True, eq=False, kw_only=True)
class CardFacts:
    """Each array has one entry for each card."""

    states: States  # These are the states after the last answer, under each model that is needed.
    answer: LastAnswer
    number: Array  # This is the card's index in a simulation.
    priority: Array
    longest_recalled: Array  # This is the longest gap, in days, after which the card was recalled.
    # These two arrays are the `Evidence` of how slow the card is. They leave out the last answer,
    # because its time is not yet known when the answer buttons are drawn.
    slowness: Array
    timed_answers: Array
    # These two arrays are SM-2's state before the last answer. As in Anki, the ease is 0 until the
    # first review.
    sm2_interval: Array
    sm2_ease: Array

    @staticmethod
    def of_new(count: int, states: States) -> "CardFacts":
        """Returns the facts of cards that have no history."""
        return CardFacts(
            states=states,
            answer=LastAnswer.good(count),
            number=np.arange(count),
            priority=np.ones(count),
            longest_recalled=np.zeros(count),
            slowness=np.zeros(count),
            timed_answers=np.zeros(count),
            sm2_interval=np.zeros(count),
            sm2_ease=np.zeros(count),
        )

    @staticmethod
    def usual(count: int, states: States) -> "CardFacts":
        """Returns cards of the usual speed, just answered Good, whose history sets no limit."""
        new = CardFacts.of_new(count, states)
        return replace(new, longest_recalled=np.full(count, MAX_INTERVAL))

    @staticmethod
    def joined(parts: Sequence["CardFacts"]) -> "CardFacts":
        """Concatenates parts that have states under the same models. Last answers are dropped."""
        count = sum(map(len, parts))
        states = {
            model: State.joined(part.states[model] for part in parts) for model in parts[0].states
        }
        columns = {
            name: np.concatenate([getattr(part, name) for part in parts], dtype=float)
            for name in _COLUMNS
        }
        columns["number"] = np.arange(count)
        return CardFacts(states=states, answer=LastAnswer.good(count), **columns)

    def single(self) -> "CardFacts":
        """Returns a copy in single precision."""
        states = {model: state.single() for model, state in self.states.items()}
        columns = {name: getattr(self, name).astype(Single) for name in _COLUMNS}
        columns["number"] = self.number
        return CardFacts(states=states, answer=self.answer, **columns)

    def __len__(self) -> int:
        return len(self.number)

    @property
    def evidence(self) -> Evidence:
        return Evidence(self.slowness, self.timed_answers)

    def with_evidence(self, evidence: Evidence) -> "CardFacts":
        return replace(self, slowness=evidence.slowness, timed_answers=evidence.answers)

    def at(self, rows: Array | slice) -> "CardFacts":
        return self._at(rows, states_at(self.states, rows), self.answer.at(rows))

    def as_if_good(self, rows: Array) -> "CardFacts":
        """Returns the given rows as they would be if their last answer had been Good."""
        if_good = self.answer.states_if_good
        states = if_good(rows) if if_good else states_at(self.states, rows)
        return self._at(rows, states, LastAnswer.good(len(rows)))

    def record_answers(self, rows: Array, answer: LastAnswer, states: States) -> "CardFacts":
        """Updates the given rows in place, and returns them with `answer` as their last answer."""
        for model, state in states.items():
            self.states[model].put(rows, state)
        recalled = np.floor(answer.days) * (answer.grade > AGAIN)
        self.longest_recalled[rows] = np.maximum(self.longest_recalled[rows], recalled)
        return self._at(rows, states, answer)

    def _at(self, rows: Array | slice, states: States, answer: LastAnswer) -> "CardFacts":
        columns = {name: getattr(self, name)[rows] for name in _COLUMNS}
        return CardFacts(states=states, answer=answer, **columns)


_COLUMNS = [field.name for field in fields(CardFacts) if field.name not in ("states", "answer")]
