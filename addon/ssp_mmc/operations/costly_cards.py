"""Finds the cards that will take far more time than others, and so deserve an edit."""

from collections.abc import Sequence
from typing import NamedTuple

from ..anki_io.queries import sort_field
from ..calibration.card_costs import card_costs
from ..cards.measurement import simulated_cards
from ..cards.preset import Preset
from .collection import CollectionView
from .solve import intervals_of

_MOST_LISTED = 20
_LEAST_TIMES_USUAL = 5
_LEAST_MINUTES = 5  # An edit takes some minutes too, so a cheaper card would not repay it.


class CostlyCard(NamedTuple):
    id: int
    minutes: float  # The card is expected to take this long in the coming year.
    times_usual: float  # This compares the minutes with those of its preset's average card.
    lapses: int


class CostlyCards(NamedTuple):
    cards: list[CostlyCard]  # The costliest comes first.
    texts: dict[int, str]

    @property
    def ids(self) -> list[int]:
        return [card.id for card in self.cards]

    @property
    def minutes(self) -> float:
        return sum(card.minutes for card in self.cards)


def find_costly_cards(view: CollectionView, presets: Sequence[Preset] = ()) -> CostlyCards:
    """Searches these presets. The default is those that are on, or all if none is."""
    found = []
    for preset in presets or view.presets.enabled or view.presets:
        group = view.all_cards.group_of(preset)
        if not group.is_studied.any():
            continue
        own = intervals_of(view, group)
        policy = own.policy
        models = (*policy.solved.models, *policy.scheduler.models)
        cards = simulated_cards(group, models, policy.times).with_priority(own.priority)
        cards = cards.at(group.is_studied)
        costs = card_costs(policy, cards)

        ids = group.cards.id[group.is_studied]
        least = max(_LEAST_TIMES_USUAL * costs.usual_minutes, _LEAST_MINUTES)
        found += [
            CostlyCard(
                int(ids[row]), minutes, minutes / costs.usual_minutes, int(cards.lapses[row])
            )
            for row, minutes in zip(costs.rows.tolist(), costs.minutes.tolist(), strict=True)
            if minutes >= least
        ]

    costliest = sorted(found, key=lambda card: -card.minutes)[:_MOST_LISTED]
    return CostlyCards(costliest, {card.id: sort_field(view.col, card.id) for card in costliest})
