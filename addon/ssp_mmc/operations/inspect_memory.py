"""Measures a preset's memory: forgetting, growth, and how well each model predicts it."""

from ..anki_io.optimizer import fit_parameters, fit_until
from ..anki_io.presets import anki_fsrs
from ..anki_io.queries import sort_field
from ..memory.accuracy import Accuracy, accuracies, split_time
from ..memory.curves import forgetting_curves, stability_growth
from ..memory.history import Histories
from ..memory.models.exponential import Exponential
from ..memory.replay import trace
from ..scheduling.findings import MemoryFindings, costliest_cards
from ..scheduling.preset import Preset
from ..translation import _
from .collection import CollectionView
from .solve import measure_preset, model_of, policy_of


def inspect_memory(view: CollectionView, preset: Preset) -> MemoryFindings:
    group = view.all_cards.group_of(preset)
    histories = group.histories
    # Default parameters would pass their own error off as a trait of the user.
    has_defaults = preset.baseline.is_fsrs and not preset.anki_parameters
    model = fit_parameters(view.col, group) if has_defaults else model_of(view, preset)
    costliest = costliest_cards(policy_of(view, preset), measure_preset(view, preset))
    return MemoryFindings(
        model=model,
        curves=forgetting_curves(histories, model),
        growth=stability_growth(histories, model, trace(histories, model, group.seeds(model))),
        accuracy=_accuracy(view, histories),
        costliest=costliest,
        card_texts={card.id: sort_field(view.col, card.id) for card in costliest},
    )


def _accuracy(view: CollectionView, histories: Histories) -> dict[str, Accuracy]:
    if (start_ms := split_time(histories)) is None:
        return {}
    models = {
        _("FSRS, fitted to you"): fit_until(view.col, histories, start_ms),
        _("FSRS, default parameters"): anki_fsrs(()),
        _("The paper's model, its own constants"): Exponential(),
    }
    return accuracies(histories, models, start_ms, _("Always your earlier pass rate"))
