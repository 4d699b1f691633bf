"""Offers the add-on's scheduler to other people's simulators."""

import os
from dataclasses import dataclass, replace
from pathlib import Path

from .calibration.calibrated_policy import CalibratedPolicy
from .cards.preset import Preset
from .operations.files import viewing_file
from .operations.solve import policies_of
from .schedulers.tracked_cards import TrackedCards


@dataclass(frozen=True, kw_only=True)
class LoadedPolicy:
    learning_steps: tuple[float, ...]  # Both kinds of step are in minutes.
    relearning_steps: tuple[float, ...]
    _policy: CalibratedPolicy

    def new_cards(self, count: int) -> TrackedCards:
        """Returns `count` cards that have never been studied."""
        policy = self._policy
        hard_is_lapse = policy.problem.settings.hard_is_lapse
        return TrackedCards(
            policy.scheduler, policy.urgency, policy.times, count, hard_is_lapse=hard_is_lapse
        )


def load_policy(
    path: str | os.PathLike[str], *, change_steps: bool = True, keeps_up: bool = False
) -> LoadedPolicy:
    """Returns the policy that the add-on would set up for the collection's busiest preset.

    With `keeps_up`, the policy is for someone who will study every due card from now on. The
    collection is only read.
    """

    def adjusted(preset: Preset) -> Preset:
        settings = replace(preset.settings, keeps_up=keeps_up or preset.settings.keeps_up)
        return replace(preset, settings=settings).switched_on()

    with viewing_file(Path(path), adjusted) as view:
        preset = view.busiest_preset()
        policies = policies_of(view, preset)
    is_recommended = change_steps and policies.favours_fewer_steps
    fewer = preset.has_fewer_steps or is_recommended
    steps = preset.steps.fewer() if fewer else preset.steps
    return LoadedPolicy(
        learning_steps=steps.learning,
        relearning_steps=steps.relearning,
        _policy=policies.for_steps(fewer=fewer),
    )
