"""Keeps an exam's search working when a deck that it names is renamed."""

import re

from anki.collection import Collection, SearchNode
from anki.decks import DeckId

from ..settings import Exam
from ..translation import _

_LONGEST_TITLE = 60
_RESERVED_NAMES = ("current", "filtered")
# This matches one term of a search, quoted or bare, without a leading minus sign.
_TERM = r'"(?:\\.|[^"\\])*"|(?:\\.|[^\s()"\\-])(?:\\.|[^\s()"\\])*'


def decks_named_in(col: Collection, search: str) -> tuple[tuple[str, int], ...]:
    """Returns each term of the search that names one deck, paired with that deck's id."""
    decks = {deck_search(col, deck.name).lower(): deck.id for deck in col.decks.all_names_and_ids()}
    terms = re.findall(_TERM, col.build_search_string(search))
    named = (term for term in terms if term.removeprefix("deck:") not in _RESERVED_NAMES)
    return tuple((term, decks[term.lower()]) for term in named if term.lower() in decks)


def present_search(col: Collection, exam: Exam) -> str:
    """Returns the exam's search, with each deck under the name that it has now."""
    if not exam.decks:
        return exam.search
    names = {term: col.decks.name_if_exists(DeckId(deck)) for term, deck in exam.decks}

    def renamed(term: re.Match[str]) -> str:
        name = names.get(term[0])
        return deck_search(col, name) if name else term[0]

    return re.sub(_TERM, renamed, col.build_search_string(exam.search))


def exam_deck_name(col: Collection, exam: Exam) -> str | None:
    """Returns the name of the exam's deck if the search is just that deck, and otherwise None."""
    search = present_search(col, exam)
    names = (col.decks.name_if_exists(DeckId(deck)) for _term, deck in exam.decks)
    return next((name for name in names if name and deck_search(col, name) == search), None)


def exam_title(col: Collection, exam: Exam) -> str:
    """Returns the name of the exam's deck, or else the exam's search."""
    title = exam_deck_name(col, exam) or present_search(col, exam)
    return title[:_LONGEST_TITLE] or _("The whole collection")


def deck_search(col: Collection, name: str) -> str:
    """Returns a search that finds the cards of this deck and its subdecks."""
    # Anki gives the reserved names a special meaning, but only in lower case.
    name = name.capitalize() if name in _RESERVED_NAMES else name
    return col.build_search_string(SearchNode(deck=name))
