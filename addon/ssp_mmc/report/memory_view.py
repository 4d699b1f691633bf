"""Shows what a preset's review log says about the user's memory."""

import numpy as np

from ..memory.model import SolvableModel, state_with_stability
from ..operations.inspect_memory import MemoryFindings
from ..research.accuracy import Accuracy
from ..research.curves import ForgettingCurve, Growth
from ..translation import _
from . import wording
from .charts import BLUE, GREY, ORANGE, PALETTE, axis, dots, figure, line
from .page import Section


def memory_sections(found: MemoryFindings, *, for_export: bool = True) -> list[Section]:
    sections = [_forgetting(found.curves, found.model)]
    return [*sections, _growth(found.growth), _accuracy(found.accuracy)] if for_export else sections


def _too_little(title: str) -> Section:
    return Section(title, [_("There are too few reviews, or too few lapses, to measure this yet.")])


def _forgetting(curves: list[ForgettingCurve], model: SolvableModel) -> Section:
    title = _("How fast you forget")
    if not curves:
        return _too_little(title)
    table = [[_("Earlier answers"), _("Reviews"), _("Stability")]]
    traces = []
    for curve, colour in zip(curves, PALETTE, strict=False):
        steps = zip(curve.grades, curve.intervals, strict=True)
        name = " → ".join(
            wording.grade_name(g) + (f" ({wording.days(d)})" if d else "") for g, d in steps
        )
        table.append([name, f"{curve.reviews:,}", wording.days(curve.stability)])
        days = np.geomspace(0.5, 2 * curve.recalled.x.max(initial=2), 40)
        traces.append(
            line(
                name,
                days,
                model.recall(state_with_stability(curve.stability), days),
                colour,
                legendgroup=name,
            )
        )
        size = 4 + 12 * np.sqrt(curve.recalled.reviews / curves[0].reviews)
        traces.append(
            dots(name, *curve.recalled[:2], colour, size, legendgroup=name, showlegend=False)
        )
    text = _(
        "Reviews are grouped by the answers that came before them. Dots are the share that you "
        "recalled; lines are the best fit. Stability is the time until recall falls to 90%."
    )
    chart = figure(
        _("Forgetting curves"),
        traces,
        x=axis(_("Days since the last review"), log=True),
        y=axis(_("Recalled"), percent=True),
        meaning=_(
            "Each line is for cards that you answered in the same way. The dots show how "
            "many of them you really recalled."
        ),
    )
    answer = _("You remember 9 in 10 new cards for {days} after answering “{answers}”")
    return Section(
        answer.format(answers=table[1][0], days=table[1][2]),
        charts=[chart],
        details=Section(_("Details"), [text], table=table),
    )


def _growth(growth: Growth | None) -> Section:
    title = _("What a review gains")
    if growth is None:
        return _too_little(title)
    text = _(
        "A passed review multiplies stability S by about {a:,.1f} × S^{b:.2f} × e^({c:.2f} R), "
        "where R is the chance of recall at that moment. Dots are measured from how the next "
        "review went."
    ).format(a=growth.a, b=-growth.b, c=-growth.c)
    stability = np.geomspace(growth.by_stability.x[0], growth.by_stability.x[-1], 30)
    recall = np.linspace(growth.by_recall.x[0], growth.by_recall.x[-1], 30)
    fitted = growth.at(stability=growth.usual_stability, recall=recall)
    times = axis(_("Growth (times)"), zero=True)
    by_stability = [
        dots(_("Measured"), *growth.by_stability[:2], BLUE),
        line(
            _("Fit, at the usual R"),
            stability,
            growth.at(stability=stability, recall=growth.usual_recall),
            BLUE,
        ),
    ]
    by_recall = [
        dots(_("Measured"), *growth.by_recall[:2], BLUE),
        line(_("Fit, at the usual S"), recall, fitted, BLUE),
        line(_("Expected: growth × R"), recall, fitted * recall, ORANGE, "dash"),
    ]
    young, old = growth.at(stability=stability[[0, -1]], recall=growth.usual_recall)
    charts = [
        figure(
            _("Growth by stability"),
            by_stability,
            x=axis(_("Stability (days)"), log=True),
            y=times,
            meaning=_(
                "A pass makes your youngest memories last {young:.1f} times as long, and your "
                "oldest {old:.1f} times."
            ).format(young=young, old=old),
        ),
        figure(
            _("Growth by recall"),
            by_recall,
            x=axis(_("Chance of recall"), percent=True),
            y=times,
            meaning=_(
                "Your late passes gain {late:.1f} times, and your early ones {early:.1f}."
            ).format(late=fitted[0], early=fitted[-1]),
        ),
    ]
    return Section(title, charts=charts, details=Section(_("Details"), [text]))


def _accuracy(scores: dict[str, Accuracy]) -> Section:
    title = _("How well the models predict you")
    if not scores:
        return _too_little(title)
    table = [[_("Model"), _("Log loss"), "AUC"]]
    table += [[name, f"{score.log_loss:.3f}", f"{score.auc:.3f}"] for name, score in scores.items()]
    traces = [line(_("Perfect"), [0, 1], [0, 1], GREY, "dot")]
    for name, colour in zip(list(scores)[:-1], PALETTE, strict=False):
        traces.append(line(name, *scores[name].calibration[:2], colour, mode="lines+markers"))
    text = _(
        "Tested on your latest 30% of reviews, which the fit never saw. A lower log loss is "
        "better. "
        "AUC is the chance that a recalled card was ranked above a forgotten one; 0.5 is guessing."
    )
    chart = figure(
        _("Calibration"),
        traces,
        x=axis(_("Predicted"), percent=True),
        y=axis(_("Recalled"), percent=True),
        meaning=_("The nearer to the dotted line, the better. Best for you: {model}.").format(
            model=min(scores, key=lambda name: scores[name].log_loss)
        ),
    )
    return Section(title, charts=[chart], details=Section(_("Details"), [text], table=table))
