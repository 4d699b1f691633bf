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

_Choice = tuple[bool, Literal[1, 2, 3, 4]]  # whether to go on, and the grade
_shown: dict[int, dict[int, int] | None] = {}  # the days on the buttons of the card that is showing
_missing: list[UserError] = []
_has_line = False


def install() -> None:
    try:
        before_answer_buttons(Reviewer, _set_intervals)
    except UserError as error:
        _missing.append(error)
    gui_hooks.reviewer_will_answer_card.append(_before_answer)


def on_question(_card: Card) -> None:
    global _has_line
    _shown.clear()
    if _has_line:
        _has_line = False
        mw.reviewer.web.eval('document.getElementById("ssp-mmc-state")?.remove()')


def on_answer_shown(card: Card) -> None:
    """The state would be a hint on the question's side."""

    def show(views: dict[int, "CardDetails"]) -> None:
        from ..report.card_view import card_line

        global _has_line
        if card.id in views and mw.reviewer.card is card and mw.reviewer.state == "answer":
            _has_line = True
            mw.reviewer.web.eval(_LINE % json.dumps(card_line(views[card.id])))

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
    """The first call decides, so that what is saved is what the labels showed."""
    if reviewer.card is None:
        return
    card_id = reviewer.card.id
    buttons = current.session.policies.buttons if current.session else None
    try:
        if card_id not in _shown:
            _shown[card_id] = None
            if buttons and buttons.policies and (states := scheduling_states(reviewer)):
                if _missing:
                    raise _missing[0]
                _shown[card_id] = buttons.intervals(card_id, step_days(states))
        if _shown[card_id] is not None and (states := scheduling_states(reviewer)):
            set_days(states, _shown[card_id])
    except Exception as error:
        message = _("Anki's own intervals are in use, because ours failed. {reason}")
        tell_once(message.format(reason=describe(error)), topic="reviewer")
