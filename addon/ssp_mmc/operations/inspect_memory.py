"""Measures how a preset's cards are forgotten and grow stable, and how well models predict it."""

from typing import NamedTuple

from ..cards.preset import Preset
from ..memory.fitting import TrainingLog, fit
from ..memory.habits import Habits, measure_habits
from ..memory.history import Histories
from ..memory.model import MemoryModel, SolvableModel
from ..memory.models.exponential import Exponential
from ..memory.models.fsrs6 import Fsrs6
from ..memory.models.fsrs7 import Fsrs7
from ..memory.models.sbd import Sbd
from ..research.accuracy import Accuracy, accuracies, split_time
from ..research.curves import ForgettingCurve, Growth, forgetting_curves, stability_growth
from ..translation import _
from .collection import CollectionView
from .solve import policy_of


class MemoryFindings(NamedTuple):
    model: SolvableModel
    curves: list[ForgettingCurve]
    growth: Growth | None
    # The keys are the models' titles. This is empty if there are too few reviews to test on.
    accuracy: dict[str, Accuracy]


def inspect_memory(view: CollectionView, preset: Preset) -> MemoryFindings:
    group = view.all_cards.group_of(preset)
    histories = group.histories
    policy = policy_of(view, preset)
    model = policy.learner.solvable_model
    return MemoryFindings(
        model=model,
        curves=forgetting_curves(histories, model),
        growth=stability_growth(histories, model, group.trace(model)),
        accuracy=_accuracy(histories),
    )


def sampled_habits(view: CollectionView, preset: Preset) -> Habits:
    """Measures the user's habits on a few thousand cards, so that it is quick in any collection."""
    group = view.sample_of(preset)
    return measure_habits(group.histories, group.times)


def _accuracy(histories: Histories) -> dict[str, Accuracy]:
    if (start_ms := split_time(histories)) is None:
        return {}
    earlier = TrainingLog.of(histories, until_ms=start_ms)
    fitted = _("{model}, fitted to you")
    models: dict[str, MemoryModel] = {
        fitted.format(model="FSRS-6"): fit(Fsrs6(), earlier),
        fitted.format(model="FSRS-7"): fit(Fsrs7(), earlier),
        fitted.format(model="SBD"): fit(Sbd(), earlier),
        _("FSRS, default parameters"): Fsrs6(),
        _("The paper's model, its own constants"): Exponential(),
    }
    return accuracies(histories, models, start_ms, _("Always your earlier pass rate"))
