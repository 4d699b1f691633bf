"""Puts our intervals on the answer buttons."""

import json
from typing import TYPE_CHECKING, Literal

from anki.cards import Card
from aqt import gui_hooks, mw
from aqt.reviewer import Reviewer

from ..anki_io.button_states import set_days, step_days
from ..anki_io.private import before_answer_buttons, scheduling_states
from ..errors import UserError
from ..translation import _
from .addon import shows_state_line
from .loading import current, with_session
from .messages import describe, tell_once

if TYPE_CHECKING:
    from ..cards.intervals import CardDetails

_LINE = """{
  const line = document.getElementById("ssp-mmc-state") ?? document.createElement("div");
  line.id = "ssp-mmc-state";
  line.style.cssText = "font: 13px system-ui; opacity: .7; text-align: center; margin: 2em";
  line.textContent = %s;
  document.body.append(line);
}"""

# Anki's `reviewer_will_answer_card` hook passes whether to go on with the answer, and the grade.
_Choice = tuple[bool, Literal[1, 2, 3, 4]]
# This maps the current card's id to our interval in days for each grade, or to None if we have no
# intervals for it.
_button_days: dict[int, dict[int, int] | None] = {}
_install_errors: list[UserError] = []
_has_line = False


def install() -> None:
    try:
        before_answer_buttons(Reviewer, _set_intervals)
    except UserError as error:
        _install_errors.append(error)
    gui_hooks.reviewer_will_answer_card.append(_before_answer)


def on_question(_card: Card) -> None:
    global _has_line
    _button_days.clear()
    if _has_line:
        _has_line = False
        mw.reviewer.web.eval('document.getElementById("ssp-mmc-state")?.remove()')


def on_answer_shown(card: Card) -> None:
    """Shows the card's memory state under the answer, if the user has asked for that.

    The state is not shown with the question, where it would be a hint.
    """

    def show(details: dict[int, "CardDetails"]) -> None:
        from ..report.card_view import card_line

        global _has_line
        if card.id in details and mw.reviewer.card is card and mw.reviewer.state == "answer":
            _has_line = True
            mw.reviewer.web.eval(_LINE % json.dumps(card_line(details[card.id])))

    if shows_state_line():
        with_session(lambda session: session.look_up([card.id], show))


def on_answered(_reviewer: Reviewer, card: Card, _grade: int) -> None:
    if current.session and current.session.policies.buttons:
        current.session.policies.buttons.count_answer(card.due)


def _before_answer(choice: _Choice, reviewer: Reviewer, _card: Card) -> _Choice:
    # A quick key press can come before the buttons are drawn.
    _set_intervals(reviewer)
    return choice


def _set_intervals(reviewer: Reviewer) -> None:
    """Puts our intervals into the scheduling states that the answer buttons lead to.

    The intervals are computed only on the first call for a card, so that Anki saves the same
    intervals that the buttons showed.
    """
    if reviewer.card is None:
        return
    card_id = reviewer.card.id
    buttons = current.session.policies.buttons if current.session else None
    try:
        if card_id not in _button_days:
            _button_days[card_id] = None
            if buttons and buttons.policies and (states := scheduling_states(reviewer)):
                if _install_errors:
                    raise _install_errors[0]
                _button_days[card_id] = buttons.intervals(card_id, step_days(states))
        if _button_days[card_id] is not None and (states := scheduling_states(reviewer)):
            set_days(states, _button_days[card_id])
    except Exception as error:
        message = _("Anki's own intervals are in use, because ours failed. {reason}")
        tell_once(message.format(reason=describe(error)), topic="reviewer")
