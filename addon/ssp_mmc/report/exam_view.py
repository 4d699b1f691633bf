"""Shows an exam's forecast, and builds the exam's line on the deck screen."""

from math import ceil

from ..operations.ended_exams import ExamSummary
from ..sessions.exam_forecast import GOOD_RECALL, ExamForecast, ExamStatus, Mending
from ..settings import Exam
from ..translation import _, ngettext
from . import wording
from .charts import BLUE, ORANGE, axis, dots, figure, line
from .deck_screen_view import Action, Button, DeckLine
from .page import Section, Tile

# With fewer minutes left than this, the button says "Done for today".
_MINUTES_WORTH_STARTING = 0.5


def exam_section(exam: Exam, forecast: ExamForecast) -> Section:
    longest = _("The longest day takes {minutes}.").format(
        minutes=wording.duration(forecast.minutes.max())
    )
    tiles = [
        wording.changed_tile(
            _("Cards you remember on the day"),
            f"{forecast.recall_without_plan:.0%}",
            f"{forecast.recall:.0%}",
        ),
        Tile(_("Minutes on an average day"), wording.number(forecast.minutes.mean()), longest),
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
        y=axis(_("Cards you remember"), percent=True),
        meaning=_("With {minutes:.0f} minutes a day, you would remember {recall:.0%}.").format(
            minutes=forecast.recall_by_minutes[0][-1], recall=forecast.recall_by_minutes[1][-1]
        ),
    )
    title = _("You would remember about {recall:.0%} of these cards at the exam")
    models = _("This is simulated. Three memory models put it at {range}.")
    return Section(
        title.format(recall=forecast.recall),
        exam_advice(forecast),
        tiles,
        charts=[by_minutes],
        details=Section(
            _("Details"), [models.format(range=wording.share_range(forecast.recall_by_model))]
        ),
    )


def exam_advice(forecast: ExamForecast) -> list[str]:
    advice = []
    if forecast.unseen:
        message = _("There is not enough time for all of the cards: you would never see {cards}.")
        advice.append(message.format(cards=wording.cards(forecast.unseen)))
    if forecast.minutes_needed:
        message = _("To remember 90%, you would need about {minutes:.0f} minutes a day.")
        advice.append(message.format(minutes=forecast.minutes_needed))
    elif forecast.recall < GOOD_RECALL:
        advice.append(_("No amount of time brings these cards to 90% by then. Choose fewer cards."))
    return advice


def exam_line(status: ExamStatus, *, study: Action, mend: Action) -> DeckLine:
    verdict = _("Behind") if status.is_behind else _("On track")
    recall = _("You can expect to remember {recall:.0%} of the cards on the day.").format(
        recall=status.recall_by_model[0]
    )
    sentences = [recall]
    label = _("Done for today")
    if status.minutes_left >= _MINUTES_WORTH_STARTING:
        label = wording.study_button(status.minutes_left)
    buttons = [Button(label, study)]
    if (mending := status.mending) and _needs_more_minutes(status, mending):
        message = _("{minutes} minutes a day would bring that to {recall:.0%}.")
        sentences.append(message.format(minutes=mending.minutes, recall=mending.recall))
        label = _("Plan {minutes} min a day").format(minutes=mending.minutes)
        buttons.append(Button(label, mend))
    elif mending:
        sentences.append(_("Your minutes are enough, if you study with this button every day."))
    return DeckLine(f"{status.title} · {_countdown(status.days)} · {verdict}", sentences, buttons)


def _needs_more_minutes(status: ExamStatus, mending: Mending) -> bool:
    is_visibly_better = round(mending.recall, 2) > round(status.recall_by_model[0], 2)
    return is_visibly_better and mending.minutes > ceil(status.exam.minutes_per_day)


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
    if not days:
        return _("The exam is today")
    return ngettext("Exam in {count} day", "Exam in {count} days", days).format(count=days)
