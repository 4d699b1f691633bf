"""Runs Anki's own FSRS optimizer, so that our fit can be compared with it."""

import numpy as np
from anki.collection import Collection
from anki.decks import DEFAULT_DECK_ID
from anki.scheduler_pb2 import FsrsItem, FsrsReview

from ssp_mmc.memory.arrays import Array
from ssp_mmc.memory.fitting import TrainingLog, fit
from ssp_mmc.memory.history import Histories
from ssp_mmc.memory.model import MemoryModel
from ssp_mmc.memory.models.fsrs6 import Fsrs6, complete_parameters
from ssp_mmc.memory.models.fsrs7 import Fsrs7
from ssp_mmc.memory.models.sbd import Sbd
from ssp_mmc.operations.collection import CollectionView
from ssp_mmc.research.accuracy import accuracies

_MOST_ITEM_ANSWERS = 100_000
_LONGEST_ITEM = 64


def fit_until(col: Collection, histories: Histories, end_ms: int) -> Fsrs6:
    """Fits FSRS-6 to the answers before `end_ms`, so that later answers can test the fit."""
    early = np.bincount(histories.card[histories.time_ms < end_ms], minlength=len(histories.length))
    early = np.minimum(np.where(histories.truncated, 0, early), _LONGEST_ITEM)
    timed_items = []
    for card in _sample(early, _MOST_ITEM_ANSWERS).tolist():
        rows = slice(histories.start[card], histories.start[card] + early[card])
        answers = zip(histories.grade[rows].tolist(), histories.elapsed[rows].tolist(), strict=True)
        reviews = [FsrsReview(rating=grade, delta_t=days) for grade, days in answers]
        timed_items += [
            (time_ms, FsrsItem(reviews=reviews[: place + 1]))
            for place, time_ms in enumerate(histories.time_ms[rows].tolist())
            if reviews[place].delta_t
        ]
    items = [item for _, item in sorted(timed_items, key=lambda pair: pair[0])]
    return Fsrs6(complete_parameters(col._backend.compute_fsrs_params_from_items(items).params))


def held_out_losses(col: Collection) -> Array:
    """Returns four log losses on the last 30% of reviews.

    They belong to Anki's fit of FSRS-6, and then to our fits of FSRS-6, FSRS-7 and SBD.
    """
    histories = CollectionView(col).all_cards.groups[0].histories
    reviews = histories.is_review & ~histories.truncated[histories.card]
    start_ms = int(np.quantile(histories.time_ms[reviews], 0.7))
    earlier = TrainingLog.of(histories, until_ms=start_ms)
    models: list[MemoryModel] = [fit_until(col, histories, start_ms)]
    models += [fit(Fsrs6(), earlier), fit(Fsrs7(), earlier), fit(Sbd(), earlier)]
    scores = accuracies(histories, {repr(model): model for model in models}, start_ms, "constant")
    return np.array([scores[repr(model)].log_loss for model in models])


def _sample(answers: Array, most: int) -> Array:
    """Returns a repeatable random sample of cards that have about `most` answers in all."""
    cards = np.random.default_rng(0).permutation(np.flatnonzero(answers))
    return np.sort(cards[np.cumsum(answers[cards]) - answers[cards] < most])


def optimize(col: Collection) -> None:
    """Optimizes the default preset, as the Optimize button in the deck options does."""
    fitted = col._backend.compute_fsrs_params(
        search="",
        current_params=[],
        ignore_revlogs_before_ms=0,
        num_of_relearning_steps=1,
        health_check=False,
    )
    config = col.decks.config_dict_for_deck_id(DEFAULT_DECK_ID)
    col.decks.update_config(config | {"fsrsParams6": list(fitted.params)})
