"""Shows the forecast of what switching SSP-MMC on would change."""

from collections.abc import Iterator
from dataclasses import replace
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
from .mastery_view import mastery_headline, mastery_tiles
from .page import Section, Tile

_LEAST_SAVING = 0.005
_BLOCKED_SHARE = 0.5  # New cards count as blocked if less than this share of them gets through.


def forecast_section(policies: Policies, preset: Preset | None, *, fewer_steps: bool) -> Section:
    policy = policies.for_steps(fewer=fewer_steps)
    remarks = list(_remarks(policies, policy, preset))
    return _section(headline(policy), remarks, policy.forecast, mastery_tiles(policy))


def as_first_estimate(section: Section) -> Section:
    note = _("This is a first estimate. It may change in a few seconds.")
    return replace(section, paragraphs=[note, *section.paragraphs])


def total_section(forecast: Forecast) -> Section:
    """Returns the section for the combined forecast of several presets."""
    title = _gain(forecast) if forecast.is_a_gain else _("You would study about as long as now")
    return _section(title, list(_general_remarks(forecast)), forecast, [])


def _section(title: str, remarks: list[str], forecast: Forecast, more: list[Tile]) -> Section:
    if not forecast.has_history:
        advice = _(
            "You can switch SSP-MMC on now. It starts with intervals that suit a typical learner, "
            "and adapts to you as you study."
        )
        return Section(_("There is no review history to forecast from yet"), [advice])
    return Section(
        title,
        remarks,
        [*_tiles(forecast), *more],
        charts=[_chart(forecast)],
        notes=[_("These figures are simulated for the coming year.")],
        details=Section(_("Details"), list(_details(forecast))),
    )


def habits_section(preset: Preset, habits: Habits, *, studied: int) -> Section:
    """Returns the section that is shown while the first simulation is still running."""
    text = _(
        "“{preset}” has {cards} in study. Repeating cards on the same day takes "
        "{share:.0%} of your time there."
    )
    cards = wording.cards(studied)
    return Section(
        _("Working out your forecast…"),
        [text.format(preset=preset.name, cards=cards, share=habits.step_share)],
    )


def _tiles(forecast: Forecast) -> list[Tile]:
    now = forecast.now
    after = forecast.after
    return [
        wording.changed_tile(
            _("Minutes a day"), *(wording.number(own.minutes) for own in (now, after))
        ),
        wording.changed_tile(
            _("Cards you remember"), f"{now.knowledge:.1%}", f"{after.knowledge:.1%}"
        ),
        wording.changed_tile(
            _("Due cards you get right"), f"{now.pass_rate:.0%}", f"{after.pass_rate:.0%}"
        ),
    ]


def headline(policy: CalibratedPolicy) -> str:
    forecast = policy.forecast
    verdict = policy.verdict
    if not forecast.has_history:
        return _("There is no review history to forecast from yet")
    if verdict == forecast.gain and forecast.is_a_gain:
        return _gain(forecast)
    if not policy.problem.goal.is_priced and verdict == Verdict.TRADES:
        return mastery_headline(forecast) or _trade(forecast)
    message = {
        Verdict.KEEPS: _("The intervals of {rival} suit these cards, so they stay"),
        Verdict.WAITS: _("The intervals of {rival} stay for now"),
        Verdict.NO_BETTER: _("You would study about as long as with {rival}"),
    }.get(verdict)
    rival = "FSRS" if policy.problem.baseline.is_fsrs else "SM-2"
    return message.format(rival=rival) if message else _trade(forecast)


def _gain(forecast: Forecast) -> str:
    message = {
        Verdict.SAVES: _("You would study about {saved:.0%} less, and remember about as much"),
        Verdict.KNOWS_MORE: _("You would forget about {less_forgotten:.0%} less, in the same time"),
        Verdict.SHORTER_BACKLOG: _("In a year, about {fewer_overdue} fewer would be overdue"),
    }[forecast.gain]
    return message.format(
        saved=_saved(forecast),
        less_forgotten=forecast.less_forgotten,
        fewer_overdue=wording.cards(round(forecast.now.backlog - forecast.after.backlog)),
    )


def _trade(forecast: Forecast) -> str:
    message = _("You would study as long as now, and remember {after:.1%} of your cards")
    if forecast.saves:
        message = _(
            "You would study about {share:.0%} less, and remember {after:.1%} of your cards"
        )
    elif forecast.costs_time:
        message = _(
            "You would study about {share:.0%} more, and remember {after:.1%} of your cards"
        )
    return message.format(share=abs(_saved(forecast)), after=forecast.after.knowledge)


def _saved(forecast: Forecast) -> float:
    """Returns the share of time saved that follows from the minutes on the page."""
    return 1 - forecast.after.minutes / max(forecast.now.minutes, 1e-9)


def steps_offer(policies: Policies, preset: Preset) -> str | None:
    """Returns the label of the "Use fewer steps" box, or None if the box should not be shown."""
    if not (policies.favours_fewer_steps or preset.has_fewer_steps):
        return None
    return _("Use fewer learning steps. {change}").format(change=steps_change(preset))


def steps_change(preset: Preset) -> str:
    own = preset.own_steps
    changes = [
        message.format(before=wording.steps(before), after=wording.steps(after))
        for message, before, after in zip(
            (
                _("learning steps {after} in place of {before}"),
                _("relearning steps {after} in place of {before}"),
            ),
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
        message = _("Fewer learning steps would save about {saved:.0%} more.")
        return message.format(saved=np.mean(forecast.saved_by_steps))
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
    message = _("To remember as much as now in this time, take {count} new cards a day.")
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
    if policy.verdict == Verdict.UNMATCHED and not policy.problem.settings.has_budget:
        yield _(
            "The lowest and highest chance of recall, under “More options”, keep SSP-MMC from "
            "matching what you remember now."
        )
    if policy.verdict == Verdict.INVESTS:
        yield _("The extra time in the first year is won back in later years.")


def _general_remarks(forecast: Forecast) -> Iterator[str]:
    if forecast.is_behind and not forecast.budget_minutes:
        yield _(
            "More cards fall due than you get through. You will get a button under your "
            "decks to study the most useful ones first."
        )
    if forecast.after.new_per_day + 1 < _BLOCKED_SHARE * forecast.new_per_day:
        yield _("Due cards fill your daily limit, so you will see few new cards.")
    if forecast.after.pass_rate < forecast.now.pass_rate - 0.01:
        yield _(
            "You will press Again more often, because hard cards wait longer. "
            "Easy cards come back sooner, to make up for that."
        )


def _details(forecast: Forecast) -> Iterator[str]:
    yield _(
        "“Cards you remember” is the share of your studied cards that you could recall on an "
        "average day."
    )
    if forecast.mastery_now:
        yield _(
            "The figures for mastered cards are for the cards that you have studied so far, and "
            "assume that you keep up."
        )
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
    yield life.format(
        days=wording.days(forecast.days), new=wording.number(forecast.after.new_per_day)
    )

    first = _(
        "In the first two months you would study {after} minutes a day in place of {now}, and "
        "pass {pass_rate:.0%} of your reviews."
    )
    yield first.format(
        after=wording.number(forecast.after.first_minutes),
        now=wording.number(forecast.now.first_minutes),
        pass_rate=forecast.after.first_pass_rate,
    )
    if forecast.saves and len(forecast.saved) > 1:
        models = _(
            "Three memory models were fitted to your log: FSRS-6, FSRS-7 and SBD. They put the "
            "saving at {range}."
        )
        yield models.format(range=wording.share_range(forecast.saved))
    if forecast.saves and _steps_save_time(forecast):
        steps = _("Fewer learning steps save {range} of your time, which is part of that.")
        yield steps.format(range=wording.share_range(forecast.saved_by_steps))


def _chart(forecast: Forecast) -> Figure:
    days = (np.arange(MONTHS) + 0.5) * forecast.days / MONTHS
    traces = [
        line(_("With Anki alone"), days, forecast.now.monthly_minutes, GREY),
        line(_("With SSP-MMC"), days, forecast.after.monthly_minutes, BLUE),
    ]
    return figure(
        _("Study time"),
        traces,
        x=axis(_("Days from now")),
        y=axis(_("Minutes a day"), zero=True),
        meaning=_("This includes the new cards that you will learn."),
    )
