"""Shows what the add-on has done for the user so far."""

import numpy as np

from ..calibration.forecast import Forecast
from ..cards.preset import Preset
from ..results.study_record import Period
from ..results.summary import ResultsSummary
from ..translation import _
from . import wording
from .charts import BLUE, GREY, axis, bars, figure
from .check_view import check_section, fallback_remarks
from .effect_view import effect_headline, effect_sentences, pass_rate_remarks
from .page import Section


def results_sections(summary: ResultsSummary) -> list[Section]:
    if not summary.knowledge.known.any():
        return [Section(effect_headline(None))]
    sections = [_caused(summary), _before_and_since(summary)]
    if summary.presets:
        sections[-1].details = check_section(summary.presets)
    return sections


def scheduling_line(forecasts: list[tuple[Preset, Forecast | None]]) -> str:
    """Returns one line per preset, at most four, for Anki's statistics and deck options."""
    lines = []
    for preset, forecast in forecasts:
        line = _("SSP-MMC schedules the preset “{preset}”.").format(preset=preset.name)
        if forecast:
            rates = _("Expect to pass about {after:.0%} of reviews ({now:.0%} without it).")
            line += " " + rates.format(after=forecast.after.pass_rate, now=forecast.now.pass_rate)
        lines.append(line)
    return "\n".join(lines[:4])


def _caused(summary: ResultsSummary) -> Section:
    if not summary.presets:
        return Section(_("SSP-MMC is not switched on for any cards that you have studied"))
    remarks = list(fallback_remarks(summary.presets))
    if not (effect := summary.effect):
        return Section(effect_headline(None), remarks)

    by_preset = [[own.preset.name, effect_headline(own.effect)] for own in summary.presets]
    note = _(
        "This is an estimate. Your own days, minutes and new cards were simulated again, with and "
        "without SSP-MMC. To measure the difference, choose “Test it on my cards”."
    )
    return Section(
        effect_headline(effect),
        [" ".join(effect_sentences(effect)), *pass_rate_remarks(effect, summary.overall), *remarks],
        table=[[_("Preset"), _("Result")], *by_preset] if len(by_preset) > 1 else [],
        notes=[note] if effect.has_changed_anything else [],
    )


def _before_and_since(summary: ResultsSummary) -> Section:
    results = summary.overall
    before = results.before
    since = results.since
    labels = [_("Minutes a day"), _("Reviews a day"), _("Pass rate"), _("New cards a day")]
    then, now = _known_then_and_now(summary)
    columns = [
        ["", *labels, _("Cards you could recall, estimated")],
        [_("Before"), *_cells(before), then],
        [_("Since"), *_cells(since), now],
    ]
    chart = figure(
        _("Study time"),
        [
            bars(_("Before"), np.arange(-before.days, 0), before.minutes, GREY),
            bars(_("Since"), np.arange(since.days), since.minutes, BLUE),
        ],
        x=axis(_("Days since {date}").format(date=results.first_day)),
        y=axis(_("Minutes"), zero=True),
        meaning=_("Each bar is one day."),
    )
    text = _(
        "These figures are from your review log, for {before} before and {since} "
        "since. They also change when your habits do, so they do not show what "
        "SSP-MMC did."
    )
    return Section(
        _("Before and since {date}").format(date=results.first_day),
        [text.format(before=wording.days(before.days), since=wording.days(since.days))],
        table=list(map(list, zip(*columns, strict=True))),
        exported_charts=[chart] if since.days else [],
    )


def _cells(period: Period) -> list[str]:
    minutes, reviews, new = map(period.a_day, (period.minutes, period.reviews, period.new_cards))
    cells = ["–" if value is None else wording.number(value) for value in (minutes, reviews, new)]
    return [*cells[:2], wording.percent(period.pass_rate), cells[2]]


def _known_then_and_now(summary: ResultsSummary) -> tuple[str, str]:
    knowledge = summary.knowledge
    then = np.interp(-summary.overall.since.days, knowledge.days, knowledge.known)
    return f"{then:,.0f}", f"{knowledge.known[-1]:,.0f}"
