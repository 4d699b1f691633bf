"""Fits the three memory models to a preset's review log, and picks the one to plan with."""

from typing import NamedTuple

import numpy as np

from ..errors import UserError
from ..translation import _
from .fitting import TrainingLog, fit
from .history import Histories
from .model import MemoryModel, SolvableModel
from .models.fsrs6 import Fsrs6
from .models.fsrs7 import Fsrs7
from .models.sbd import Sbd

# Our fit is scored on the same answers that it was fitted to, so it must beat Anki's parameters by
# a margin. The margin is a ratio of the losses plus a fixed amount.
_LOSS_RATIO = 1.02
_LOSS_BY_CHANCE = 10.0  # By chance alone, a fit gains about half a unit for each parameter.


class FittedModels(NamedTuple):
    planner: SolvableModel  # The solver computes the intervals from this model.
    # These models predict better but plan worse, so they only vote on the candidate policies.
    other_models: tuple[MemoryModel, ...] = ()


def fit_models(histories: Histories, ankis: Fsrs6 | None) -> FittedModels:
    """Fits every model. `ankis` stays the planner if it predicts about as well as our FSRS-6."""
    log = TrainingLog.of(histories)
    try:
        own = fit(Fsrs6(), log)
        other_models = fit(Fsrs7(), log), fit(Sbd(), log)
    except (np.linalg.LinAlgError, ArithmeticError) as error:
        message = _(
            "Your review history could not be analysed, so Anki's own intervals stay. ({error})"
        )
        raise UserError(message.format(error=error)) from error
    if ankis and log.review_loss(ankis) <= _LOSS_RATIO * log.review_loss(own) + _LOSS_BY_CHANCE:
        return FittedModels(ankis, other_models)
    return FittedModels(own, other_models)
