"""What switching SSP-MMC on would change."""

from ..calibration.forecast import Forecast, Verdict
from ..scheduling.measurement import Measurement
from ..scheduling.preset import Preset
from ..translation import _
from . import wording
from .charts import BLUE, GREY, axis, figure, line, smoothed
from .comparison_view import budget_advice, scheduler_name
from .page import Section, Tile


def forecast_section(forecast: Forecast, preset: Preset, measured: Measurement) -> Section:
    now = forecast.now.score
    after = forecast.after.score
    present = scheduler_name("fsrs" if forecast.policy.problem.baseline.is_fsrs else "sm2")
    tiles = [
        Tile(
            _("Minutes a day"),
            wording.change(wording.number(now.minutes), wording.number(after.minutes)),
            _("Time spent answering cards."),
        ),
        Tile(
            _("Knowledge"),
            wording.change(f"{now.knowledge:,.0f}", f"{after.knowledge:,.0f}"),
            _("Cards you could recall on an average day."),
        ),
        Tile(
            _("Pass rate"),
            wording.change(f"{now.pass_rate:.0%}", f"{after.pass_rate:.0%}"),
            _("Reviews that you do not answer Again."),
        ),
    ]
    paragraphs = [f"{preset.name}: {preset.fault}"] if preset.fault else []
    if after.pass_rate < now.pass_rate - 0.01:
        paragraphs.append(
            _(
                "You will press Again more often. That is the plan: hard cards wait longer, and "
                "easy ones come back sooner."
            )
        )
    if forecast.fitting_new_per_day is not None:
        paragraphs.append(budget_advice(forecast.fitting_new_per_day))
    if preset.baseline.is_fsrs and not preset.anki_parameters and not measured.is_thin:
        paragraphs.append(
            _(
                "This preset still has FSRS's default parameters. Optimize them in the deck "
                "options for a closer fit to your memory."
            )
        )
    traces = [
        line(
            _("Now: {scheduler}").format(scheduler=present),
            *smoothed(forecast.now.daily_minutes, 24),
            GREY,
        ),
        line(_("With SSP-MMC"), *smoothed(forecast.after.daily_minutes, 24), BLUE),
    ]
    if not measured.is_thin:
        note = _(
            "Simulated on your cards for {days}, adding {new} new cards a day as you have lately."
        )
    else:
        note = _(
            "There is little history yet, so this simulates a typical deck for {days}, with "
            "{new} new cards a day. It adapts as you study."
        )
    return Section(
        _headline(forecast, present),
        paragraphs,
        tiles,
        charts=[
            figure(
                _("Study time"),
                traces,
                axis(_("Days from now")),
                axis(_("Minutes a day"), zero=True),
            )
        ],
        notes=[
            note.format(
                days=wording.days(forecast.now.days), new=wording.number(forecast.new_per_day)
            )
        ],
    )


def _headline(forecast: Forecast, present: str) -> str:
    message = {
        Verdict.SAVES: _("Know as much as now, in about {saved:.0%} less time"),
        Verdict.NO_BETTER: _("{scheduler} is about as good for these cards"),
        Verdict.TRADES: _("Study time changes by {time:+.0%}, and knowledge by {known:+.1%}"),
        Verdict.UNMATCHED: _(
            "The retention floor or ceiling prevents a match: time changes by {time:+.0%}, and "
            "knowledge by {known:+.1%}"
        ),
    }[forecast.verdict]
    return message.format(
        saved=forecast.time_saved,
        time=-forecast.time_saved,
        known=forecast.knowledge_gained,
        scheduler=present,
    )
