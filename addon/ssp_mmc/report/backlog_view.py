"""Says how far behind some cards are, and what a catch-up session holds."""

from collections.abc import Iterator
from datetime import date, timedelta

from ..operations.catch_up import EXTRA_MINUTES, Backlog, CatchUpPreview
from ..operations.decks_behind import DeckBehind
from ..sessions.backlog_forecast import SMALL_BACKLOG, BacklogForecast
from ..translation import _
from . import wording
from .deck_screen_view import Action, Button, DeckLine
from .page import Section


def backlog_line(deck: DeckBehind, today: date, *, study: Action) -> DeckLine:
    backlog = deck.backlog
    title = _("{deck}: {cards} to catch up on")
    sentences = list(_outlook(backlog, today))
    label = wording.study_button(backlog.minutes_left)
    if not backlog.minutes_left:
        sentences.insert(0, _("You have done today's share."))
        label = _("Study {minutes} min more").format(minutes=EXTRA_MINUTES)
    return DeckLine(
        title.format(deck=deck.name, cards=wording.cards(backlog.due)),
        sentences,
        [Button(label, study)],
    )


def catch_up_section(preview: CatchUpPreview, today: date) -> Section:
    backlog, session = preview
    if not session.size:
        return Section(_("Nothing more would help today."))
    title = _("Today's session: {cards}, about {minutes:.0f} min").format(
        cards=wording.cards(session.size), minutes=max(session.cards.minutes, 1)
    )
    if not backlog.due:
        reason = _(
            "Nothing is due. The session takes the cards that gain most from an early review."
        )
        return Section(title, [reason])
    reason = _("Due now: {cards}. The session takes those that are worth most for the time.")
    paragraphs = [reason.format(cards=wording.cards(backlog.due))]
    if backlog.due <= SMALL_BACKLOG:
        return Section(title, paragraphs)
    note = _("The dates are simulated, for a session on each day that you usually study.")
    return Section(title, [*paragraphs, *_outlook(backlog, today)], notes=[note])


def _outlook(backlog: Backlog, today: date) -> Iterator[str]:
    yield from _clearing(backlog.forecast, today)
    if backlog.blocking_limit is not None:
        message = _(
            "Anki shows no new cards here until fewer cards are due than its limit of {limit:,} "
            "reviews a day."
        )
        yield message.format(limit=backlog.blocking_limit)


def _clearing(forecast: BacklogForecast, today: date) -> Iterator[str]:
    usual = forecast.usual_minutes
    if forecast.days == 0:
        yield _("Your usual {minutes:.0f} minutes will clear them today.").format(minutes=usual)
        return
    if forecast.days is not None:
        message = _(
            "More fall due each day, so your usual {minutes:.0f} minutes on a study day "
            "will clear them by {date}."
        )
        yield message.format(minutes=usual, date=today + timedelta(forecast.days))
        return
    message = _(
        "Your usual {minutes:.0f} minutes a day will not clear them, so the session takes the "
        "most useful ones."
    )
    yield message.format(minutes=usual)
    if more := forecast.with_more_minutes:
        message = _("{minutes:.0f} minutes a day would clear them by {date}.")
        yield message.format(minutes=more.minutes, date=today + timedelta(more.days))
    if (days := forecast.days_without_new_cards) is not None:
        message = _("A pause in new cards would clear them by {date}.")
        yield message.format(date=today + timedelta(days))
    elif not more:
        yield _("To clear them, suspend the cards that you no longer need.")
