"""Shows the preview of a plan: which cards would move, and how the workload would change."""

from collections.abc import Iterator

import numpy as np

from ..dates.plan import FORECAST_DAYS, Plan
from ..settings import Settings
from ..translation import _
from . import wording
from .charts import BLUE, GREY, axis, bars, figure, line
from .exam_view import exam_section
from .page import Section, Tile


def plan_sections(plan: Plan) -> list[Section]:
    if plan.exams:
        return [exam_section(exam, forecast) for exam, forecast in plan.exams.items()]
    return (
        [_moves_section(plan), _biggest_moves(plan)] if len(plan.moves) else [_moves_section(plan)]
    )


def skip_notes(plan: Plan) -> list[str]:
    message = _("Skipped, {reason}: {cards}.")
    return [
        message.format(reason=reason.describe(), cards=wording.cards(count))
        for reason, count in plan.skipped.items()
    ]


def _moves_section(plan: Plan) -> Section:
    before, after = plan.workload.cards
    days = np.arange(1, FORECAST_DAYS)
    tiles = [
        Tile(
            _("Due today"),
            wording.change(f"{before[0]:,.0f}", f"{after[0]:,.0f}"),
            _("Reviews, overdue ones included."),
        ),
        Tile(_("Earlier"), f"{plan.earlier:,}", _("Cards that come back sooner.")),
        Tile(_("Later"), f"{plan.later:,}", _("Cards that wait longer.")),
        Tile(_("Unchanged"), f"{plan.kept:,}", _("Cards that stay where they are.")),
    ]
    traces = [bars(_("After"), days, after[1:], BLUE), line(_("Before"), days, before[1:], GREY)]
    chart = figure(
        _("Reviews due from tomorrow"),
        traces,
        x=axis(_("Days from now")),
        y=axis(_("Cards"), zero=True),
        meaning=_("Only the next review of each chosen card. Your answers will add more."),
    )
    return Section(
        _("{title}: {cards} to move").format(
            title=plan.title, cards=wording.cards(len(plan.moves))
        ),
        paragraphs=[*plan.faults, *_consequences(plan)],
        tiles=tiles if len(plan.moves) or plan.kept else [],
        charts=[chart] if before.any() or after.any() else [],
        notes=skip_notes(plan),
    )


def _changed_settings(before: Settings, after: Settings) -> Iterator[str]:
    if before.enabled and not after.enabled:
        yield _("SSP-MMC is switched off.")
    if before.former_steps and not after.former_steps:
        yield _("Your earlier learning steps come back.")
    if before.new_limit and not after.new_limit:
        yield _("Your earlier limit on new cards comes back.")
    old, new = ({(exam.key, exam.date) for exam in side.exams} for side in (before, after))
    for _key, day in old - new:
        yield _("The exam on {date} ends.").format(date=day)
    for _key, day in new - old:
        yield _("The exam on {date} comes back.").format(date=day)


def _consequences(plan: Plan) -> Iterator[str]:
    changes = (_changed_settings(*change) for change in plan.settings.values())
    yield from dict.fromkeys(line for lines in changes for line in lines)
    if len(plan.moves):
        message = _(
            "What these cards have due will take about {week} minutes a day in the next week (now "
            "{week_before}), and {month} in the next month (now {month_before})."
        )
        before, after = plan.workload.minutes
        yield message.format(
            week=wording.number(after[:7].mean()),
            week_before=wording.number(before[:7].mean()),
            month=wording.number(after[:30].mean()),
            month_before=wording.number(before[:30].mean()),
        )
    if plan.recall_change is not None:
        message = _("Recall on the moved cards rises by {points:.1f} points: {cards} fewer lost.")
        if plan.recall_change < 0:
            message = _(
                "Recall on the moved cards falls by {points:.1f} points: {cards} more lost."
            )
        change = abs(plan.recall_change)
        yield message.format(
            points=100 * change, cards=wording.cards(round(change * len(plan.moves)))
        )
    if len(plan.waiting):
        message = _(
            "{cards} should come sooner, and will move by themselves as your days have room. A "
            "deck with a backlog has none until you have caught up."
        )
        yield message.format(cards=wording.cards(len(plan.waiting)))


def _biggest_moves(plan: Plan) -> Section:
    moves = plan.moves.biggest()
    table = [[_("Card"), _("Due in"), _("Will be due in")]]
    for card, old, new in zip(moves.card_id.tolist(), moves.old_due, moves.new_due, strict=True):
        days = (wording.days(max(due - plan.today, 0)) for due in (old, new))
        table.append([wording.card_name(card, plan.card_texts), *days])
    return Section(_("The biggest moves"), table=table)
