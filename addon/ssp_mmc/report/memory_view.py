"""What a preset's review log says about the user's memory."""

import numpy as np

from ..collection.fitting import fit_parameters, fit_until
from ..collection.presets import Preset, fsrs_model
from ..collection.study import Study
from ..memory.exponential import Exponential
from ..memory.history import Histories
from ..memory.model import MemoryModel, State
from ..memory.replay import trace
from ..translation import _
from . import wording
from .accuracy import accuracies, split_time
from .charts import BLUE, GREEN, GREY, ORANGE, PALETTE, axis, dots, figure, line
from .fits import ForgettingCurve, Growth, forgetting_curves, stability_growth
from .page import Section

_COSTLIEST = 10
_LONGEST_TEXT = 60


def memory_sections(study: Study, preset: Preset) -> list[Section]:
    group = study.whole.group_of(preset)
    # Default parameters would pass their own error off as a trait of the user.
    model = fit_parameters(study.col, group) if preset.parameters == () else study.model(preset)
    histories = group.histories
    growth = stability_growth(histories, model, trace(histories, model, group.seeds(model)))
    return [
        _forgetting(forgetting_curves(histories, model), model),
        _growth(growth),
        _accuracy(study, histories),
        _costliest(study, preset),
    ]


def _too_little(title: str) -> Section:
    return Section(title, [_("There are too few reviews, or too few lapses, to measure this yet.")])


def _forgetting(curves: list[ForgettingCurve], model: MemoryModel) -> Section:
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
            line(name, days, model.recall(days, curve.stability), colour, legendgroup=name)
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
        axis(_("Days since the last review"), log=True),
        axis(_("Recalled"), percent=True),
    )
    return Section(title, [text], table=table, charts=[chart])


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
    fitted = growth.at(growth.usual_stability, recall)
    times = axis(_("Growth (times)"), zero=True)
    by_stability = [
        dots(_("Measured"), *growth.by_stability[:2], BLUE),
        line(_("Fit, at the usual R"), stability, growth.at(stability, growth.usual_recall), BLUE),
    ]
    by_recall = [
        dots(_("Measured"), *growth.by_recall[:2], BLUE),
        line(_("Fit, at the usual S"), recall, fitted, BLUE),
        line(_("Expected: growth × R"), recall, fitted * recall, ORANGE, "dash"),
    ]
    charts = [
        figure(
            _("Growth by stability"), by_stability, axis(_("Stability (days)"), log=True), times
        ),
        figure(_("Growth by recall"), by_recall, axis(_("Chance of recall"), percent=True), times),
    ]
    return Section(title, [text], charts=charts)


def _accuracy(study: Study, histories: Histories) -> Section:
    title = _("How well the models predict you")
    if (start_ms := split_time(histories)) is None:
        return _too_little(title)
    models = {
        _("FSRS, fitted to you"): fit_until(study.col, histories, start_ms),
        _("FSRS, default parameters"): fsrs_model(()),
        _("The paper's model, its own constants"): Exponential(),
    }
    scores = accuracies(histories, models, start_ms, _("Always your earlier pass rate"))
    table = [[_("Model"), _("Log loss"), "AUC"]]
    table += [[name, f"{score.log_loss:.3f}", f"{score.auc:.3f}"] for name, score in scores.items()]
    traces = [line(_("Perfect"), [0, 1], [0, 1], GREY, "dot")]
    for name, colour in zip(models, (BLUE, ORANGE, GREEN), strict=True):
        traces.append(line(name, *scores[name].calibration[:2], colour, mode="lines+markers"))
    text = _(
        "Tested on your latest 30% of reviews, which the fit never saw. A lower log loss is "
        "better. "
        "AUC is the chance that a recalled card was ranked above a forgotten one; 0.5 is guessing."
    )
    chart = figure(
        _("Calibration"),
        traces,
        axis(_("Predicted"), percent=True),
        axis(_("Recalled"), percent=True),
    )
    return Section(title, [text], table=table, charts=[chart])


def _costliest(study: Study, preset: Preset) -> Section:
    title = _("Your costliest cards")
    measured = study.measure(preset)
    if not measured.deck.studied:
        return _too_little(title)
    tuning = study.tuning(preset)
    deck = measured.deck
    price = tuning.scheduler.card_price(deck.evidence, deck.weight)
    pace = tuning.learner.spread.expected_pace(deck.evidence)
    cost = pace * tuning.matrix.cost(deck.state, price)
    # Two equal memories that join to stability S have 2 S each, as S = Sa Sb / (Sa + Sb).
    split = pace * tuning.matrix.cost(State(deck.difficulty, 2 * deck.stability), price)
    assert study.col.db
    table = [[_("Card"), _("Stability"), _("Cost to come"), _("Splitting might save")]]
    for card in np.argsort(-cost)[:_COSTLIEST]:
        query = "select sfld from notes where id = (select nid from cards where id = ?)"
        text = str(study.col.db.scalar(query, int(measured.card_ids[card])))[:_LONGEST_TEXT]
        figures = map(wording.study_time, (cost[card], max(cost[card] - split[card], 0)))
        table.append([text, wording.days(deck.stability[card]), *figures])
    text = _(
        "Cost to come is the study time ahead, with what you will forget meanwhile counted as "
        "time too. "
        "A split is taken to give two cards, each twice as stable and half as long to answer."
    )
    return Section(title, [text], table=table)
