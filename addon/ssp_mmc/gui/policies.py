"""Keeps the reviewer supplied with each preset's policy."""

from collections.abc import Callable
from functools import partial
from typing import Any

from anki.collection import Collection
from aqt import mw

from ..collection.answering import Answering
from ..collection.phones import wanted_script
from ..collection.script_slot import set_script
from ..collection.study import Study
from ..memory.arrays import Array
from ..planning.settings import Exam
from . import tasks
from .interference import warn_of_interference
from .loading import report_unless_syncing
from .messages import report_from_background, reporting


class Policies:
    def __init__(self) -> None:
        self.answering: Answering | None = None
        self.exam_cutoffs: dict[Exam, Array] = {}
        self.may_write = False  # not before the profile's first automatic sync
        self._latest = 0

    def refresh(self, then: Callable[[], None] = lambda: None) -> None:
        """Takes what is ready at once, and then what has to be solved."""
        self._latest += 1
        number = self._latest
        col = mw.col

        def stage(work: Callable[[], Any], use: Callable[[Any], None]) -> None:
            """A newer refresh makes the rest of this one needless."""
            tasks.compute(
                lambda: work() if number == self._latest else None,
                lambda result: use(result) if number == self._latest else then(),
                report_unless_syncing,
            )

        def begin(answering: Answering) -> None:
            self._adopt(answering)
            stage(partial(_solve_all, col), finish)

        def finish(solved: tuple[Answering, str | None]) -> None:
            answering, script = solved
            self._adopt(answering)
            if script is not None and self.may_write:
                tasks.store(partial(set_script, col, script))
            then()

        stage(lambda: Answering.ready_made(Study(col, accept_stale=True)), begin)

    def _adopt(self, answering: Answering) -> None:
        answering.exam_cutoffs = self.exam_cutoffs
        self.answering = answering


def _solve_all(col: Collection) -> tuple[Answering, str | None]:
    """With the phone script for these policies, or None if it cannot be made."""
    study = Study(col)
    for preset in study.presets:
        if preset.fault:
            report_from_background(preset.fault)
        if preset.settings.enabled:
            reporting(partial(study.tuning, preset))
    study.remember()
    warn_of_interference(study)
    script = reporting(partial(wanted_script, study))
    study.forget_cards()
    return Answering.ready_made(study, or_bundled=False), script
