"""Finds cards whose row lost an answer to a sync conflict, and rebuilds them from the log.

Sync keeps the newer card row whole but merges the review logs, so the answer itself survives.
"""

from dataclasses import replace

import numpy as np
from anki.consts import (
    CARD_TYPE_LRN,
    CARD_TYPE_NEW,
    CARD_TYPE_RELEARNING,
    CARD_TYPE_REV,
    QUEUE_TYPE_DAY_LEARN_RELEARN,
    QUEUE_TYPE_LRN,
    QUEUE_TYPE_REV,
)

from ..memory.model import AGAIN, GOOD
from ..memory.revlog import LEARN, REVIEW, value_at
from ..planning.plan import Repair
from .snapshot import Group, Snapshot


def find_repairs(snapshot: Snapshot, *, just_synced: bool) -> tuple[Repair, ...]:
    """One sign of a loss is enough for a card that a sync just touched; otherwise it takes two."""
    repairs = []
    for group in snapshot.groups:
        if not group.preset.settings.enabled:
            continue
        cards = group.cards
        log = group.log
        last = log.last_row(log.is_answer)
        interval = value_at(log.interval, last)
        is_miscounted = group.histories.length > cards.reps
        is_in_wrong_stage = (
            (cards.type == CARD_TYPE_NEW)
            | ((interval < 0) & (cards.type == CARD_TYPE_REV))
            | ((interval > 0) & (cards.queue == QUEUE_TYPE_LRN))
        )
        lost = (
            is_miscounted | is_in_wrong_stage if just_synced else is_miscounted & is_in_wrong_stage
        )
        # Old clients reset cards without a trace, so a new card is suspect only after a sync.
        lost &= just_synced | (cards.type != CARD_TYPE_NEW)
        lost &= (snapshot.chosen & ~snapshot.is_set_by_hand)[group.rows] & (
            group.histories.length > 0
        )
        repairs += [
            _rebuild(group, card, last[card])
            for card in np.flatnonzero(lost & (interval != 0)).tolist()
        ]
    return tuple(repairs)


def as_repaired(snapshot: Snapshot, repairs: tuple[Repair, ...]) -> Snapshot:
    if not repairs:
        return snapshot
    rows = snapshot.cards.id.searchsorted([repair.card_id for repair in repairs])
    columns = {}
    for name in ("type", "queue", "due", "interval", "factor", "reps", "lapses"):
        columns[name] = getattr(snapshot.cards, name).copy()
        columns[name][rows] = [getattr(repair, name) for repair in repairs]
    return replace(snapshot, cards=replace(snapshot.cards, **columns))


def _rebuild(group: Group, card: int, row: int) -> Repair:
    cards = group.cards
    log = group.log
    preset = group.preset
    interval = int(log.interval[row])
    grade = log.grade[row]
    answered_at = int(log.time_ms[row] // 1000)
    is_learning = log.kind[row] == LEARN
    steps = preset.learning_steps if is_learning else preset.relearning_steps
    day = group.clock.today + int(group.last_day[card]) + interval
    kind: int = CARD_TYPE_LRN if is_learning else CARD_TYPE_RELEARNING
    if interval < 0:
        queue = int(QUEUE_TYPE_LRN)
        due = answered_at - interval
    elif steps and grade < GOOD and (grade == AGAIN or log.kind[row] != REVIEW):
        queue = QUEUE_TYPE_DAY_LEARN_RELEARN
        due = day
    else:
        kind = CARD_TYPE_REV
        queue = QUEUE_TYPE_REV
        due = day
    reps = max(int(group.histories.length[card]), int(cards.reps[card]) + 1)
    lost = slice(row + 1 - (reps - cards.reps[card]), row + 1)
    lapses = int(((log.kind[lost] == REVIEW) & (log.grade[lost] == AGAIN)).sum())
    return Repair(
        card_id=int(cards.id[card]),
        found_reps=int(cards.reps[card]),
        type=kind,
        queue=int(cards.queue[card]) if cards.queue[card] < 0 else queue,
        due=due,
        interval=interval
        if kind == CARD_TYPE_REV
        else 0
        if is_learning
        else preset.baseline.options.least_after_lapse,
        # Under FSRS the log holds a difficulty here, which is below any ease.
        factor=int(log.factor[row]) if log.factor[row] >= 1300 else round(1000 * group.ease[card]),
        reps=reps,
        lapses=int(cards.lapses[card]) + lapses,
        steps_left=0 if kind == CARD_TYPE_REV else max(steps - int(grade >= GOOD), 1),
        answered_at=answered_at,
    )
