"""Keeps every answer of a run, for callers that need more than sums."""

import numpy as np

from ..schedulers.card_facts import CardFacts
from ..schedulers.scheduler import Scheduler
from .run import Reviews, Run, Spans
from .study import study_to_the_end
from .world import World


class AnswerLog:
    def __init__(self) -> None:
        self.parts: list[Reviews] = []

    def add_reviews(self, spans: Spans, reviews: Reviews) -> None:
        self.parts.append(reviews)

    def add_ending(self, spans: Spans, firsts: Reviews) -> None:
        self.parts.append(firsts)


def simulated_answers(world: World, scheduler: Scheduler) -> tuple[Reviews, CardFacts]:
    """Runs a simulation, and returns its answers and the cards as they end up.

    The answers include first sights, and are sorted by card and then by day.
    """
    log = AnswerLog()
    run = Run(world, scheduler, log)
    study_to_the_end(run)
    answers = Reviews(*map(np.concatenate, zip(*log.parts, strict=True)))
    order = np.lexsort((answers.day, answers.card))
    return Reviews(*(column[order] for column in answers)), run.cards
