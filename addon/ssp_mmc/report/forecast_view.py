"""Shows the forecast of what switching SSP-MMC on would change."""

from collections.abc import Iterator
from math import ceil, inf

import numpy as np

from ..calibration.calibrate import Policies
from ..calibration.calibrated_policy import CalibratedPolicy
from ..calibration.forecast import Forecast, Verdict
from ..cards.preset import Preset
from ..memory.habits import Habits
from ..simulation.world import MONTHS
from ..translation import _
from . import wording
from .charts import BLUE, GREY, Figure, axis, figure, line
from .log_view import log_findings
from .page import Section, Tile

_LEAST_SAVING = 0.005
_BLOCKED_SHARE = 0.5  # New cards count as blocked if less than this share of them gets through.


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
    gain = _gain(forecast) if forecast.is_a_gain else _("Little or no time is saved")
    return Section(
        _("In all: {gain}").format(gain=gain),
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
    if policy.verdict == forecast.gain and forecast.is_a_gain:
        return _gain(forecast)
    message = {
        Verdict.KEEPS: _(
            "Keep the intervals of {scheduler}: the models do not agree that others would pay"
        ),
        Verdict.WAITS: _("Keep the intervals of {scheduler} for now"),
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
        time=wording.share_range(-forecast.saved, signed=True),
        known=forecast.after.knowledge - forecast.now.knowledge,
        scheduler=_present_scheduler(policy),
    )


def _gain(forecast: Forecast) -> str:
    message = {
        Verdict.SAVES: _("Know as much as now, in {saved} less time"),
        Verdict.KNOWS_MORE: _("Forget {less_forgotten:.0%} less, in the same time"),
        Verdict.SHORTER_BACKLOG: _(
            "Have {fewer_overdue} fewer overdue in a year, in the same time"
        ),
    }[forecast.gain]
    return message.format(
        saved=wording.share_range(forecast.saved),
        less_forgotten=forecast.less_forgotten,
        fewer_overdue=wording.cards(round(forecast.now.backlog - forecast.after.backlog)),
    )


def steps_offer(policies: Policies, preset: Preset) -> str | None:
    """Returns the label of the "Use fewer steps" box, or None if the box should not be shown."""
    if not (policies.favours_fewer_steps or preset.has_fewer_steps):
        return None
    return _("Use fewer steps. {change}").format(change=steps_change(preset))


def steps_change(preset: Preset) -> str:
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
    message = _("A card that you get right will not come back on the same day ({changes}).")
    return message.format(changes=", ".join(changes))


def steps_gain(policies: Policies) -> str:
    """Says what fewer steps would bring beyond the policy for the present steps."""
    forecast = policies.recommended.forecast
    if _steps_save_time(forecast):
        saved = wording.share_range(np.maximum(forecast.saved_by_steps, 0))
        return _("Fewer learning steps would save another {saved}.").format(saved=saved)
    return _("Fewer learning steps would leave more of your time for reviews.")


def _steps_save_time(forecast: Forecast) -> bool:
    return bool(forecast.saved_by_steps and np.mean(forecast.saved_by_steps) >= _LEAST_SAVING)


def unreached_budget(minutes: float, *, needed: float) -> str:
    if needed > minutes:
        return _(
            "These cards need more time than that, so some will be overdue. Catching up from the "
            "deck screen takes the most useful ones first."
        )
    message = _("These cards have no use for more than about {minutes} minutes a day.")
    return message.format(minutes=ceil(needed))


def review_limit_warning(forecast: Forecast, preset: Preset) -> str | None:
    """Returns a warning if Anki's review limit would keep the user from using their budget."""
    reviews = max(forecast.after.monthly_reviews)
    if reviews <= preset.reviews_per_day:
        return None
    message = _(
        "These minutes hold up to {reviews:,.0f} reviews a day, but Anki's limit is {limit:,}. "
        "Raise it in the deck options, or study with the button under your decks."
    )
    return message.format(reviews=reviews, limit=preset.reviews_per_day)


def budget_advice(new_per_day: int) -> str:
    message = _("At today's level of knowledge, the budget has room for {count} new cards a day.")
    return message.format(count=new_per_day)


def _remarks(policies: Policies, policy: CalibratedPolicy, preset: Preset | None) -> Iterator[str]:
    forecast = policy.forecast
    if preset and preset.fault:
        yield f"{preset.name}: {preset.fault}"
    yield from log_findings(policy)
    if policy is not policies.recommended and policies.favours_fewer_steps:
        yield steps_gain(policies)
    yield from _general_remarks(forecast)
    if forecast.fitting_new_per_day is not None:
        yield budget_advice(forecast.fitting_new_per_day)
    if (minutes := policy.problem.settings.minutes_per_day) and not policy.chosen.reached:
        is_too_little = policy.chosen.price < policy.choice.matched.price
        yield unreached_budget(minutes, needed=inf if is_too_little else forecast.after.minutes)
    if preset and forecast.budget_minutes and (warning := review_limit_warning(forecast, preset)):
        yield warning
    if policy.problem.fsrs != policy.learner.model and not policy.scheduler.is_ankis:
        yield _(
            "We plan from our own fit, which predicts you better than this preset's parameters."
        )


def _general_remarks(forecast: Forecast) -> Iterator[str]:
    if forecast.saves and _steps_save_time(forecast):
        saved = wording.share_range(np.maximum(forecast.saved_by_steps, 0))
        yield _("That includes {saved} saved by fewer learning steps.").format(saved=saved)
    if forecast.is_behind and not forecast.budget_minutes:
        yield _(
            "More cards fall due than you get through. A button under your decks will start each "
            "day with those that are worth most."
        )
    if forecast.after.new_per_day + 1 < _BLOCKED_SHARE * forecast.new_per_day:
        yield _("Due cards fill your daily limit, so you will see few new cards.")
    if forecast.after.pass_rate < forecast.now.pass_rate - 0.01:
        yield _(
            "You will press Again more often. That is the plan: hard cards wait longer, and "
            "easy ones come back sooner."
        )


def _method(forecast: Forecast) -> str:
    if forecast.budget_minutes:
        life = _("Simulated for the next {days}, with your daily budget and {new} new cards a day.")
    elif forecast.assumes_keeping_up:
        life = _(
            "Simulated for the next {days}, with every due card studied and {new} new cards a day."
        )
    else:
        life = _(
            "Simulated for the next {days}, with the days and minutes that you have lately "
            "studied, Anki's limits and {new} new cards a day."
        )
    method = life.format(
        days=wording.days(forecast.days), new=wording.number(forecast.after.new_per_day)
    )
    models = _("The range is over three memory models fitted to your log: FSRS-6, FSRS-7 and SBD.")
    return f"{method} {models}" if len(forecast.saved) > 1 else method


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
            "In the first two months you would study {after} minutes a day in place of {now}, and "
            "pass {pass_rate:.0%} of your reviews."
        ).format(
            after=wording.number(forecast.after.first_minutes),
            now=wording.number(forecast.now.first_minutes),
            pass_rate=forecast.after.first_pass_rate,
        ),
    )
