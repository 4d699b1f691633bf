"""Fills an empty collection with the history of a simulated learner."""

import numpy as np
from anki.collection import Collection

from ..anki_io.sample import add_numbered_cards, add_past
from ..anki_io.tables import read_clock
from ..memory.answer_times import TimeSpread
from ..memory.arrays import run_starts
from ..memory.learner import graded_learner
from ..memory.revlog import DAY_SECONDS, LEARN, REVIEW, Revlog
from ..memory.steps import NO_STEPS
from ..schedulers.anki_sm2 import AnkiSm2, Sm2Options
from ..simulation.answer_log import simulated_answers
from ..simulation.cards import SimulatedCards
from ..simulation.world import World


def add_sample_cards(col: Collection, *, cards: int = 2000, days: int = 365) -> None:
    clock = read_clock(col)
    learner = graded_learner(
        learning_steps=[NO_STEPS] * 4, relearning_steps=NO_STEPS, spread=TimeSpread(lasting=0.5)
    )
    new = SimulatedCards.of_new(cards, per_day=cards / (days - 5))
    answers, at_the_end = simulated_answers(World(learner, new, days), AnkiSm2())
    card = answers.card
    day = answers.day.astype(int) - days
    is_first = run_starts(card)
    is_last = np.roll(is_first, -1)
    interval = np.where(is_last, at_the_end.sm2_interval[card], np.roll(day, -1) - day).astype(int)
    ease = np.where(at_the_end.sm2_ease > 0, at_the_end.sm2_ease, Sm2Options().starting_ease)
    noise = np.random.default_rng(0).lognormal(-0.125, 0.5, len(card))
    log = Revlog(
        card_count=cards,
        card=card,
        time_ms=(clock.cutoff + day * DAY_SECONDS - DAY_SECONDS // 2) * 1000 + card,
        grade=answers.grade,
        kind=np.where(is_first, LEARN, REVIEW),
        interval=interval,
        factor=np.rint(ease[card] * 1000).astype(int),
        taken_ms=1000 * answers.seconds * noise,
        gap_ms=np.zeros(len(card), int),
    )
    due = clock.today + (day + interval)[is_last]
    add_past(col, log, card_ids=add_numbered_cards(col, cards), due=due)
