"""Shows what the add-on has done for the user so far."""

from collections.abc import Iterator

import numpy as np

from ..calibration.forecast import Forecast
from ..cards.preset import Preset
from ..results.self_check import Check
from ..results.study_record import Period
from ..results.summary import PresetResults, ResultsSummary, StudyResults
from ..schedulers.limits import FEWER_STEPS, HARD_CARDS, SLOW_CARDS
from ..translation import _
from . import wording
from .charts import BLUE, GREEN, GREY, axis, bars, figure, line
from .page import Section

# The text mentions a change in the share of cards known only if it is larger than this.
_NOTABLE_CHANGE = 0.01


def results_sections(summary: ResultsSummary) -> list[Section]:
    sections = [_measured(summary), _estimated(summary)]
    if len(summary.presets) > 1:
        sections.append(_by_preset(summary.presets))
    if summary.presets:
        sections.append(_self_check(summary.presets))
    return sections


def shortfall_message(preset: Preset, check: Check) -> str:
    finding = _(
        "“{preset}”, {cards}: you recalled {recalled:.0%} where we predicted {predicted:.0%}."
    )
    text = finding.format(
        preset=preset.name,
        cards=_kind_name(check.kind),
        recalled=check.recalled,
        predicted=check.predicted,
    )
    return f"{text} {_remedy(check.kind)}"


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


def _verdict(results: StudyResults) -> str:
    if not results.change or results.verdict == "too_early":
        return _("Too early to tell")
    share = results.change.share
    message = _("{share:.0%} less time for the same new cards")
    if share > 0:
        message = _("{share:.0%} more time for the same new cards")
    return message.format(share=abs(share))


def _headline(summary: ResultsSummary) -> str:
    """Returns the verdict on study time, and mentions knowledge if it moved the same way.

    "Less time" alone would mislead a user who also knows less, and so would "more time" for one who
    knows more.
    """
    verdict = _verdict(summary.overall)
    then, now = _known_then_and_now(summary)
    if summary.overall.verdict == "more_time" and now > then + _NOTABLE_CHANGE:
        return _("{verdict}, and more knowledge").format(verdict=verdict)
    if summary.overall.verdict == "less_time" and now < then - _NOTABLE_CHANGE:
        return _("{verdict}, and less knowledge").format(verdict=verdict)
    return verdict


def _explanation(summary: ResultsSummary) -> Iterator[str]:
    results = summary.overall
    if change := results.change:
        yield _(
            "At the same pace of new cards, your time a day has changed by {share:+.0%}. Allowing "
            "for chance, it lies between {low:+.0%} and {high:+.0%}."
        ).format(**change._asdict())
    else:
        yield _("A verdict takes two weeks of study, and some study before them to compare with.")
    then, now = _known_then_and_now(summary)
    if now < then - _NOTABLE_CHANGE:
        yield _("You probably also know less than you did: see the estimate below.")
    elif now > then + _NOTABLE_CHANGE:
        yield _("You probably also know more than you did, as when a backlog is cleared.")
    before = results.before.pass_rate
    since = results.since.pass_rate
    if (
        summary.presets
        and before
        and since
        and since < before - 0.01
        and now >= then - _NOTABLE_CHANGE
    ):
        yield _(
            "A lower pass rate is no failure: hard cards wait longer, and your knowledge holds."
        )


def _measured(summary: ResultsSummary) -> Section:
    results = summary.overall
    before = results.before
    since = results.since
    columns = [
        [
            _("Measured"),
            _("Minutes a day"),
            _("Reviews a day"),
            _("Pass rate"),
            _("New cards a day"),
        ],
        [_("Before"), *_cells(before)],
        [_("Since"), *_cells(since)],
    ]
    notes = [
        _(
            "Measured from your review log: {since} from {date}, and {before} before. Other "
            "changes in your habits count too."
        ).format(
            since=wording.days(since.days), before=wording.days(before.days), date=results.first_day
        )
    ]
    if expected := results.expected:
        pass_rate = expected.passes / expected.reviews if expected.reviews else None
        forecast = _figures(expected.minutes, expected.reviews, pass_rate, expected.new_cards)
        columns.append([_("Our forecast then"), *forecast])
        notes.append(
            _(
                "The forecast was simulated, with every due card studied. For these days it "
                "expected {change:+.0%} against Anki's own scheduler."
            ).format(change=expected.minutes / max(expected.minutes_as_before, 1e-9) - 1)
        )
    chart = figure(
        _("Study time, measured"),
        [
            bars(_("Before"), np.arange(-before.days, 0), before.minutes, GREY),
            bars(_("Since"), np.arange(since.days), since.minutes, BLUE),
        ],
        x=axis(_("Days since {date}").format(date=results.first_day)),
        y=axis(_("Minutes"), zero=True),
        meaning=_("You studied {since} hours since, and {before} in the time before.").format(
            since=wording.number(since.minutes.sum() / 60),
            before=wording.number(before.minutes.sum() / 60),
        ),
    )
    return Section(
        _headline(summary),
        list(_explanation(summary)),
        table=list(map(list, zip(*columns, strict=True))),
        charts=[chart] if since.days else [],
        notes=notes,
    )


def _cells(period: Period) -> list[str]:
    minutes, reviews, new = map(period.a_day, (period.minutes, period.reviews, period.new_cards))
    return _figures(minutes, reviews, period.pass_rate, new)


def _figures(
    minutes: float | None, reviews: float | None, pass_rate: float | None, new: float | None
) -> list[str]:
    cells = ["–" if value is None else wording.number(value) for value in (minutes, reviews, new)]
    return [*cells[:2], "–" if pass_rate is None else f"{pass_rate:.1%}", cells[2]]


def _known_then_and_now(summary: ResultsSummary) -> tuple[float, float]:
    knowledge = summary.knowledge
    then = np.interp(-summary.overall.since.days, knowledge.days, knowledge.share)
    return float(then), float(knowledge.share[-1])


def _estimated(summary: ResultsSummary) -> Section:
    knowledge = summary.knowledge
    then, now = _known_then_and_now(summary)
    is_known = knowledge.studied > 0
    days = knowledge.days + summary.overall.since.days
    chart = figure(
        _("Knowledge, estimated"),
        [line(_("Knowledge"), days[is_known], knowledge.share[is_known], GREEN, showlegend=False)],
        x=axis(_("Days since {date}").format(date=summary.overall.first_day)),
        y=axis(_("Share of studied cards"), percent=True) | {"tickformat": ".1%"},
        meaning=_("You could recall about {known} of the {studied} that you have studied.").format(
            known=f"{knowledge.known[-1]:,.0f}", studied=wording.cards(int(knowledge.studied[-1]))
        ),
    )
    text = _("By our memory model, you knew {then:.1%} of your cards then, and know {now:.1%} now.")
    return Section(
        _("What you know: an estimate"),
        [text.format(then=then, now=now)],
        charts=[chart] if is_known.sum() > 1 else [],
    )


def _by_preset(presets: list[PresetResults]) -> Section:
    table = [[_("Preset"), _("Minutes a day"), _("Pass rate"), _("Verdict")]]
    for preset, results, _checks in presets:
        minutes, _reviews, pass_rate, _new = map(
            wording.change, _cells(results.before), _cells(results.since)
        )
        table.append([preset.name, minutes, pass_rate, _verdict(results)])
    return Section(_("Each preset, measured"), table=table)


def _self_check(presets: list[PresetResults]) -> Section:
    table = [[_("Cards"), _("Reviews"), _("Predicted"), _("Recalled")]]
    remarks = []
    for preset, _results, checks in presets:
        for kind, reviews, predicted, recalled, _error in checks:
            name = f"{preset.name}: {_kind_name(kind)}"
            table.append([name, f"{reviews:,}", f"{predicted:.0%}", f"{recalled:.0%}"])
        for kind in preset.settings.fallbacks:
            if kind != FEWER_STEPS or preset.has_fewer_steps:
                message = _("“{preset}”, {cards}: recall fell short of our prediction.")
                finding = message.format(preset=preset.name, cards=_kind_name(kind))
                remarks.append(f"{finding} {_remedy(kind)}")
    method = _(
        "Each day we compare your recall with our prediction, where we depart most from Anki. If "
        "it falls short beyond chance, we fall back there and tell you."
    )
    return Section(_("We check ourselves"), [*remarks, method], table=table if table[1:] else [])


def _kind_name(kind: str) -> str:
    return {
        HARD_CARDS: _("hard cards that waited longer"),
        SLOW_CARDS: _("slow cards that waited longer"),
        FEWER_STEPS: _("new cards after fewer steps"),
    }.get(kind, kind)


def _remedy(kind: str) -> str:
    if kind == FEWER_STEPS:
        return _("You can put your learning steps back under Tools > SSP-MMC > Results.")
    return _("We have fitted our models again, and such cards now wait no longer than under FSRS.")
