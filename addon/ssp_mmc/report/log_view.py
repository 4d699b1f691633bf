"""Says what is odd about a preset's review log, and what follows from that."""

from collections.abc import Callable, Iterator
from functools import partial

from ..calibration.calibrated_policy import CalibratedPolicy
from ..cards.preset import Preset
from ..memory.grade_check import GradeDoubt
from ..settings import FORGOT, REMEMBERED
from ..translation import _
from .deck_screen_view import Button, DeckLine

_NOTABLE_UNTIMED_SHARE = 0.1


def log_findings(policy: CalibratedPolicy) -> Iterator[str]:
    """Yields one sentence for each finding."""
    if sentence := grade_finding(policy):
        yield sentence
    yield from time_findings(policy)


def grade_finding(policy: CalibratedPolicy) -> str | None:
    problem = policy.problem
    if not problem.waits_for_meaning_of_hard:
        is_lapse = problem.settings.hard_is_lapse
        return _("Hard counts as forgotten, as you asked.") if is_lapse else None
    if problem.settings.hard_is_lapse:
        return _(
            "You hardly ever press Again or Hard, so your cards keep Anki's intervals until your "
            "answers show what you forget."
        )
    if problem.grade_doubt == GradeDoubt.HARD_FOR_AGAIN:
        return _(
            "You hardly ever press Again, so Hard may mean that you forgot, and your cards keep "
            "Anki's intervals until you say what it means."
        )
    return _(
        "You hardly ever press Again, so your answers do not show what you forget, and your "
        "cards keep Anki's intervals until you say how you grade."
    )


def time_findings(policy: CalibratedPolicy) -> Iterator[str]:
    logged = policy.times.logged
    if logged.is_often_capped:
        message = _(
            "{share:.0%} of your answers ran past Anki's “Maximum answer seconds”, so their time "
            "is taken from the gaps between answers."
        )
        if not logged.usual_capped_ms:
            message = _(
                "{share:.0%} of your answers ran past Anki's “Maximum answer seconds”, so your "
                "study will take longer than shown until you raise that in the deck options."
            )
        yield message.format(share=logged.capped_share)
    if logged.untimed_share > _NOTABLE_UNTIMED_SHARE:
        message = _(
            "{share:.0%} of your answers have no real time, as after an import, so each counts as "
            "an answer of the usual length."
        )
        yield message.format(share=logged.untimed_share)


def meanings_of_hard() -> dict[str, str]:
    """Returns the label of each answer to the question of what Hard means, with its setting."""
    return {
        _("I press Hard when I forget"): FORGOT,
        _("I press Again when I forget"): REMEMBERED,
    }


def hard_line(preset: Preset, policy: CalibratedPolicy, *, say: Callable[[str], None]) -> DeckLine:
    return DeckLine(
        _("{preset}: which button do you press when you forget?").format(preset=preset.name),
        [grade_finding(policy) or ""],
        [Button(label, partial(say, meaning)) for label, meaning in meanings_of_hard().items()],
    )
