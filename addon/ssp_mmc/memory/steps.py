"""Works out which same-day steps follow an answer under a preset's options, and their time."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from .model import AGAIN, GOOD, HARD, MemoryModel, State
from .step_options import DAY_MINUTES

_LEAST_CHANCE = 0.01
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

    def paths(self, grade: int, minutes: Sequence[float]) -> Iterator[StepPath]:
        """Yields each way in which the steps can go after a day's first answer of `grade`."""
        minutes = [step for step in minutes if step < DAY_MINUTES]

        def onwards(place: int, grade: int, path: StepPath) -> Iterator[StepPath]:
            place = {AGAIN: 0, HARD: place, GOOD: place + 1}.get(grade, len(minutes))
            if place >= len(minutes):
                yield path
                return
            shares = self.shares_after_good if grade == GOOD else self.shares_after_miss
            # An answer that would make the path very unlikely counts as Good, so that every path
            # ends.
            chances = [share * (path.chance * share > _LEAST_CHANCE) for share in shares]
            chances[GOOD - 1] += 1 - sum(chances)
            for answer, chance in enumerate(chances, start=AGAIN):
                if chance > 0:
                    step = Step(answer, times=1, days=minutes[place] / DAY_MINUTES)
                    seconds = path.seconds + self.seconds[answer - 1]
                    yield from onwards(
                        place, answer, StepPath(path.chance * chance, (*path.steps, step), seconds)
                    )

        return onwards(0, grade, StepPath(1.0, NO_STEPS, 0.0))

    def on_average(self, grade: int, minutes: Sequence[float]) -> StepPath:
        """Returns one path that averages all the paths, with the misses before the passes."""
        times: defaultdict[tuple[int, float], float] = defaultdict(float)
        seconds = 0.0
        for path in self.paths(grade, minutes):
            seconds += path.chance * path.seconds
            for step in path.steps:
                times[step.grade, step.days] += path.chance
        steps = (
            Step(grade, round(count, 2), days) for (grade, days), count in sorted(times.items())
        )
        return StepPath(
            1.0, tuple(step for step in steps if step.times > _NEGLIGIBLE_TIMES), seconds
        )


def after_steps(model: MemoryModel, state: State, steps: Steps) -> State:
    """Returns the state after the steps. A fraction of a step moves it part of the way."""
    for grade, times, days in steps:
        while times > 0:
            part = min(times, 1)
            stepped = model.next_state(state, days=days, grade=grade)
            state = stepped if part == 1 else model.part_way(state, stepped, part)
            times -= part
    return state
