"""Hands presets back to Anki's own scheduler. Stopping needs no policy, so it always works."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from ..anki_io.queries import read_stored_states
from ..cards.snapshot import CardRows, CardSnapshot, PresetCards
from ..dates.follow_policy import follow_policy
from ..dates.plan import Moves, Plan
from ..dates.plan_builder import MovableCards, PlanBuilder, WantedIntervals
from ..memory.arrays import Array, joined, select
from ..memory.models.fsrs6 import Fsrs6
from ..schedulers.anki_sm2 import AnkiSm2
from ..settings import SettingsChange
from ..translation import _
from .change_settings import changes_to_switch_off
from .collection import CollectionView
from .first_dates import cards_with_original_dates
from .reschedule import with_card_texts


def plan_stop(view: CollectionView, preset_id: int | None = None) -> Plan:
    """Returns a plan that stops one preset, or all presets if `preset_id` is None."""
    return plan_switching_off(view, changes_to_switch_off(view.col, preset_id))


def plan_switching_off(view: CollectionView, changes: Mapping[int, SettingsChange]) -> Plan:
    """Returns a plan that stops the presets which these changes switch off.

    A card that has not been answered since switching on gets its own old date. Any other card gets
    the date that Anki would have given at its last answer.
    """
    snapshot = view.all_cards
    is_stopping = np.array([preset.is_on and preset.id in changes for preset in view.presets])
    is_chosen = is_stopping[view.presets.numbers(snapshot.cards.deck)]
    plan = plan_ankis_dates(view, is_chosen, _("Stop using SSP-MMC"))
    stays_on = tuple(preset.name for preset in view.presets.enabled if preset.id not in changes)
    return with_card_texts(view, replace(plan, settings=dict(changes), stays_on=stays_on))


def plan_ankis_dates(view: CollectionView, is_chosen: Array, title: str) -> Plan:
    """Returns a plan that gives these rows of `view.all_cards` the dates of Anki's scheduler."""
    snapshot = view.all_cards
    former, has_old_date = cards_with_original_dates(view)
    has_old_date &= is_chosen

    answered = snapshot.narrowed(is_chosen & ~has_old_date)
    movable = MovableCards.in_review(answered)
    groups = movable.groups(answered)
    wanted = [WantedIntervals(group, _anki_intervals(view, group)) for group in groups]
    builder = PlanBuilder(snapshot.narrowed(is_chosen), movable, wanted, view.cards_due)
    # The old dates go in first, so that the other cards are balanced around them.
    places = np.flatnonzero(has_old_date[builder.rows])
    builder.dates.move(places, former.due[builder.rows[places]] - view.clock.today)
    follow_policy(builder.dates)
    plan = builder.build(title)

    to_new_dates = select(plan.moves, ~np.isin(plan.moves.card_id, former.id[has_old_date]))
    moves = joined([to_new_dates, _moves_back(snapshot, former, has_old_date)])
    return replace(
        plan,
        moves=select(moves, np.argsort(moves.card_id)),
        kept=int(movable.mask.sum() + has_old_date.sum()) - len(moves),
    )


def _moves_back(snapshot: CardSnapshot, former: CardRows, has_old_date: Array) -> Moves:
    cards = snapshot.cards
    moves = Moves(
        card_id=cards.id.copy(),
        old_due=cards.due.copy(),
        old_interval=cards.interval.copy(),
        new_due=former.due,
        new_interval=former.interval,
        reps=cards.reps.copy(),
        touched_ms=snapshot.touched_ms.copy(),
    )
    differs = (former.due != cards.due) | (former.interval != cards.interval)
    return select(moves, has_old_date & differs)


def _anki_intervals(view: CollectionView, group: PresetCards) -> Array:
    baseline = group.preset.baseline
    if not group.preset.has_unknown_model:
        return group.intervals_under(baseline.scheduler(baseline.fsrs or Fsrs6()))
    # In any model, stability is the time until recall falls to 90%. So FSRS-6 can work with the
    # stabilities that the unknown model has stored.
    model = Fsrs6()
    facts = replace(group.facts(()), states={model: read_stored_states(view.col, group.cards.id)})
    by_fsrs = baseline.scheduler(model).intervals(facts)
    return np.where(np.isnan(by_fsrs), group.intervals_under(AnkiSm2(baseline.options)), by_fsrs)
