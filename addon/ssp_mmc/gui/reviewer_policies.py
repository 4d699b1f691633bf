"""Keeps the reviewer, and phones, supplied with each preset's policy."""

from collections.abc import Callable
from functools import partial
from typing import TypeVar

from anki.collection import Collection
from aqt import mw

from ..operations.answer import AnswerButtons
from ..operations.collection import CollectionView
from ..operations.phones import wanted_script
from ..operations.solve import policy_of
from ..storage.phone_script import PhoneScript, remove_script, update_script
from . import tasks
from .addon import is_wanted
from .interference import warn_of_interference
from .messages import reporting
from .syncing import report_unless_syncing

Result = TypeVar("Result")


class ReviewerPolicies:
    def __init__(self) -> None:
        self.buttons: AnswerButtons | None = None
        self._latest = 0
        self._is_script_due = False

    def refresh(self, *, update_phones: bool, then: Callable[[], None] = lambda: None) -> None:
        """Takes what is ready at once, and then what has to be solved."""
        self._latest += 1
        self._is_script_due |= update_phones
        number = self._latest
        col = mw.col

        def stage(work: Callable[[], Result], use: Callable[[Result], None]) -> None:
            """A newer refresh makes the rest of this one needless."""
            tasks.compute(
                lambda: [work()] if number == self._latest else [],
                lambda results: use(results[0]) if number == self._latest else then(),
                report_unless_syncing,
            )

        def begin(buttons: AnswerButtons) -> None:
            self.buttons = buttons
            stage(partial(_solve_all, col), finish)

        def finish(solved: tuple[AnswerButtons, PhoneScript | None]) -> None:
            buttons, script = solved
            self.buttons = buttons
            if self._is_script_due:
                self._is_script_due = False
                tasks.store(
                    partial(update_script, script=script)
                    if script and is_wanted()
                    else remove_script
                )
            then()

        stage(lambda: AnswerButtons.ready_made(CollectionView(col, accept_stale=True)), begin)

    def count_due_again(self) -> None:
        """All that a change to cards alone calls for."""
        if buttons := self.buttons:
            tasks.compute(buttons.count_due_again, failed=report_unless_syncing)


def _solve_all(col: Collection) -> tuple[AnswerButtons, PhoneScript | None]:
    """With the phone script for these policies."""
    view = CollectionView(col)
    for preset in view.presets:
        if preset.is_on or preset.fault:
            reporting(partial(policy_of, view, preset))
    view.store.save()
    warn_of_interference(view)
    view.forget_cards()
    buttons = AnswerButtons.ready_made(view, or_bundled=False)
    return buttons, reporting(partial(wanted_script, view, buttons.policies))
