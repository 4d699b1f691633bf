"""A learner who studies through Anki's own queue, day after day."""

from pathlib import Path

import numpy as np

from sample_collection import SampleCollection
from ssp_mmc.operations.answer import AnswerButtons
from ssp_mmc.operations.collection import CollectionView
from ssp_mmc.operations.solve import intervals_of

_NEW = 0
_REVIEW = 2


class Life:
    """Their memory obeys the model that the add-on fitted at the start, unless `chance` bends it.

    Today cannot move on, so each night moves the past back instead.
    """

    def __init__(self, sample, seed=0, chance=lambda recall, _difficulty: recall):
        self.sample = sample
        self.seed = seed
        self.chance = chance
        view = CollectionView(sample.col, accept_stale=True)
        self.learners = {}
        self.time_factors = {}  # Each card stays as slow or as quick as its log has shown.
        for group in view.all_cards.groups:
            intervals = intervals_of(view, group)
            self.learners[group.preset.key] = intervals.policy.learner
            self.time_factors |= zip(
                group.cards.id.tolist(), intervals.time_factor.tolist(), strict=True
            )
        self.answers = []  # this day's grades and milliseconds, and whether each was a review

    def memory(self, search=""):
        """By card: the chance of recall now, and its learner."""
        view = self.sample.view()
        snapshot = view.cards(view.find(search))
        found = {}
        for group in snapshot.groups:
            learner = self.learners[group.preset.key]
            state = group.state(learner.model)
            recall = self.chance(learner.model.recall(state, -group.last_day), state[0])
            rows = snapshot.chosen[group.rows] & ~group.cards.is_suspended
            recall = np.nan_to_num(recall * ~group.cards.is_new)[rows].tolist()
            for card, value in zip(group.cards.id[rows].tolist(), recall, strict=True):
                found[card] = value, learner
        return found

    def recall(self, search=""):
        return np.mean([value for value, _learner in self.memory(search).values()])

    def study(self, decks=None, search="", minutes=np.inf):
        """Clicks each deck and answers all that it shows. `search` finds those cards at least."""
        col = self.sample.col
        memory = self.memory(search)
        view = CollectionView(col, accept_stale=True)
        buttons = AnswerButtons.ready_made(view, or_bundled=False)
        seconds = 0
        for deck in decks or [col.decks.selected()]:
            col.decks.select(deck)
            while seconds < 60 * minutes and (queued := col.sched.get_queued_cards().cards):
                seconds += self._answer(queued[0].card, queued[0].states, memory, buttons)
        return seconds / 60

    def sleep(self):
        self.sample.pass_a_day()

    def _answer(self, card, states, memory, buttons):
        recall, learner = memory[card.id]
        # A card's luck is its own, so that two lives differ only where their scheduling does.
        rng = np.random.default_rng([self.seed, card.id, card.reps])
        grade = 3
        seconds = 5.001
        if card.ctype == _NEW:
            first = learner.first_sights[
                rng.choice(len(learner.first_sights), p=learner.first_shares)
            ]
            grade = first.grade
            seconds = max(first.seconds - 5 * len(first.steps), 1)
        elif card.ctype == _REVIEW:
            passed = int(rng.choice([2, 3, 4], p=learner.pass_shares))
            grade = passed if rng.random() < recall else 1
            seconds = max(learner.review_seconds[grade - 1] - 5 * (grade == 1), 1)
        seconds *= self.time_factors.get(card.id, 1)
        choice = buttons.choose(card.id, states)
        choice.apply(states)
        days = choice.days
        if days and grade in days:
            buttons.count_answer(buttons.view.clock.today + days[grade])
        self.sample.answer(card.id, grade, states, taken_ms=int(1000 * seconds))
        self.answers.append((grade, int(1000 * seconds), card.ctype == _REVIEW))
        return seconds


def live_in(path, days):
    sample = SampleCollection(Path(path))
    life = Life(sample)
    decks = sample.col.decks.all_names_and_ids(include_filtered=False)
    for _ in range(days):
        life.study([deck.id for deck in decks if "::" not in deck.name])
        life.sleep()
    sample.close()
