"""Measures a preset's memory: forgetting, growth, and how well each model predicts it."""

from ..anki_io.queries import sort_field
from ..memory.accuracy import Accuracy, accuracies, split_time
from ..memory.curves import forgetting_curves, stability_growth
from ..memory.fitting import TrainingLog, fit
from ..memory.history import Histories
from ..memory.model import MemoryModel
from ..memory.models.exponential import Exponential
from ..memory.models.fsrs6 import Fsrs6
from ..memory.models.fsrs7 import Fsrs7
from ..memory.models.sbd import Sbd
from ..memory.replay import trace
from ..scheduling.findings import MemoryFindings, costliest_cards
from ..scheduling.preset import Preset
from ..translation import _
from .collection import CollectionView
from .solve import cards_for, policy_of


def inspect_memory(view: CollectionView, preset: Preset) -> MemoryFindings:
    group = view.all_cards.group_of(preset)
    histories = group.histories
    policy = policy_of(view, preset)
    model = policy.learner.solvable_model
    costliest = costliest_cards(policy, cards_for(view, preset, policy))
    return MemoryFindings(
        model=model,
        curves=forgetting_curves(histories, model),
        growth=stability_growth(histories, model, trace(histories, model, group.seeds(model))),
        accuracy=_accuracy(histories),
        costliest=costliest,
        card_texts={card.id: sort_field(view.col, card.id) for card in costliest},
    )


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
