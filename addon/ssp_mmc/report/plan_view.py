"""The preview of a plan."""

import numpy as np

from ..calibration.settings import Exam
from ..scheduling.exam import ExamPlan
from ..scheduling.plan import FORECAST_DAYS, Plan
from ..translation import _
from . import wording
from .charts import BLUE, GREY, axis, bars, figure, line
from .page import Section, Tile


def plan_sections(plan: Plan) -> list[Section]:
    return [*(exam_section(*item) for item in plan.exams.items()), _moves_section(plan)]


def exam_section(exam: Exam, plan: ExamPlan) -> Section:
    tiles = [
        Tile(
            _("Recall on the day"),
            f"{plan.recall:.1%}",
            _("The share of the material that you should remember."),
        ),
        Tile(
            _("Minutes a day"),
            wording.number(plan.minutes.mean()),
            _("On average. The longest day takes {minutes}.").format(
                minutes=wording.number(plan.minutes.max())
            ),
        ),
        Tile(
            _("New cards a day needed"),
            str(plan.new_per_day_needed),
            _("To finish the {cards} not yet seen.").format(cards=wording.cards(plan.new_cards)),
        ),
    ]
    chart = figure(
        _("Minutes until the exam"),
        [bars(_("Minutes"), np.arange(plan.days), plan.minutes, BLUE)],
        axis(_("Days from now")),
        axis(_("Minutes"), zero=True),
    )
    title = _("Exam on {date}, in {days}").format(date=exam.date, days=wording.days(plan.days))
    return Section(
        title, exam_advice(plan), tiles if plan.new_cards else tiles[:-1], charts=[chart]
    )


def exam_advice(plan: ExamPlan) -> list[str]:
    advice = []
    if plan.unseen:
        message = _(
            "The material does not fit: {cards} would never be seen. It takes {needed} new cards "
            "a day; the deck options allow {allowed:g}."
        )
        advice.append(
            message.format(
                cards=wording.cards(plan.unseen),
                needed=plan.new_per_day_needed,
                allowed=plan.new_per_day,
            )
        )
    if plan.minutes_needed:
        advice.append(
            _(
                "The time is too short: about {minutes:.0f} minutes a day would bring recall to "
                "90%."
            ).format(minutes=plan.minutes_needed)
        )
    if plan.is_held_by_review_limit:
        advice.append(
            _(
                "The deck options' maximum reviews a day cuts some days short. Raise it to use "
                "all your minutes."
            )
        )
    return advice


def skip_notes(plan: Plan) -> list[str]:
    message = _("Skipped, {reason}: {cards}.")
    return [
        message.format(reason=reason.describe(), cards=wording.cards(count))
        for reason, count in plan.skipped.items()
    ]


def _moves_section(plan: Plan) -> Section:
    before = plan.due_before
    after = plan.due_after
    days = np.arange(1, FORECAST_DAYS)
    tiles = [
        Tile(
            _("Due today"),
            wording.change(f"{before[0]:,}", f"{after[0]:,}"),
            _("Reviews, overdue ones included."),
        ),
        Tile(_("Earlier"), f"{plan.earlier:,}", _("Cards that come back sooner.")),
        Tile(_("Later"), f"{plan.later:,}", _("Cards that wait longer.")),
        Tile(_("Unchanged"), f"{plan.kept:,}", _("Cards that need not move.")),
    ]
    traces = [bars(_("After"), days, after[1:], BLUE), line(_("Before"), days, before[1:], GREY)]
    return Section(
        _("{title}: {cards} to move").format(
            title=plan.title, cards=wording.cards(len(plan.moves))
        ),
        paragraphs=list(plan.faults),
        tiles=tiles,
        charts=[
            figure(
                _("Reviews due from tomorrow"),
                traces,
                axis(_("Days from now")),
                axis(_("Cards"), zero=True),
            )
        ],
        notes=skip_notes(plan),
    )
