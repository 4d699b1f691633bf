"""Shows an exam's forecast, and builds the exam's line on the deck screen."""

from math import ceil

import numpy as np

from ..operations.ended_exams import ExamSummary
from ..sessions.exam_forecast import GOOD_RECALL, ExamForecast, ExamStatus
from ..settings import Exam
from ..translation import _, ngettext
from . import wording
from .charts import BLUE, ORANGE, axis, bars, dots, figure, line
from .deck_screen_view import Action, Button, DeckLine
from .page import Section, Tile

# With fewer minutes left than this, the button says "Done for today".
_MINUTES_WORTH_STARTING = 0.5


def exam_section(exam: Exam, forecast: ExamForecast) -> Section:
    tiles = [
        Tile(
            _("Recall on the day"),
            f"{forecast.recall:.1%}",
            _("{range} under the three memory models.").format(
                range=wording.share_range(forecast.recall_by_model)
            ),
        ),
        Tile(
            _("Without the plan"),
            f"{forecast.recall_without_plan:.1%}",
            _("From ordinary reviews, within Anki's limits."),
        ),
        Tile(
            _("Minutes a day"),
            wording.number(forecast.minutes.mean()),
            _("On average. The longest day takes {minutes}.").format(
                minutes=wording.number(forecast.minutes.max())
            ),
        ),
    ]
    by_minutes = figure(
        _("What more time would bring"),
        [
            line(_("Recall on the day"), *forecast.recall_by_minutes, BLUE, showlegend=False),
            dots(
                _("Your choice"),
                [exam.minutes_per_day],
                [forecast.recall],
                ORANGE,
                11,
                showlegend=False,
            ),
        ],
        x=axis(_("Minutes a day"), zero=True),
        y=axis(_("Recall on the day"), percent=True),
        meaning=_("With {minutes:.0f} minutes a day, recall would be {recall:.1%}.").format(
            minutes=forecast.recall_by_minutes[0][-1], recall=forecast.recall_by_minutes[1][-1]
        ),
    )
    by_day = figure(
        _("Minutes until the exam"),
        [bars(_("Minutes"), np.arange(len(forecast.minutes)), forecast.minutes, BLUE)],
        x=axis(_("Days from now")),
        y=axis(_("Minutes"), zero=True),
        meaning=_(
            "In all, about {hours} hours. A day is short when nothing more would help."
        ).format(hours=wording.number(forecast.minutes.sum() / 60)),
    )
    title = _("Exam on {date}: {when}").format(date=exam.date, when=_countdown(forecast.days))
    return Section(title, exam_advice(forecast), tiles, charts=[by_minutes, by_day])


def exam_advice(forecast: ExamForecast) -> list[str]:
    advice = []
    if forecast.unseen:
        message = _("The material does not fit: {cards} would never be seen.")
        advice.append(message.format(cards=wording.cards(forecast.unseen)))
    if forecast.minutes_needed:
        message = _(
            "The time is too short: about {minutes:.0f} minutes a day would bring recall to 90%."
        )
        advice.append(message.format(minutes=forecast.minutes_needed))
    elif forecast.recall < GOOD_RECALL:
        advice.append(_("No amount of time brings these cards to 90% by then. Choose fewer cards."))
    return advice


def exam_line(status: ExamStatus, *, study: Action, mend: Action) -> DeckLine:
    verdict = _("Behind") if status.is_behind else _("On track")
    recall = _("You can expect to recall {recall:.0%} on the day ({range}).").format(
        recall=status.recall_by_model[0], range=wording.share_range(status.recall_by_model)
    )
    sentences = [recall]
    label = _("Done for today")
    if status.minutes_left >= _MINUTES_WORTH_STARTING:
        label = wording.study_button(status.minutes_left)
    buttons = [Button(label, study)]
    if (mending := status.mending) and mending.minutes > ceil(status.exam.minutes_per_day):
        message = _("{minutes} minutes a day would bring that to {recall:.0%}.")
        sentences.append(message.format(minutes=mending.minutes, recall=mending.recall))
        label = _("Plan {minutes} min a day").format(minutes=mending.minutes)
        buttons.append(Button(label, mend))
    elif mending:
        sentences.append(_("Your minutes are enough, if you study with this button every day."))
    return DeckLine(f"{status.title} · {_countdown(status.days)} · {verdict}", sentences, buttons)


def ended_exam_line(summary: ExamSummary, *, catch_up: Action, close: Action) -> DeckLine:
    message = _("You can now recall about {recall:.0%} of its {cards}.")
    sentences = [message.format(recall=summary.recall, cards=wording.cards(summary.cards))]
    buttons = [Button(_("Close"), close)]
    if summary.due:
        sentences.append(
            _("Due in all of your decks: {cards}.").format(cards=wording.cards(summary.due))
        )
        buttons.insert(0, Button(_("Catch up"), catch_up))
    title = _("{title}: the exam on {date} is over")
    return DeckLine(title.format(title=summary.title, date=summary.exam.date), sentences, buttons)


def _countdown(days: int) -> str:
    return (
        ngettext("{count} day left", "{count} days left", days).format(count=days)
        if days
        else _("Today")
    )
