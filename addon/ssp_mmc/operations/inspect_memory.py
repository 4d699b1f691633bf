"""Measures how a preset's cards are forgotten and grow stable, and how well models predict it."""

from ..anki_io.queries import sort_field
from ..anki_io.tables import MANY_IDS, find_cards
from ..cards.preset import Preset
from ..memory.answer_times import measure_answer_times
from ..memory.fitting import TrainingLog, fit
from ..memory.habits import Habits, measure_habits
from ..memory.history import Histories
from ..memory.model import MemoryModel
from ..memory.models.exponential import Exponential
from ..memory.models.fsrs6 import Fsrs6
from ..memory.models.fsrs7 import Fsrs7
from ..memory.models.sbd import Sbd
from ..research.accuracy import Accuracy, accuracies, split_time
from ..research.curves import forgetting_curves, stability_growth
from ..research.findings import MemoryFindings, costliest_cards
from ..translation import _
from .collection import CollectionView
from .solve import measure_for_policy, policy_of


def inspect_memory(view: CollectionView, preset: Preset) -> MemoryFindings:
    group = view.all_cards.group_of(preset)
    histories = group.histories
    policy = policy_of(view, preset)
    model = policy.learner.solvable_model
    costliest = costliest_cards(policy, measure_for_policy(view, preset, policy))
    return MemoryFindings(
        model=model,
        curves=forgetting_curves(histories, model),
        growth=stability_growth(histories, model, group.trace(model)),
        accuracy=_accuracy(histories),
        costliest=costliest,
        card_texts={card.id: sort_field(view.col, card.id) for card in costliest},
    )


def sampled_habits(view: CollectionView, preset: Preset) -> Habits:
    """Measures the user's habits on a few thousand cards, so that it is quick in any collection."""
    card_ids = find_cards(view.col, f"did:{','.join(map(str, preset.deck_ids))} -is:new")
    sample = card_ids[:: len(card_ids) // MANY_IDS + 1]
    histories = view.cards(sample).group_of(preset).histories
    return measure_habits(histories, measure_answer_times(histories))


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
