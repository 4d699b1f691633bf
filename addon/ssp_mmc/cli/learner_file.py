"""Reads the file given to --learner: one JSON object with a learner's parameters and costs."""

import json
from pathlib import Path

from ..errors import UserError, require_between
from ..memory.learner import Learner, graded_learner
from ..memory.models.fsrs6 import Fsrs6, complete_parameters
from ..settings import MOST_SECONDS

_MOST_BYTES = 2**20


def read_learner(path: Path) -> Learner:
    if path.stat().st_size > _MOST_BYTES:
        raise UserError(f"{path} is beyond the limit of 1 MB for a learner.")
    try:
        row = json.loads(path.read_bytes())
    except ValueError as error:
        raise UserError(f"{path} must hold one JSON object, for one learner: {error}") from error
    return parse_learner(row, path)


def parse_learner(row: object, path: Path | str) -> Learner:
    def numbers(key: str, counts: tuple[int, ...], *, low: float, high: float) -> list[float]:
        values = row.get(key) if isinstance(row, dict) else None
        if not isinstance(values, list) or len(values) not in counts:
            raise UserError(
                f"{path}: “{key}” must be a list of {' or '.join(map(str, counts))} numbers."
            )
        for value in values:
            require_between(f"{path}: each of “{key}”", value, low, high)
        if not any(values):
            raise UserError(f"{path}: “{key}” must not be all zeros.")
        return values

    parameters = numbers("parameters", (21, 19, 17), low=0, high=1000)
    first_shares = numbers("first_rating_prob", (4,), low=0, high=100)
    pass_shares = numbers("review_rating_prob", (3,), low=0, high=100)
    first_seconds = numbers("learn_costs", (4,), low=0, high=MOST_SECONDS)
    review_seconds = numbers("review_costs", (4,), low=0, high=MOST_SECONDS)
    return graded_learner(
        Fsrs6(complete_parameters(parameters)),
        first_shares=first_shares,
        first_seconds=_costs(first_seconds, shares=first_shares, path=path),
        pass_shares=pass_shares,
        review_seconds=_costs(review_seconds, shares=[1, *pass_shares], path=path),
    )


def _costs(seconds: list[float], *, shares: list[float], path: Path | str) -> list[float]:
    """Checks and returns the costs. A cost may be 0 only if the learner never gives that grade."""
    if any(share > 0 and cost == 0 for cost, share in zip(seconds, shares, strict=True)):
        raise UserError(f"{path}: a grade that the learner gives cannot have a cost of 0.")
    return seconds
