"""Shows the policy matrix as a table and as a heat map."""

import numpy as np

from ..calibration.calibrated_policy import CalibratedPolicy
from ..memory.arrays import Array
from ..memory.model import MAX_STABILITY, MIN_STABILITY, State
from ..simulation.cards import SimulatedCards
from ..translation import _
from . import wording
from .charts import axis, dots, figure, listed
from .page import Section

_MOST_DOTS = 1500


def policy_grid(policy: CalibratedPolicy) -> tuple[Array, Array, Array]:
    """Returns three grids: difficulty, stability, and the policy's interval in whole days.

    The intervals are for a card that takes the usual time to answer.
    """
    nodes = policy.matrix.difficulties
    difficulties = np.union1d(nodes, (nodes[1:] + nodes[:-1]) / 2)
    stabilities = np.geomspace(MIN_STABILITY, MAX_STABILITY, 400)
    difficulty, stability = np.meshgrid(difficulties, stabilities, indexing="ij")
    return difficulty, stability, policy.interval(State(difficulty, stability))


def policy_section(policy: CalibratedPolicy, cards: SimulatedCards) -> Section:
    difficulty, stability, days = (part[:, 140:380:3] for part in policy_grid(policy))
    settings = policy.problem.settings
    heat_map = {
        "type": "heatmap",
        "x": listed(stability[0]),
        "y": listed(wording.difficulty_share(difficulty[:, 0])),
        "z": listed(policy.learner.model.recall(State(difficulty, stability), days)),
        "customdata": listed(days),
        "zmin": settings.retention_floor,
        "zmax": settings.retention_ceiling,
        "colorscale": [[0, "#f2a541"], [0.45, "#f5ecd0"], [0.75, "#8ec5e8"], [1, "#2b7de9"]],
        "colorbar": {
            "tickformat": ".0%",
            "thickness": 12,
            "title": {"text": _("Review when recall falls to"), "side": "right"},
        },
        "hovertemplate": _("Wait %{customdata} days, until recall is %{z:.0%}") + "<extra></extra>",
    }
    shown = cards.resampled(min(cards.size, _MOST_DOTS * cards.size // max(cards.studied, 1)))
    own_difficulty, own_stability = shown.state(policy.learner.model)
    own = dots(
        _("Your cards"),
        own_stability,
        wording.difficulty_share(own_difficulty),
        "rgba(20,20,20,.55)",
        4.5,
        hoverinfo="skip",
        showlegend=True,
    )
    own["marker"]["line"] = {"color": "rgba(255,255,255,.7)", "width": 0.6}
    text = _(
        "Each dot is one of your cards. In the blue area, cards come back while you "
        "still know them well. In the orange area, they wait longer. Point at the "
        "chart to see an interval."
    )
    note = _("This is for a card that takes your usual time. Slower cards wait longer.")
    x = axis(_("Days that the memory lasts (stability)"), log=True) | {
        "dtick": 1,
        "range": listed(np.log10(stability[0, [0, -1]])),
    }
    chart = figure(
        _("When each card comes back"),
        [heat_map, own],
        x=x,
        y=axis(_("Difficulty"), percent=True) | {"range": [-0.01, 1.01]},
        meaning=text,
    )
    return Section(
        _meaning(policy, shown.state(policy.learner.model)), charts=[chart], notes=[note]
    )


def _meaning(policy: CalibratedPolicy, cards: State) -> str:
    if not cards[0].size:
        return _("Your cards will appear here once you have studied some")
    recall = policy.learner.model.recall(cards, policy.interval(cards))
    return _("Most cards come back when your chance of recall is {range}").format(
        range=wording.share_range(np.percentile(recall, [10, 90]))
    )
