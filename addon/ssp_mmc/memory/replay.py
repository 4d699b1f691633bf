"""Replays histories into memory states, all cards at once."""

from collections.abc import Iterator

import numpy as np

from .arrays import Array, clamp
from .history import Histories
from .model import GRADES, MemoryModel, State
from .models.fsrs6 import Fsrs6

_DEFAULT_FACTOR = 2500


def seed_states(model: Fsrs6, *, interval: Array, factor: Array, retention: float) -> State:
    """What a row says about a card whose earlier answers are missing."""
    ease = np.where(factor == 0, _DEFAULT_FACTOR, factor) / 1000
    guessed, stability = model.state_from_sm2(interval=interval, ease=ease, retention=retention)
    # A row written under FSRS holds the difficulty in place of an ease.
    stored = clamp(9 * (ease - 0.1) + 1, 1, 10)
    return State(np.where(ease <= 1.1, stored, guessed), stability)


def replay(histories: Histories, model: MemoryModel, seeds: State | None = None) -> State:
    """Each card's state after its last answer; NaN where it has none."""
    final = model.first_state(GRADES).blank(len(histories.length))
    for cards, _, state in _rounds(histories, model, seeds):
        final.put(cards, state)
    return final


def trace(histories: Histories, model: MemoryModel, seeds: State | None = None) -> State:
    """The state after every answer."""
    after = model.first_state(GRADES).blank(len(histories.card))
    for _, rows, state in _rounds(histories, model, seeds):
        after.put(rows, state)
    return after


def _rounds(
    histories: Histories, model: MemoryModel, seeds: State | None
) -> Iterator[tuple[Array, Array, State]]:
    """Yields every card's first answer, then every second answer, and so on."""
    # Longest first, so that the cards that are still going are always a prefix.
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
