"""Shows the forecast of what switching SSP-MMC on would change."""

from collections.abc import Iterator
from math import ceil

import numpy as np

from ..calibration.calibrate import Policies
from ..calibration.calibrated_policy import CalibratedPolicy
from ..calibration.forecast import Forecast, Verdict
from ..cards.preset import Preset
from ..memory.habits import Habits
from ..simulation.totals import MONTHS
from ..translation import _
from . import wording
from .charts import BLUE, GREY, Figure, axis, figure, line
from .page import Section, Tile


def forecast_section(
    policies: Policies, preset: Preset | None, *, fewer_steps: bool, with_chart: bool = True
) -> Section:
    policy = policies.for_steps(fewer=fewer_steps)
    return Section(
        headline(policy),
        list(_remarks(policies, policy, preset)),
        _tiles(policy.forecast),
        charts=[_chart(policy.forecast)] if with_chart else [],
        notes=[_method(policy.forecast)],
    )


def total_section(forecast: Forecast) -> Section:
    """Returns the section for the combined forecast of several presets."""
    if forecast.saves:
        title = _("In all: know as much as now, in {saved} less time")
    else:
        title = _("In all: little or no time saved")
    return Section(
        title.format(saved=wording.share_range(forecast.saved)),
        list(_general_remarks(forecast)),
        _tiles(forecast),
        charts=[_chart(forecast)],
        notes=[_method(forecast)],
    )


def habits_section(preset: Preset, habits: Habits, *, studied: int) -> Section:
    """Returns the section that is shown while the first simulation is still running."""
    text = _("“{preset}” has {cards} in study. Same-day steps take {share:.0%} of its study time.")
    cards = wording.cards(studied)
    return Section(
        _("Simulating your cards…"),
        [text.format(preset=preset.name, cards=cards, share=habits.step_share)],
    )


def _tiles(forecast: Forecast) -> list[Tile]:
    now = forecast.now
    after = forecast.after
    return [
        Tile(
            _("Minutes a day"),
            wording.change(wording.number(now.minutes), wording.number(after.minutes)),
            _("Time spent answering cards."),
        ),
        Tile(
            _("Knowledge"),
            wording.change(f"{now.knowledge:.1%}", f"{after.knowledge:.1%}"),
            _("The share of your studied cards that you could recall on an average day."),
        ),
        Tile(
            _("Pass rate"),
            wording.change(f"{now.pass_rate:.0%}", f"{after.pass_rate:.0%}"),
            _("Reviews that you do not answer Again."),
        ),
    ]


def headline(policy: CalibratedPolicy) -> str:
    forecast = policy.forecast
    message = {
        Verdict.SAVES: _("Know as much as now, in {saved} less time"),
        Verdict.KEEPS: _(
            "Keep the intervals of {scheduler}: the models do not agree that others would pay"
        ),
        Verdict.NO_BETTER: _("{scheduler} is about as good for these cards"),
        Verdict.INVESTS: _(
            "More knowledge ({known:+.1%}), but no time saved in the first year ({time})"
        ),
        Verdict.TRADES: _("Study time changes by {time}, and knowledge by {known:+.1%}"),
        Verdict.UNMATCHED: _(
            "The retention floor or ceiling prevents a match: time changes by {time}, and "
            "knowledge by {known:+.1%}"
        ),
    }[policy.verdict]
    return message.format(
        saved=wording.share_range(forecast.saved),
        time=wording.share_range(-forecast.saved, signed=True),
        known=forecast.after.knowledge - forecast.now.knowledge,
        scheduler=_present_scheduler(policy),
    )


def steps_offer(policies: Policies, preset: Preset) -> str | None:
    """Returns the label of the "Use fewer steps" box, or None if there are no steps to drop."""
    if not (fewer := policies.with_fewer_steps):
        return None
    own = preset.own_steps
    changes = [
        message.format(before=wording.steps(before), after=wording.steps(after))
        for message, before, after in zip(
            (_("learning {before} → {after}"), _("relearning {before} → {after}")),
            own,
            own.fewer(),
            strict=True,
        )
        if before != after
    ]
    message = _("Use fewer steps ({changes}): saves {saved}")
    if policies.recommended is not fewer:
        message = _("Use fewer steps ({changes}): the models advise against it")
    return message.format(
        changes=", ".join(changes), saved=wording.share_range(fewer.forecast.saved_by_steps)
    )


def budget_advice(new_per_day: int) -> str:
    message = _("At today's level of knowledge, the budget has room for {count} new cards a day.")
    return message.format(count=new_per_day)


def _remarks(policies: Policies, policy: CalibratedPolicy, preset: Preset | None) -> Iterator[str]:
    forecast = policy.forecast
    if preset and preset.fault:
        yield f"{preset.name}: {preset.fault}"
    fewer = policies.with_fewer_steps
    if fewer and policies.recommended is fewer and policy is not fewer:
        saved = wording.share_range(fewer.forecast.saved_by_steps)
        yield _("Fewer learning steps would save another {saved}.").format(saved=saved)
    yield from _general_remarks(forecast)
    if forecast.fitting_new_per_day is not None:
        yield budget_advice(forecast.fitting_new_per_day)
    if policy.problem.settings.minutes_per_day and not policy.chosen.reached:
        minutes = ceil(max(forecast.after.monthly_minutes))
        if minutes > policy.problem.settings.minutes_per_day:
            message = _("The least that these cards allow is about {minutes} minutes a day.")
        else:
            message = _("These cards have no use for more than about {minutes} minutes a day.")
        yield message.format(minutes=minutes)
    if policy.problem.fsrs != policy.learner.model and not policy.scheduler.is_ankis:
        yield _(
            "We plan from our own fit, which predicts you better than this preset's parameters."
        )


def _general_remarks(forecast: Forecast) -> Iterator[str]:
    if forecast.saved_by_steps:
        saved = wording.share_range(forecast.saved_by_steps)
        yield _("That includes {saved} saved by fewer learning steps.").format(saved=saved)
    if forecast.after.pass_rate < forecast.now.pass_rate - 0.01:
        yield _(
            "You will press Again more often. That is the plan: hard cards wait longer, and "
            "easy ones come back sooner."
        )


def _method(forecast: Forecast) -> str:
    if len(forecast.saved) > 1:
        message = _(
            "Simulated for the next {days}, with {new} new cards a day. The range is over three "
            "memory models fitted to your log: FSRS-6, FSRS-7 and SBD."
        )
    else:
        message = _("Simulated for the next {days}, with {new} new cards a day, under one model.")
    return message.format(
        days=wording.days(forecast.days), new=wording.number(forecast.new_per_day)
    )


def _present_scheduler(policy: CalibratedPolicy) -> str:
    return "FSRS" if policy.problem.baseline.is_fsrs else _("Anki's SM-2")


def _chart(forecast: Forecast) -> Figure:
    days = (np.arange(MONTHS) + 0.5) * forecast.days / MONTHS
    traces = [
        line(_("As now"), days, forecast.now.monthly_minutes, GREY),
        line(_("With SSP-MMC"), days, forecast.after.monthly_minutes, BLUE),
    ]
    return figure(
        _("Study time"),
        traces,
        x=axis(_("Days from now")),
        y=axis(_("Minutes a day"), zero=True),
        meaning=_(
            "In the first month you would study {after} minutes a day, in place of {now}."
        ).format(
            after=wording.number(forecast.after.monthly_minutes[0]),
            now=wording.number(forecast.now.monthly_minutes[0]),
        ),
    )
