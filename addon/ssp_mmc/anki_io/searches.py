"""Searches that follow a deck when it is renamed."""

import re

from anki.collection import Collection, SearchNode
from anki.decks import DeckId

from ..calibration.settings import Exam
from ..translation import _

_LONGEST_TITLE = 60
_TERM = r'"(?:\\.|[^"\\])*"|(?:\\.|[^\s()"\\-])(?:\\.|[^\s()"\\])*'


def decks_named_in(col: Collection, search: str) -> tuple[tuple[str, int], ...]:
    """Each term that names one deck, with that deck's id."""
    decks = {_deck_term(col, deck.name).lower(): deck.id for deck in col.decks.all_names_and_ids()}
    terms = re.findall(_TERM, col.build_search_string(search))
    return tuple((term, decks[term.lower()]) for term in terms if term.lower() in decks)


def present_search(col: Collection, exam: Exam) -> str:
    if not exam.decks:
        return exam.search
    names = {term: col.decks.name_if_exists(DeckId(deck)) for term, deck in exam.decks}

    def renamed(term: re.Match[str]) -> str:
        name = names.get(term[0])
        return _deck_term(col, name) if name else term[0]

    return re.sub(_TERM, renamed, col.build_search_string(exam.search))


def exam_title(col: Collection, exam: Exam) -> str:
    """Its deck's name, or else its search."""
    search = present_search(col, exam)
    names = (col.decks.name_if_exists(DeckId(deck)) for _term, deck in exam.decks)
    title = next((name for name in names if name and _deck_term(col, name) == search), search)
    return title[:_LONGEST_TITLE] or _("The whole collection")


def _deck_term(col: Collection, name: str) -> str:
    return col.build_search_string(SearchNode(deck=name))
