"""Checks the labels on the reviewer's buttons, and adds the line with the card's state."""

import json
import re
from collections.abc import Iterable
from typing import TYPE_CHECKING, cast

from anki.cards import Card
from anki.lang import without_unicode_isolation
from anki.scheduler.v3 import Scheduler
from aqt import mw

from ..anki_io.private import ankis_states
from ..translation import _
from . import answers
from .addon import shows_state_line
from .loading import with_session
from .messages import tell_once

if TYPE_CHECKING:
    from ..cards.intervals import CardDetails

_LINE = """{
  const line = document.getElementById("ssp-mmc-state") ?? document.createElement("div");
  line.id = "ssp-mmc-state";
  line.style.cssText = "font: 13px system-ui; opacity: .7; text-align: center; margin: 2em";
  line.textContent = %s;
  document.body.append(line);
}"""

_has_line = False


def before_card_shows(html: str, _card: Card, kind: str) -> str:
    """Sets our intervals before any add-on can draw the buttons, whichever was loaded first."""
    if kind == "reviewAnswer":
        answers.update_reviewer()
    return html


def on_question(card: Card) -> None:
    global _has_line
    answers.prepare_shown_card(card.id)
    if _has_line:
        _has_line = False
        mw.reviewer.web.eval('document.getElementById("ssp-mmc-state")?.remove()')


def show_state_line(card: Card) -> None:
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


def check_labels(card: Card) -> None:
    """Keeps Anki's intervals if another add-on has drawn those on the buttons in place of ours."""
    if not (states := answers.update_reviewer()):
        return
    scheduler = cast(Scheduler, mw.col.sched)
    ours = set(scheduler.describe_next_states(states))
    ankis = set(scheduler.describe_next_states(ankis_states(mw.col, card.id)))

    def compare(drawn: str | None) -> None:
        is_current = mw.reviewer.card is card and mw.reviewer.state == "answer"
        if (
            is_current
            and drawn
            and _has_any(drawn, ankis - ours)
            and not _has_any(drawn, ours - ankis)
        ):
            answers.keep_ankis_intervals(card.id)
            message = _(
                "Another add-on writes Anki's own intervals on the answer buttons, so your cards "
                "get those. To use SSP-MMC's intervals, switch that add-on off."
            )
            tell_once(message)

    if ours != ankis:
        mw.reviewer.bottom.web.evalWithCallback("document.body.innerText", compare)


def _has_any(text: str, labels: Iterable[str]) -> bool:
    plain = without_unicode_isolation(text)
    patterns = (re.escape(without_unicode_isolation(label)) for label in labels)
    return any(re.search(rf"(?<![\d.,]){pattern}(?![a-z])", plain) for pattern in patterns)
