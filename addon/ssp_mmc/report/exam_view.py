"""Shows an exam's forecast, and builds the exam's line on the deck screen."""

from collections.abc import Sequence
from html import escape

import numpy as np

from ..sessions.exam_forecast import GOOD_RECALL, ExamForecast, ExamStatus
from ..settings import Exam
from ..translation import _, ngettext
from . import wording
from .charts import BLUE, ORANGE, axis, bars, dots, figure, line
from .page import Section, Tile

_MINUTES_WORTH_STARTING = (
    0.5  # With fewer minutes left than this, the button says "Done for today".
)
_STYLE = """
.ssp-mmc-exams { margin: 1.2em auto 0; padding: 0.4em 1em !important; max-width: 44em; }
.ssp-mmc-exams td { padding: 4px 8px; text-align: start; overflow-wrap: anywhere; }
.ssp-mmc-exams td + td { white-space: nowrap; }
.ssp-mmc-exams .behind { color: var(--state-learn); font-weight: bold; }
.ssp-mmc-exams .on-track { color: var(--state-review); }
"""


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


def deck_screen_html(statuses: Sequence[ExamStatus], command: str) -> str:
    """Returns the table of exams. Each button sends `command` followed by its exam's index."""
    rows = "".join(_row(status, f"{command}{place}") for place, status in enumerate(statuses))
    return f'<style>{_STYLE}</style><table class="ssp-mmc-exams">{rows}</table>' if rows else ""


def _row(status: ExamStatus, command: str) -> str:
    recall = _("Expected recall {recall:.0%} ({range})").format(
        recall=status.recall_by_model[0], range=wording.share_range(status.recall_by_model)
    )
    verdict = _("Behind") if status.is_behind else _("On track")
    label = _("Done for today")
    if status.minutes_left >= _MINUTES_WORTH_STARTING:
        label = _("Study {minutes:.0f} min").format(minutes=max(status.minutes_left, 1))
    return (
        f"<tr><td><b>{escape(status.title)}</b><br>"
        f"<small>{escape(_countdown(status.days))} · {escape(recall)}</small></td>"
        f'<td class="{"behind" if status.is_behind else "on-track"}">{escape(verdict)}</td>'
        f"<td><button onclick=\"pycmd('{command}')\">{escape(label)}</button></td></tr>"
    )


def _countdown(days: int) -> str:
    return (
        ngettext("{count} day left", "{count} days left", days).format(count=days)
        if days
        else _("Today")
    )
