"""Works out which same-day steps follow an answer under a preset's options, and their time."""

import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Any, NamedTuple

from .grades import AGAIN, GOOD
from .model import MemoryModel, State
from .step_options import DAY_MINUTES
from .step_rules import StepRule

_LEAST_CHANCE = 0.01
_MOST_STEPS = 40  # Some habits or parameters would keep a card on the same day for ever.
# A step that happens no more often than this, on average, is not worth simulating.
_NEGLIGIBLE_TIMES = 0.03


class Step(NamedTuple):
    grade: int
    times: float  # The step happens this many times on average.
    days: float  # This is the time since the previous answer.


Steps = tuple[Step, ...]
NO_STEPS: Steps = ()
ONE_GOOD_STEP: Steps = (Step(GOOD, times=1, days=10 / DAY_MINUTES),)


class StepPath(NamedTuple):
    chance: float
    steps: Steps
    seconds: float


class StepHabits(NamedTuple):
    """Describes how a learner answers same-day steps. Each tuple has an entry for each grade."""

    shares_after_miss: tuple[float, ...]  # A miss is Again or Hard.
    shares_after_good: tuple[float, ...]
    seconds: tuple[float, ...]

    def paths(self, grade: int, rule: StepRule, seed: int = 0) -> Iterator[StepPath]:
        """Yields each way in which the steps can go after a day's first answer of `grade`."""
        luck = random.Random(f"{grade} {seed}")

        def onwards(position: Any, grade: int, path: StepPath) -> Iterator[StepPath]:
            position, days = rule.after(position, grade)
            if days >= 1 or len(path.steps) == _MOST_STEPS:
                yield path
                return

            shares = self.shares_after_good if grade == GOOD else self.shares_after_miss
            # Each answer that would make the path very unlikely is not followed by itself. One of
            # them is drawn to stand for all, which keeps the number of paths small.
            unlikely = [share * (path.chance * share <= _LEAST_CHANCE) for share in shares]
            chances = [share - part for share, part in zip(shares, unlikely, strict=True)]
            if any(unlikely):
                (drawn,) = luck.choices(range(len(shares)), unlikely)
                chances[drawn] = sum(unlikely)
            for answer, chance in enumerate(chances, start=AGAIN):
                if chance > 0:
                    step = Step(answer, times=1, days=days)
                    seconds = path.seconds + self.seconds[answer - 1]
                    yield from onwards(
                        position,
                        answer,
                        StepPath(path.chance * chance, (*path.steps, step), seconds),
                    )

        return onwards(rule.start, grade, StepPath(1.0, NO_STEPS, 0.0))

    def after_a_lapse(self, rules: Sequence[StepRule]) -> StepPath:
        """Returns one path that averages all the paths, with the misses before the passes.

        Each of the rules is taken to apply equally often.
        """
        times: defaultdict[int, float] = defaultdict(float)
        days: defaultdict[int, float] = defaultdict(float)
        seconds = 0.0
        paths = (self.paths(AGAIN, rule, seed) for seed, rule in enumerate(rules))
        for path in chain.from_iterable(paths):
            chance = path.chance / len(rules)
            seconds += chance * path.seconds
            for step in path.steps:
                times[step.grade] += chance
                days[step.grade] += chance * step.days
        steps = (
            Step(grade, round(count, 2), days[grade] / count)
            for grade, count in sorted(times.items())
            if count > _NEGLIGIBLE_TIMES
        )
        return StepPath(1.0, tuple(steps), seconds)


def after_steps(model: MemoryModel, state: State, steps: Steps) -> State:
    """Returns the state after the steps. A fraction of a step moves it part of the way."""
    for grade, times, days in steps:
        while times > 0:
            part = min(times, 1)
            stepped = model.next_state(state, days=days, grade=grade)
            state = stepped if part == 1 else model.part_way(state, stepped, part)
            times -= part
    return state
