"""A preset's models, fitted to its log."""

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

# Our fit has seen the answers on which it is scored, so it must win by a margin.
_ABOUT_AS_WELL = 1.02
_LOSS_BY_CHANCE = 10.0  # half a unit for each parameter


class FittedModels(NamedTuple):
    planner: SolvableModel  # from which intervals are solved
    critics: tuple[MemoryModel, ...] = ()  # they predict better, but plan worse


def fit_models(histories: Histories, ankis: Fsrs6 | None) -> FittedModels:
    """Anki's own parameters plan for as long as they predict about as well as ours."""
    log = TrainingLog.of(histories)
    try:
        own = fit(Fsrs6(), log)
        critics = fit(Fsrs7(), log), fit(Sbd(), log)
    except (np.linalg.LinAlgError, ArithmeticError) as error:
        message = _("Fitting the memory models failed, so Anki's own intervals stay. ({error})")
        raise UserError(message.format(error=error)) from error
    if ankis and log.review_loss(ankis) <= _ABOUT_AS_WELL * log.review_loss(own) + _LOSS_BY_CHANCE:
        return FittedModels(ankis, critics)
    return FittedModels(own, critics)
