"""Shows a comparison of schedulers in words, a table and charts."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from ..cards.preset import Preset
from ..research.comparison import CHARTED, OURS, Comparison
from ..simulation.outcome import Outcome
from ..translation import _
from . import wording
from .charts import BLUE, GREEN, GREY, ORANGE, Figure, axis, dots, figure, line, smoothed
from .forecast_view import forecast_section
from .page import Section

_COLOURS = dict(zip(CHARTED, (BLUE, ORANGE, GREEN), strict=True))


def scheduler_name(key: str) -> str:
    return {
        OURS: "SSP-MMC",
        f"{OURS}-target": _("SSP-MMC, target goal"),
        f"{OURS}-knowledge": _("SSP-MMC, knowledge goal"),
        "fsrs": "FSRS",
        "sm2": _("Anki's SM-2"),
        "threshold": _("Review at 90% recall"),
        "half-life": _("Review at the half-life"),
        "sm0": "SM-0",
        "sm2-original": _("Original SM-2"),
        "sm4": "SM-4",
        "leitner": _("Leitner boxes"),
        "table": _("Fixed table"),
        "paper-anki": _("The paper's stand-in for Anki"),
        "final-pass": _("Best retention, then a final pass"),
    }.get(key, key)


def comparison_sections(
    comparison: Comparison, preset: Preset | None, *, with_charts: bool = True
) -> list[Section]:
    sections = [_comparison_section(comparison, with_charts=with_charts)]
    if comparison.policies:
        fewer = bool(preset and preset.has_fewer_steps)
        sections.insert(
            0, forecast_section(comparison.policies, preset, fewer_steps=fewer, with_chart=False)
        )
    return sections


def _comparison_section(comparison: Comparison, *, with_charts: bool) -> Section:
    cards = comparison.world.cards
    setting = _("Simulated under one memory model: {cards}, {new} new a day, for {days}.").format(
        cards=wording.cards(round(cards.size * cards.scale)),
        new=wording.number(cards.new_per_day * cards.scale),
        days=wording.days(comparison.world.days),
    )
    legend = _(
        "Knowledge is the share of studied cards that you could recall, averaged over all days. "
        "A card is mastered at a stability of {days}."
    ).format(days=wording.days(comparison.target))
    keeps_up = comparison.world.limits.are_absent
    return Section(
        _("How the schedulers compare, if you study every due card")
        if keeps_up
        else _("How the schedulers compare"),
        [*verdicts(comparison), *comparison.notes],
        table=_table(comparison),
        charts=_charts(comparison) if with_charts else [],
        notes=[f"{setting} {legend}"],
    )


def verdicts(comparison: Comparison) -> list[str]:
    lines = [
        _saving_verdict(comparison, key)
        for key, saving in comparison.savings.items()
        # A win over the user's own scheduler is left out here. The forecast section already reports
        # it, and the page should give only one figure for it.
        if not (key == comparison.present_scheduler and saving and saving.is_win)
    ]
    if comparison.is_exam or comparison.is_paper:

        def merit(key: str) -> float:
            figures = comparison.figures(key)
            return float(
                figures["exam_recall"]
                if comparison.is_exam
                else -(figures["days_to_master"] or 1e9)
            )

        best = max((key for key in comparison.outcomes if key != OURS), key=merit)
        if merit(OURS) > merit(best):
            lines.append(
                _("SSP-MMC does best here. Next is: {rival}.").format(rival=scheduler_name(best))
            )
        else:
            lines.append(
                _("SSP-MMC does not win here. At least as good: {rival}.").format(
                    rival=scheduler_name(best)
                )
            )
    return lines


def _saving_verdict(comparison: Comparison, key: str) -> str:
    rival = scheduler_name(key)
    saving = comparison.savings[key]
    if saving is None:
        ours = comparison.outcomes[OURS].score.knowledge
        best = comparison.curves[key].points[-1, 1]
        if ours > best:
            return _("No setting of {rival} that was tried knows as much as SSP-MMC.").format(
                rival=rival
            )
        return _("SSP-MMC does not win: {rival} knows more at every setting worth using.").format(
            rival=rival
        )
    if saving.is_win:
        message = _(
            "For the same knowledge, SSP-MMC takes {share:.1%} (± {error:.1%}) less time than "
            "{rival}."
        )
    elif saving.share < -2 * saving.error:
        message = _(
            "SSP-MMC does not win: for the same knowledge it takes {share:.1%} (± {error:.1%}) "
            "more time than {rival}."
        )
    else:
        message = _(
            "SSP-MMC does not win: its {share:.1%} difference from {rival} is within the "
            "simulation's error (± {error:.1%})."
        )
    return message.format(share=abs(saving.share), error=saving.error, rival=rival)


def _table(comparison: Comparison) -> list[list[str]]:
    columns: dict[str, tuple[str, Callable[[float], str]]] = {
        "minutes_per_day": (_("Minutes a day"), wording.number),
        "knowledge_share": (_("Knowledge"), "{:.1%}".format),
        "pass_rate": (_("Pass rate"), "{:.0%}".format),
        "mastered": (_("Mastered"), "{:,}".format),
        "days_to_master": (_("Days to master 6,000"), str),
        "exam_recall": (_("Recall on the day"), "{:.1%}".format),
        "peak_minutes": (_("Longest day"), wording.number),
    }
    rows = {key: comparison.figures(key) for key in comparison.outcomes}
    columns = {name: column for name, column in columns.items() if name in rows[OURS]}
    return [
        [_("Scheduler"), *(title for title, _show in columns.values())],
        *(
            [
                scheduler_name(key),
                *(
                    "–" if row[name] is None else show(row[name])
                    for name, (_title, show) in columns.items()
                ),
            ]
            for key, row in rows.items()
        ),
    ]


def _charts(comparison: Comparison) -> list[Figure]:
    def over_time(
        title: str, unit: str, series: Callable[[Outcome], tuple[ArrayLike, ArrayLike]]
    ) -> Figure:
        ends = {
            key: wording.number(np.ravel(series(comparison.outcomes[key])[1])[-1])
            for key in _COLOURS
        }
        meaning = _("At the end: {ours} with SSP-MMC, {fsrs} with FSRS and {sm2} with SM-2.")
        traces = [
            line(scheduler_name(key), *series(comparison.outcomes[key]), colour)
            for key, colour in _COLOURS.items()
        ]
        return figure(
            title,
            traces,
            x=axis(_("Days from now")),
            y=axis(unit, zero=True),
            meaning=meaning.format(ours=ends[OURS], fsrs=ends["fsrs"], sm2=ends["sm2"]),
        )

    charts = [
        over_time(_("Study time"), _("Minutes a day"), lambda run: smoothed(run.daily_minutes)),
        over_time(
            _("Knowledge"),
            _("Cards you could recall"),
            lambda run: (run.knowledge_days, run.knowledge),
        ),
        over_time(_("Mastered"), _("Cards"), lambda run: smoothed(run.daily_mastered)),
    ]
    return [_trade_off(comparison), *charts] if comparison.curves else charts


def _trade_off(comparison: Comparison) -> Figure:
    traces = []
    for key, colour in _COLOURS.items():
        score = comparison.outcomes[key].score
        name = scheduler_name(key)
        if key in comparison.curves:
            _dial, knowledge, minutes = comparison.curves[key].points.T
            traces.append(line(name, minutes, knowledge, colour, showlegend=False))
        traces.append(dots(name, [score.minutes], [score.knowledge], colour, 10))
    scores = {
        key: outcome.score for key, outcome in comparison.outcomes.items() if key not in _COLOURS
    }
    spent = [s.minutes for s in scores.values()]
    known = [s.knowledge for s in scores.values()]
    traces.append(dots(_("Others"), spent, known, GREY, 6, text=list(map(scheduler_name, scores))))
    ours = comparison.outcomes[OURS].score
    return figure(
        _("The trade-off: higher and further left is better"),
        traces,
        x=axis(_("Minutes a day")) | {"range": [0.35 * ours.minutes, 2.6 * ours.minutes]},
        y=axis(_("Knowledge"))
        | {"range": [ours.knowledge - 2 * ours.forgotten, ours.knowledge + ours.forgotten]},
        meaning=_("With SSP-MMC, {minutes} minutes a day keep {cards} in your memory.").format(
            minutes=wording.number(ours.minutes), cards=wording.cards(round(ours.knowledge))
        ),
    )
