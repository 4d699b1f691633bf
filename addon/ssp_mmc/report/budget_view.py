"""Shows how the daily budget of the whole collection is shared among the presets."""

from collections.abc import Iterator

from ..operations.shared_budget import BudgetPlan, PresetShare
from ..translation import _
from .forecast_view import budget_advice, review_limit_warning, unreached_budget
from .page import Section


def budget_section(plan: BudgetPlan) -> Section:
    header = [
        _("Preset"),
        _("Minutes a day"),
        _("Cards you remember"),
        _("Advised new cards a day"),
    ]
    note = _(
        "Your minutes go where they help you remember most. The figures are simulated "
        "for the coming year, with study on every day."
    )
    return Section(
        _("{minutes:.0f} minutes a day, shared among your presets").format(minutes=plan.minutes),
        list(_remarks(plan)),
        table=[header, *(_row(share, plan.minutes_of(share)) for share in plan.shares)],
        notes=[note],
    )


def _row(share: PresetShare, minutes: float) -> list[str]:
    now = share.forecast.now
    after = share.forecast.after
    return [
        share.preset.name,
        f"{minutes:.0f}",
        _("{after:.1%} (now {now:.1%})").format(after=after.knowledge, now=now.knowledge),
        "–" if share.new_cards_that_fit is None else str(share.new_cards_that_fit),
    ]


def _remarks(plan: BudgetPlan) -> Iterator[str]:
    if plan.other_minutes >= 1:
        message = _("Your other presets already take about {minutes:.0f} minutes a day.")
        yield message.format(minutes=plan.other_minutes)
    if not plan.is_reached:
        needed = sum(map(plan.minutes_of, plan.shares)) + plan.other_minutes
        yield unreached_budget(plan.minutes, needed=needed)
        if needed > plan.minutes:
            message = _("The table shows the least that they need, {minutes:.0f} minutes in all.")
            yield message.format(minutes=needed)
    if (count := plan.new_cards_that_fit) is not None:
        yield budget_advice(count)
        pace = sum(share.forecast.after.new_per_day for share in plan.shares)
        if pace > count + 1:
            message = _(
                "The table assumes that you keep taking {pace:.0f} new cards a day. You would "
                "then learn more cards, but forget more of them."
            )
            yield message.format(pace=pace)
    for share in plan.shares:
        if warning := review_limit_warning(share.forecast, share.preset):
            yield f"{share.preset.name}: {warning}"
    for name in plan.decks_with_own_limit:
        message = _(
            "“{deck}” has its own limit on new cards, which only its deck options can change."
        )
        yield message.format(deck=name)
