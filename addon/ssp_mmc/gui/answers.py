"""Gives every answer our interval, and every label that describes an answer the same interval.

We wrap the public methods of Anki's scheduler, and not the reviewer. Other add-ons may replace any
part of the reviewer, or answer cards without it, but they still call these methods.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import TYPE_CHECKING

from anki.cards import Card
from anki.collection import OpChanges
from anki.hooks import wrap
from anki.scheduler.v3 import Scheduler
from anki.scheduler_pb2 import CardAnswer, SchedulingStates
from aqt import mw

from ..anki_io.button_states import ButtonChoice
from ..anki_io.private import ankis_states, scheduling_states
from ..translation import _
from . import tasks
from .loading import current
from .messages import describe, tell_once

if TYPE_CHECKING:
    from ..operations.answer import AnswerButtons

# This holds the intervals of the card in the reviewer, by its id. They are computed only once, so
# that Anki saves the intervals that the buttons showed.
_shown: dict[int, ButtonChoice] = {}


def install() -> None:
    for method, wrapper in (
        ("describe_next_states", _around_labels),
        ("nextIvlStr", _around_one_label),
        ("answer_card", _around_answer),
    ):
        setattr(Scheduler, method, wrap(getattr(Scheduler, method), wrapper, "around"))


def forget_shown_card() -> None:
    _shown.clear()


def prepare_shown_card(card_id: int) -> None:
    """Computes the card's intervals in the background, while the user reads its question.

    Nothing waits for the result. If it is late or fails, `_compute` does the work and reports any
    problem.
    """
    forget_shown_card()
    if buttons := _buttons():
        tasks.compute(partial(buttons.prepare, card_id), failed=lambda _error: None)


def keep_ankis_intervals(card_id: int) -> None:
    """Lets the card in the reviewer keep Anki's intervals, now and after a sync."""
    with _falling_back():
        if states := scheduling_states(mw.reviewer):
            own = ankis_states(mw.col, card_id)
            for name in ("again", "hard", "good", "easy"):
                getattr(states, name).CopyFrom(getattr(own, name))
            _shown[card_id] = ButtonChoice(days={})


def update_reviewer() -> SchedulingStates | None:
    """Puts our intervals into the states of the reviewer's buttons, and returns those states."""
    card = mw.reviewer.card
    if card is None or not _is_scheduling():
        return None
    with _falling_back():
        if card.id not in _shown:
            _shown[card.id] = ButtonChoice()  # If anything fails, Anki's intervals stay.
            if states := scheduling_states(mw.reviewer):
                _shown[card.id] = _compute(card.id, states)
        if _shown[card.id] != ButtonChoice() and (states := scheduling_states(mw.reviewer)):
            _shown[card.id].apply(states)
            return states
    return None


def _around_labels(
    scheduler: Scheduler, next_states: SchedulingStates, _old: Callable[..., Sequence[str]]
) -> Sequence[str]:
    # A custom scheduling script may have changed the states since we last updated them.
    if mw.state == "review" and mw.reviewer.state == "answer":
        update_reviewer()
    return _old(scheduler, next_states)


def _around_one_label(
    scheduler: Scheduler, card: Card, ease: int, short: bool = False, *, _old: Callable[..., str]
) -> str:
    if _is_scheduling(scheduler):
        with _falling_back():
            states = ankis_states(mw.col, card.id)
            _choice_for(card.id).apply(states)
            return scheduler.describe_next_states(states)[ease - 1]
    return _old(scheduler, card, ease, short)


def _around_answer(
    scheduler: Scheduler, input: CardAnswer, _old: Callable[..., OpChanges]
) -> OpChanges:
    days = None
    if _is_scheduling(scheduler):
        with _falling_back():
            grade = input.rating + 1
            choice = _choice_for(input.card_id)
            days = choice.apply_to_answer(input.new_state, input.current_state, grade)

    changes = _old(scheduler, input)
    _shown.pop(input.card_id, None)
    if days and (buttons := _buttons()):
        buttons.count_answer(scheduler.today + days)
    return changes


def _is_scheduling(scheduler: Scheduler | None = None) -> bool:
    """Another add-on may have opened a collection of its own, which we leave alone."""
    return bool(current.session and mw.col and scheduler in (None, mw.col.sched))


def _choice_for(card_id: int) -> ButtonChoice:
    if card_id in _shown:
        return _shown[card_id]
    return _compute(card_id, ankis_states(mw.col, card_id))


def _compute(card_id: int, states: SchedulingStates) -> ButtonChoice:
    buttons = _buttons()
    return buttons.choose(card_id, states) if buttons else ButtonChoice()


def _buttons() -> "AnswerButtons | None":
    buttons = current.session.policies.buttons if current.session else None
    return buttons if buttons and buttons.policies else None


@contextmanager
def _falling_back() -> Iterator[None]:
    try:
        yield
    except Exception as error:
        message = _(
            "Anki's own intervals are in use, because the add-on has run into a problem. {reason}"
        )
        text = message.format(reason=describe(error))
        mw.taskman.run_on_main(lambda: tell_once(text, topic="reviewer"))
