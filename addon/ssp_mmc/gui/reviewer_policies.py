"""Keeps the policies that the reviewer uses up to date, and the phone script with them."""

from collections.abc import Callable
from functools import partial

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
from .messages import run_or_report
from .syncing import report_unless_syncing


class ReviewerPolicies:
    def __init__(self) -> None:
        self.buttons: AnswerButtons | None = None
        self._latest_refresh = 0
        self._is_script_due = False

    def refresh(self, *, update_phones: bool, then: Callable[[], None] = lambda: None) -> None:
        """Reloads the policies in the background.

        The reviewer first gets the stored or bundled policies, which are ready at once. These are
        replaced when every policy has been solved.
        """
        self._latest_refresh += 1
        self._is_script_due |= update_phones
        number = self._latest_refresh
        col = mw.col

        def stage[Result](work: Callable[[], Result], use: Callable[[Result], None]) -> None:
            """Runs one stage in the background, unless a newer refresh has started."""
            tasks.compute(
                lambda: [work()] if number == self._latest_refresh else [],
                lambda results: use(results[0]) if number == self._latest_refresh else then(),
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
        """Recounts the cards due on each day, which is enough when only cards have changed."""
        if buttons := self.buttons:
            tasks.compute(buttons.count_due_again, failed=report_unless_syncing)


def _solve_all(col: Collection) -> tuple[AnswerButtons, PhoneScript | None]:
    """Solves every policy in use, and returns the answer buttons and phone script for them."""
    view = CollectionView(col)
    for preset in view.presets:
        if preset.is_on or preset.fault:
            run_or_report(partial(policy_of, view, preset))
    view.store.save()
    warn_of_interference(view)
    view.drop_cached_cards()
    buttons = AnswerButtons.ready_made(view, or_bundled=False)
    return buttons, run_or_report(partial(wanted_script, view, buttons.policies))
