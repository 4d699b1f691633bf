"""Computes our intervals for the card in the reviewer."""

import time
from dataclasses import dataclass, replace

import numpy as np
from anki.scheduler_pb2 import SchedulingStates

from ..anki_io.button_states import ButtonChoice, step_days
from ..anki_io.private import ankis_states
from ..anki_io.queries import sibling_due_days
from ..anki_io.tables import count_due_by_day, read_cards, read_clock, read_revlog
from ..calibration.bundled import bundled_policy
from ..calibration.calibrated_policy import CalibratedPolicy
from ..cards.halves import is_in_our_half
from ..cards.preset import Preset
from ..cards.snapshot import CardRows, PresetCards
from ..dates.buttons import button_days
from ..memory.arrays import Array, Numbers, select
from ..memory.grade_check import check_grades
from ..memory.model import GRADES
from ..memory.revlog import LEARN, REVIEW, Revlog
from ..storage.journal import note_models
from .collection import CollectionView
from .solve import intervals_of, stored_policies


@dataclass
class AnswerButtons:
    """Keeps the policies and the daily load at hand, so reviews stay fast in a large collection."""

    view: CollectionView
    policies: dict[str, CalibratedPolicy]  # The keys are `Preset.key`.
    cards_due: Array  # This counts the cards due on each day, starting from the view's today.
    # This holds the situation that `prepare` last saw, and the choice for it.
    _prepared: tuple[object, ButtonChoice] = None, ButtonChoice()

    @staticmethod
    def ready_made(view: CollectionView, *, or_bundled: bool = True) -> "AnswerButtons":
        """Builds the buttons from stored or bundled policies, so that nothing has to be solved.

        The policies are noted in the journal, so that their predictions can be checked later.
        """
        policies = {}
        for preset in view.presets.enabled:
            stored = stored_policies(view, preset)
            policy = stored and stored.for_steps(fewer=preset.has_fewer_steps)
            if not policy and or_bundled and not check_grades(view.sample_of(preset).histories):
                policy = bundled_policy(preset.settings, preset.baseline)
            if policy and not preset.fault:
                policies[preset.key] = policy
        note_models(view.folder, policies, day=view.clock.today)
        return AnswerButtons(view, policies, view.cards_due.copy())

    def prepare(self, card_id: int) -> None:
        """Makes the card's choice in advance. Call this in the background."""
        steps = step_days(ankis_states(self.view.col, card_id))
        # The situation is noted first, so that a change during the work makes the result unusable.
        situation = self._situation(card_id, steps)
        self._prepared = situation, self.choose_for_steps(card_id, steps)

    def choose(self, card_id: int, states: SchedulingStates) -> ButtonChoice:
        """Returns all that we change on the card's buttons, given Anki's own states."""
        steps = step_days(states)
        prepared_for, choice = self._prepared
        if prepared_for == self._situation(card_id, steps):
            return choice
        return self.choose_for_steps(card_id, steps)

    def choose_for_steps(self, card_id: int, step_days: dict[int, int]) -> ButtonChoice:
        """`step_days` has the wait of each grade that leads to a learning step."""
        card = read_cards(self.view.col, np.array([card_id]))
        preset = self.view.presets.of_deck(int(card.deck[0]))
        # A card that a trial has left to Anki follows the user's former steps.
        has_former_steps = preset.has_fewer_steps and _is_left_to_anki(preset, card)
        return ButtonChoice(
            days=self._intervals(card, preset, step_days),
            steps=preset.own_steps if has_former_steps else None,
        )

    def count_answer(self, due: int) -> None:
        """Adds an answered card to the daily load, so that the load need not be read again."""
        if 0 <= (day := due - self.view.clock.today) < len(self.cards_due):
            self.cards_due[day] += 1

    def count_due_again(self) -> None:
        self.cards_due = count_due_by_day(self.view.col, self.view.clock.today)

    def _situation(self, card_id: int, step_days: dict[int, int]) -> object:
        """Returns a value that differs after any change to the collection, and on a new day."""
        col = self.view.col
        return card_id, step_days, col.mod, col.sched.today

    def _intervals(
        self, card: CardRows, preset: Preset, step_days: dict[int, int]
    ) -> dict[int, int] | None:
        """Returns the card's interval in days, by grade.

        The result is empty if the policy is to keep Anki's intervals, and None if we have no
        intervals for this card.
        """
        if len(step_days) == len(GRADES):
            return None
        col = self.view.col
        ids = card.id
        card_id = int(ids[0])
        policy = self.policies.get(preset.key)
        clock = read_clock(col)
        breaks = [pause for pause in self.view.breaks(ids, clock) if pause.cards[0]]
        if policy is None:
            return None
        if (policy.scheduler.is_ankis or _is_left_to_anki(preset, card)) and not breaks:
            return {}
        log = read_revlog(col, ids)
        # A card that was reset may still have rows in the log, which no longer count.
        if card.is_new[0]:
            log = select(log, slice(0))
        log = _with_each_grade(log, LEARN if card.is_learning[0] else REVIEW)
        copies = replace(
            select(card, np.zeros(len(GRADES), int)), reps=card.reps.repeat(len(GRADES)) + 1
        )
        answered = PresetCards(preset=preset, rows=ids, cards=copies, log=log, clock=clock)
        if not answered.histories.length.all():
            return None
        after = intervals_of(self.view, answered, policy)
        siblings = sibling_due_days(col, card_id=card_id, note_id=int(card.note[0]))
        return button_days(
            after.interval,
            step_days,
            limit=after.limit,
            last_interval=int(card.interval[0]),
            load=self.cards_due[max(clock.today - self.view.clock.today, 0) :],
            week=preset.week(clock.date.weekday()),
            seconds=after.time_factor[0],
            seed=card_id + int(card.reps[0]),
            sibling_days=siblings - clock.today,
            breaks=breaks,
        )


def _is_left_to_anki(preset: Preset, card: CardRows) -> bool:
    trial = preset.settings.trial
    return bool(trial and preset.is_in_trial and not is_in_our_half(card.note, trial.seed)[0])


def _with_each_grade(log: Revlog, kind: int) -> Revlog:
    """Returns four copies of one card's log, each ending in a different grade, given now.

    Replaying a copy gives exactly the state that a later reschedule will find. The new rows have no
    interval, so they are never taken as the start of a truncated history.
    """
    now = max(int(time.time() * 1000), int(log.time_ms.max(initial=0)) + 1)
    added: dict[str, Numbers] = {
        "time_ms": now,
        "grade": GRADES,
        "kind": kind,
        "interval": 0,
        "factor": 0,
        "taken_ms": 0,
        "gap_ms": 0,
    }
    columns = {}
    for name, value in added.items():
        column = np.empty((len(GRADES), len(log.card) + 1), np.int64)
        column[:, :-1] = getattr(log, name)
        column[:, -1] = value
        columns[name] = column.ravel()
    return Revlog(len(GRADES), np.repeat(np.arange(len(GRADES)), len(log.card) + 1), **columns)
