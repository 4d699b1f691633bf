"""Builds the lines under Anki's list of decks."""

from collections.abc import Callable, Sequence
from html import escape
from typing import NamedTuple

Action = Callable[[], None]

_STYLE = """
.ssp-mmc-lines { margin: 1.2em auto 0; padding: 0.4em 1em !important; max-width: 48em; }
.ssp-mmc-lines td { padding: 6px 8px; text-align: start; white-space: normal; }
.ssp-mmc-lines td:first-child { overflow-wrap: anywhere; }
.ssp-mmc-lines td + td { text-align: end; }
.ssp-mmc-lines button { white-space: nowrap; margin: 2px; }
.ssp-mmc-lines small { display: block; margin-top: 2px; }
"""


class Button(NamedTuple):
    label: str
    action: Action


class DeckLine(NamedTuple):
    title: str
    sentences: Sequence[str]
    buttons: Sequence[Button]


def deck_screen_html(lines: Sequence[DeckLine], command: str) -> str:
    """Returns the lines as a table. Each button sends `command`, followed by "line:button"."""
    rows = "".join(_row(line, f"{command}{place}:") for place, line in enumerate(lines))
    return f'<style>{_STYLE}</style><table class="ssp-mmc-lines">{rows}</table>' if rows else ""


def _row(line: DeckLine, command: str) -> str:
    buttons = "".join(
        f"<button onclick=\"pycmd('{command}{place}')\">{escape(button.label)}</button>"
        for place, button in enumerate(line.buttons)
    )
    words = f"<b>{escape(line.title)}</b><small>{escape(' '.join(line.sentences))}</small>"
    return f"<tr><td>{words}</td><td>{buttons}</td></tr>"
