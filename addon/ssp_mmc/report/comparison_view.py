"""Shows a comparison of schedulers in words, a table and charts."""

from collections.abc import Callable, Iterator
from math import inf

import numpy as np
from numpy.typing import ArrayLike

from ..calibration.calibrated_policy import CalibratedPolicy
from ..research.comparison import CHARTED, OURS, Comparison
from ..simulation.outcome import Outcome
from ..translation import _
from . import wording
from .charts import BLUE, GREEN, ORANGE, Figure, axis, figure, line, smoothed
from .forecast_view import budget_advice
from .log_view import log_findings
from .page import Section

_COLOURS = dict(zip(CHARTED, (BLUE, ORANGE, GREEN), strict=True))


def scheduler_name(key: str) -> str:
    return {
        OURS: "SSP-MMC",
        f"{OURS}-target": _("SSP-MMC, target goal"),
        f"{OURS}-knowledge": _("SSP-MMC, knowledge goal"),
        "fsrs": "FSRS",
        "sm2": "SM-2",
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


def comparison_sections(comparison: Comparison, *, with_charts: bool = True) -> list[Section]:
    charts = _charts(comparison) if with_charts else []
    if not comparison.policy:
        return [
            Section(
                _best_here(comparison),
                table=_table(comparison),
                charts=charts,
                notes=[_setting(comparison)],
            )
        ]

    details = Section(
        _("More schedulers and details"),
        [
            _("Here each scheduler has its usual settings, so they do not remember equally much."),
            *comparison.notes,
        ],
        table=_table(comparison),
        notes=[_setting(comparison), *_errors(comparison)],
    )
    section = Section(
        _answer(comparison),
        list(_remarks(comparison, comparison.policy)),
        table=_minutes_at_equal_knowledge(comparison),
        charts=charts[:1],
        exported_charts=charts[1:],
        details=details,
    )
    return [section]


def _answer(comparison: Comparison) -> str:
    """Compares us with the scheduler that the user has now."""
    key = comparison.present_scheduler
    saving = comparison.savings[key]
    if saving is None:
        knows_more = (
            comparison.outcomes[OURS].score.knowledge > comparison.curves[key].points[-1, 1]
        )
        message = _("With {rival}, you would remember more than with these settings")
        if knows_more:
            message = _("With SSP-MMC, you would remember more than with any setting of {rival}")
    elif saving.is_win:
        message = _("To remember as much, SSP-MMC takes {share:.0%} less time than {rival}")
    elif saving.share < -2 * saving.error:
        message = _("To remember as much, SSP-MMC takes {share:.0%} more time than {rival}")
    else:
        message = _("To remember as much, SSP-MMC takes about as long as {rival}")
    return message.format(share=abs(saving.share) if saving else 0, rival=scheduler_name(key))


def _remarks(comparison: Comparison, policy: CalibratedPolicy) -> Iterator[str]:
    if not policy.forecast.has_history:
        yield _("There is no review history yet, so this is for made-up cards.")
    period = _(
        "This is simulated over {period}, for someone who studies every due card. The "
        "forecast for your own habits can differ."
    )
    if not comparison.world.limits.are_absent:
        period = _("This is simulated over {period}, within your daily limits.")
    yield period.format(period=wording.period(comparison.world.days))
    yield from log_findings(policy)
    if (count := comparison.fitting_new_per_day) is not None:
        yield budget_advice(count)


def _minutes_at_equal_knowledge(comparison: Comparison) -> list[list[str]]:
    ours = comparison.outcomes[OURS].score
    header = _("Minutes a day to remember {share:.0%} of your cards")
    table = [[_("Scheduler"), header.format(share=ours.knowledge_share)]]
    table.append([scheduler_name(OURS), wording.number(ours.minutes)])
    for key in sorted(comparison.savings, key=lambda key: key != comparison.present_scheduler):
        name = scheduler_name(key)
        if key == comparison.present_scheduler:
            name = _("{scheduler} (set in your deck options)").format(scheduler=name)
        saving = comparison.savings[key]
        minutes = wording.number(ours.minutes / (1 - saving.share)) if saving else None
        table.append([name, minutes or _("no setting gives that")])
    return table


def _errors(comparison: Comparison) -> Iterator[str]:
    message = _("The saving against {rival} has a standard error of {error:.1%} in the simulation.")
    for key, saving in comparison.savings.items():
        if saving:
            yield message.format(rival=scheduler_name(key), error=saving.error)


def _setting(comparison: Comparison) -> str:
    cards = comparison.world.cards
    message = _(
        "The simulation has {cards}, with {new} new ones a day, and lasts {period}. A card counts "
        "as mastered once you would remember it for {target}."
    )
    return message.format(
        cards=wording.cards(round(cards.size * cards.scale)),
        new=wording.number(cards.new_per_day * cards.scale),
        period=wording.period(comparison.world.days),
        target=wording.days(comparison.target),
    )


def _best_here(comparison: Comparison) -> str:
    """Ranks the schedulers by their recall at an exam, or by their days to master the cards."""

    def merit(key: str) -> float:
        figures = comparison.figures(key)
        if comparison.is_exam:
            return float(figures["exam_recall"])
        return -float(figures["days_to_master"] or inf)

    best = max((key for key in comparison.outcomes if key != OURS), key=merit)
    message = _("SSP-MMC does best here, and the next best is “{rival}”")
    if merit(OURS) <= merit(best):
        message = _("SSP-MMC does not win here, because “{rival}” is at least as good")
    return message.format(rival=scheduler_name(best))


def _table(comparison: Comparison) -> list[list[str]]:
    columns: dict[str, tuple[str, Callable[[float], str]]] = {
        "minutes_per_day": (_("Minutes a day"), wording.number),
        "knowledge_share": (_("Cards you remember"), "{:.1%}".format),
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
        if key in comparison.curves:
            _dial, knowledge, minutes = comparison.curves[key].points.T
            traces.append(line(scheduler_name(key), minutes, knowledge, colour))
    ours = comparison.outcomes[OURS].score
    return figure(
        _("What more or less time would bring"),
        traces,
        x=axis(_("Minutes a day")) | {"range": [0.35 * ours.minutes, 2.6 * ours.minutes]},
        y=axis(_("Cards you could recall"))
        | {"range": [ours.knowledge - 2 * ours.forgotten, ours.knowledge + ours.forgotten]},
        meaning=_(
            "Each line shows one scheduler, set to take less or more time. Higher is better."
        ),
    )
