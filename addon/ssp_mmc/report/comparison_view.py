"""A comparison of schedulers, in words, a table and charts."""

from collections.abc import Callable

from ..calibration.comparison import OURS, Comparison
from ..memory.arrays import Array
from ..translation import _
from . import wording
from .charts import BLUE, GREEN, GREY, ORANGE, Figure, axis, dots, figure, line, smoothed
from .page import Section

_COLOURS = {OURS: BLUE, "fsrs": ORANGE, "sm2": GREEN}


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


def comparison_section(comparison: Comparison, *, with_charts: bool = True) -> Section:
    cards = comparison.world.cards
    setting = _("Simulated: {cards}, {new} new a day, for {days}.").format(
        cards=wording.cards(round(cards.size * cards.scale)),
        new=wording.number(cards.new_per_day * cards.scale),
        days=wording.days(comparison.world.days),
    )
    legend = _(
        "Knowledge is the number of cards that you could recall, averaged over all days. "
        "A card is mastered at a stability of {days}."
    ).format(days=wording.days(comparison.target))
    return Section(
        _("How the schedulers compare"),
        [*verdicts(comparison), *comparison.notes],
        table=_table(comparison),
        charts=_charts(comparison) if with_charts else [],
        notes=[f"{setting} {legend}"],
    )


def verdicts(comparison: Comparison) -> list[str]:
    lines = [_saving_verdict(comparison, key) for key in comparison.savings]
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
    if comparison.fitting_new_per_day is not None:
        lines.append(budget_advice(comparison.fitting_new_per_day))
    return lines


def budget_advice(new_per_day: int) -> str:
    return _(
        "At today's level of knowledge, the budget has room for {count} new cards a day."
    ).format(count=new_per_day)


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
    if saving.share > 2 * saving.error:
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
        "knowledge": (_("Knowledge"), "{:,.0f}".format),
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
    def over_time(title: str, unit: str, daily: Callable[[str], Array]) -> Figure:
        traces = [
            line(scheduler_name(key), *smoothed(daily(key)), colour)
            for key, colour in _COLOURS.items()
        ]
        return figure(title, traces, axis(_("Days from now")), axis(unit, zero=True))

    outcomes = comparison.outcomes
    charts = [
        over_time(_("Study time"), _("Minutes a day"), lambda key: outcomes[key].daily_minutes),
        over_time(
            _("Knowledge"), _("Cards you could recall"), lambda key: outcomes[key].daily_knowledge
        ),
        over_time(
            _("Mastered"), _("Cards"), lambda key: outcomes[key].daily_mastered(comparison.target)
        ),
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
        axis(_("Minutes a day")) | {"range": [0.35 * ours.minutes, 2.6 * ours.minutes]},
        axis(_("Knowledge"))
        | {"range": [ours.knowledge - 2 * ours.forgotten, ours.knowledge + ours.forgotten]},
    )
