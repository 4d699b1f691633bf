"""Helpers that time a job and format the result as a table row."""

import time
from collections.abc import Callable
from statistics import median

Row = tuple[str, ...]
REPEATS = 3


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def typical(work: Callable[[], object]) -> float:
    return median(seconds(work) for _ in range(REPEATS))


def shown(time_taken: float) -> str:
    return f"{time_taken:.2f} s" if time_taken >= 1 else f"{1000 * time_taken:.3g} ms"


def race(
    job: str, ours: Callable[[], float], ankis: Callable[[], float], repeats: int = REPEATS
) -> Row:
    """Returns a table row with our median time, Anki's median time and the speed-up.

    `ours` and `ankis` each return the seconds that they took. They run in turns, so that any other
    load on the machine affects both alike.
    """
    mine, theirs = map(median, zip(*((ours(), ankis()) for _ in range(repeats)), strict=True))
    return job, shown(mine), shown(theirs), f"{theirs / mine:.1f}×"
