"""Replays histories into memory states, all cards at once."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from .arrays import Array, clamp
from .grades import GOOD
from .history import Histories
from .model import GRADES, MemoryModel, State
from .models.fsrs6 import Fsrs6

_DEFAULT_FACTOR = 2500
_USUAL_GROWTH = 2.5  # Good usually multiplies an interval by this much.
_GUESSED_REVIEWS = 8


class LastStates(NamedTuple):
    """Holds each card's state before and after its last answer, or NaN where there is none."""

    before: State
    after: State


def seed_states(model: MemoryModel, *, interval: Array, factor: Array, retention: float) -> State:
    """Guesses the state of cards whose earlier answers are missing, from one row of the log."""
    if not isinstance(model, Fsrs6):
        return _after_passes_up_to(model, interval)
    ease = np.where(factor == 0, _DEFAULT_FACTOR, factor) / 1000
    guessed, stability = model.state_from_sm2(interval=interval, ease=ease, retention=retention)
    # A row that Anki wrote under FSRS stores the difficulty in place of the ease.
    stored = clamp(9 * (ease - 0.1) + 1, 1, 10)
    return State(np.where(ease <= 1.1, stored, guessed), stability)


def _after_passes_up_to(model: MemoryModel, interval: Array) -> State:
    """Returns the state after a typical run of Good answers that leads up to `interval`."""
    state = model.first_state(np.full(len(interval), GOOD))
    for back in range(_GUESSED_REVIEWS, 0, -1):
        days = interval / _USUAL_GROWTH**back
        rows = np.flatnonzero(days >= 1)
        good = np.full(len(rows), GOOD)
        state.put(rows, model.next_state(state.at(rows), days=days[rows], grade=good))
    return state


def replay(histories: Histories, model: MemoryModel, seeds: State | None = None) -> LastStates:
    before, after = (model.first_state(GRADES).blank(len(histories.length)) for _ in range(2))
    rounds = list(_rounds(histories, model, seeds))
    counts = [len(cards) for cards, _rows, _state in rounds] + [0]
    for number, (cards, _rows, state) in enumerate(rounds):
        if counts[number + 1] < counts[number]:
            ending = slice(counts[number + 1], counts[number])
            after.put(cards[ending], state.at(ending))
            if number:
                before.put(cards[ending], rounds[number - 1][2].at(ending))
    return LastStates(before, after)


def trace(histories: Histories, model: MemoryModel, seeds: State | None = None) -> State:
    """Returns the state after every answer in the histories."""
    after = model.first_state(GRADES).blank(len(histories.card))
    for _, rows, state in _rounds(histories, model, seeds):
        after.put(rows, state)
    return after


def _rounds(
    histories: Histories, model: MemoryModel, seeds: State | None
) -> Iterator[tuple[Array, Array, State]]:
    """Yields (cards, rows, states) for all first answers, then all second answers, and so on."""
    # The longest histories come first, so that the cards with answers left are always a prefix.
    order = np.argsort(-histories.length, kind="stable")
    still_going = len(order) - np.cumsum(np.bincount(histories.length, minlength=1))
    cards = order[: still_going[0]]
    first = histories.start[cards]
    state = model.first_state(histories.grade[first].astype(np.intp))
    if seeds is not None:
        truncated = histories.truncated[cards]
        state.put(truncated, seeds.at(cards[truncated]))
    yield cards, first, state
    for position, count in enumerate(still_going[1:-1].tolist(), start=1):
        rows = first[:count] + position
        grade = histories.grade[rows].astype(np.intp)
        state = model.next_state(state.at(slice(count)), days=histories.days[rows], grade=grade)
        yield cards[:count], rows, state


def state_after(model: MemoryModel, before: State, *, days: Array, grade: Array) -> State:
    """Returns the state after an answer. Where `before` is NaN, the answer is the card's first."""
    state = model.first_state(grade)
    if (seen := (~np.isnan(before[0])).nonzero()[0]).size:
        state.put(seen, model.next_state(before.at(seen), days=days[seen], grade=grade[seen]))
    return state
