"""Shows the preview of a plan: which cards would move, and how the workload would change."""

from collections.abc import Iterator

import numpy as np

from ..dates.plan import FORECAST_DAYS, Plan
from ..settings import Settings
from ..translation import _
from . import wording
from .charts import BLUE, GREY, axis, bars, figure, line
from .exam_view import exam_section
from .page import Section


def plan_sections(plan: Plan) -> list[Section]:
    if plan.exams:
        return [exam_section(exam, forecast) for exam, forecast in plan.exams.items()]

    before, after = plan.due_before, plan.due_after
    days = np.arange(1, FORECAST_DAYS)
    chart = figure(
        _("Cards due on the coming days"),
        [bars(_("Afterwards"), days, after[1:], BLUE), line(_("Now"), days, before[1:], GREY)],
        x=axis(_("Days from now")),
        y=axis(_("Cards"), zero=True),
        meaning=_("This shows only each card's next review, from tomorrow on."),
    )
    details = Section(
        _("Details"), [*_workload(plan), *skip_notes(plan)], table=_biggest_moves(plan)
    )
    section = Section(
        _headline(plan),
        [*plan.faults, *_consequences(plan)],
        charts=[chart] if len(plan.moves) else [],
        details=details if details.paragraphs else None,
    )
    return [section]


def skip_notes(plan: Plan) -> list[str]:
    message = _("Left as they are ({reason}): {cards}.")
    return [
        message.format(reason=reason.describe(), cards=wording.cards(count))
        for reason, count in plan.skipped.items()
    ]


def _headline(plan: Plan) -> str:
    if not len(plan.moves):
        unchanged = _("{title}: no card needs a new date now").format(title=plan.title)
        return next(iter(_settings_sentences(plan)), unchanged).rstrip(".。")
    message = _("{title}: {cards} will get a new date now")
    return message.format(title=plan.title, cards=wording.cards(len(plan.moves)))


def _changed_settings(before: Settings, after: Settings) -> Iterator[str]:
    if before.enabled and not after.enabled:
        yield _("SSP-MMC will be switched off.")
    if before.former_steps and not after.former_steps:
        yield _("Your earlier learning steps will come back.")
    if before.new_limit and not after.new_limit:
        yield _("Your earlier limit on new cards will come back.")
    old, new = ({(exam.key, exam.date) for exam in side.exams} for side in (before, after))
    for _key, day in old - new:
        yield _("The plan for your exam on {date} will end.").format(date=day)
    for _key, day in new - old:
        yield _("The plan for your exam on {date} will come back.").format(date=day)


def _settings_sentences(plan: Plan) -> list[str]:
    changes = (_changed_settings(*change) for change in plan.settings.values())
    return list(dict.fromkeys(line for lines in changes for line in lines))


def _consequences(plan: Plan) -> Iterator[str]:
    # If no card moves, the first of these sentences is the headline.
    yield from _settings_sentences(plan)[0 if len(plan.moves) else 1 :]
    if plan.stays_on:
        names = ", ".join(f"“{name}”" for name in plan.stays_on)
        yield _("SSP-MMC stays on for your other presets: {presets}.").format(presets=names)
    if len(plan.moves):
        message = _("Of these, {earlier:,} will come sooner and {later:,} later.")
        yield f"{message.format(earlier=plan.earlier, later=plan.later)} {_due_today(plan)}"
    if count := round((plan.recall_change or 0) * len(plan.moves)):
        message = _("As some come sooner, you will get roughly {cards} more right.")
        if count < 0:
            message = _("Because of the delay, you will forget roughly {cards} more.")
        yield message.format(cards=wording.cards(abs(count)))
    if len(plan.waiting):
        message = _(
            "Later on, {cards} will be brought forward automatically as your days free up. In a "
            "deck with overdue cards, that starts once you have caught up."
        )
        yield message.format(cards=wording.cards(len(plan.waiting)))


def _due_today(plan: Plan) -> str:
    """Counts the cards as Anki does before it applies any daily limit."""
    if plan.backlog is not None:
        message = _("Due now: {cards}. Afterwards, {after:,} of them will still be due today.")
        after = plan.backlog - len(plan.moves)
        return message.format(cards=wording.cards(plan.backlog), after=after)

    before, after = int(plan.due_before[0]), int(plan.due_after[0])
    if before == after:
        return _("Today's reviews will stay as they are.")
    message = _("You will have {after:,} reviews due today in place of {before:,}.")
    return message.format(before=before, after=after)


def _workload(plan: Plan) -> Iterator[str]:
    if len(plan.moves):
        message = _(
            "The next review of these cards will take about {week} minutes a day in the coming "
            "week (now {week_before}), and {month} in the coming month (now {month_before})."
        )
        before, after = plan.workload.minutes
        yield message.format(
            week=wording.number(after[:7].mean()),
            week_before=wording.number(before[:7].mean()),
            month=wording.number(after[:30].mean()),
            month_before=wording.number(before[:30].mean()),
        )


def _biggest_moves(plan: Plan) -> list[list[str]]:
    moves = plan.moves.biggest()
    rows = []
    for card, old, new in zip(moves.card_id.tolist(), moves.old_due, moves.new_due, strict=True):
        days = (wording.days(max(due - plan.today, 0)) for due in (old, new))
        rows.append([wording.card_name(card, plan.card_texts), *days])
    return [[_("The biggest moves"), _("Due in"), _("Will be due in")], *rows] if rows else []
