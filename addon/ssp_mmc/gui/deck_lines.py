"""Finds the lines for the deck screen, and gives their buttons something to do."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial

from anki.collection import Collection
from aqt import mw

from ..errors import UserError
from ..operations import offers
from ..operations.apply import apply_plan
from ..operations.catch_up import catch_up_session
from ..operations.change_settings import save_settings
from ..operations.collection import CollectionView, load_presets
from ..operations.configure import check_settings
from ..operations.decks_behind import DecksBehind
from ..operations.ended_exams import ended_exams, forget_ended_exam, summary_of
from ..operations.estimates import KeptEstimates
from ..operations.exam import plan_new_exam, status_of
from ..operations.results import has_results
from ..operations.trial_results import awaits_decision
from ..report.backlog_view import backlog_line
from ..report.costly_view import costly_line
from ..report.deck_screen_view import DeckLine
from ..report.effect_view import effect_line
from ..report.exam_view import ended_exam_line, exam_line
from ..report.log_view import hard_line
from ..report.offers_view import new_presets_line, steps_line
from ..report.trial_view import trial_over_line
from ..sessions.exam_forecast import ExamStatus
from ..settings import Exam, SettingsChange
from ..storage.folder import folder_of
from . import tasks
from .browsing import browse
from .messages import run_or_report
from .studying import catch_up, study_for_exam


class DeckLines:
    def __init__(self, *, on_change: Callable[[], None], open_page: Callable[[str], None]) -> None:
        self._on_change = on_change
        self._open_page = open_page
        self._decks_behind = DecksBehind()
        self._estimates = KeptEstimates()

    def find(self, col: Collection) -> list[DeckLine]:
        """Returns the lines. Call this in the background."""
        view = CollectionView(col, accept_stale=True)
        if not view.presets.enabled:
            return []
        lines = [
            *self._exams(view),
            *self._backlogs(view),
            *self._offers(view),
            *self._costly_cards(view),
            *self._results(view),
        ]
        view.store.save()
        return lines

    def _exams(self, view: CollectionView) -> Iterator[DeckLine]:
        for exam in view.presets.exams:
            is_coming = exam.days_from(view.clock.date) >= 0
            if is_coming and (status := run_or_report(partial(status_of, view, exam))):
                study = partial(study_for_exam, exam)
                yield exam_line(status, study=study, mend=partial(_plan_more_minutes, status))
        for exam in ended_exams(view):
            # There is nothing to sum up if the exam's cards have been deleted or suspended.
            with suppress(UserError):
                yield ended_exam_line(
                    summary_of(view, exam),
                    catch_up=partial(catch_up, partial(catch_up_session, search="")),
                    close=partial(self._close_summary, exam),
                )

    def _backlogs(self, view: CollectionView) -> Iterator[DeckLine]:
        for deck in run_or_report(partial(self._decks_behind.find, view)) or ():
            yield backlog_line(deck, view.clock.date, study=partial(catch_up, deck.session))

    def _offers(self, view: CollectionView) -> Iterator[DeckLine]:
        # Parts of one preset share their settings, so they get one offer.
        doubted = {own[0].id: own for own in offers.presets_to_ask_about_hard(view)}
        for preset_id, (preset, policy) in doubted.items():
            yield hard_line(preset, policy, say=partial(_say_what_hard_means, preset_id))

        found = {own[0].id: own for own in offers.presets_to_offer_fewer_steps(view)}
        for preset_id, (preset, policies) in found.items():
            yield steps_line(
                preset,
                policies,
                accept=partial(_use_fewer_steps, preset_id),
                decline=partial(_decline, offers.STEPS_OFFER, {preset_id}),
            )
        if presets := offers.presets_to_offer(view):
            decline = partial(_decline, offers.PRESET_OFFER, {preset.id for preset in presets})
            yield new_presets_line(
                presets, accept=partial(self._open_page, "first_run"), decline=decline
            )

    def _results(self, view: CollectionView) -> Iterator[DeckLine]:
        if awaits_decision(view.presets):
            yield trial_over_line(show=partial(self._open_page, "trial"))
        if offers.is_hidden(view.presets, offers.RESULTS_LINE) or not has_results(
            view.col, view.presets
        ):
            return
        if effect := run_or_report(partial(self._estimates.effect, view)):
            hide = partial(_hide, offers.RESULTS_LINE)
            yield effect_line(effect, show=partial(self._open_page, "results"), hide=hide)

    def _costly_cards(self, view: CollectionView) -> Iterator[DeckLine]:
        if offers.is_hidden(view.presets, offers.COSTLY_CARDS_OFFER):
            return
        found = run_or_report(partial(self._estimates.costly_cards, view))
        if found and found.cards:
            hide = partial(_hide, offers.COSTLY_CARDS_OFFER)
            yield costly_line(found, browse=partial(browse, found.ids), close=hide)

    def _close_summary(self, exam: Exam) -> None:
        forget_ended_exam(folder_of(mw.col.path), exam)
        self._on_change()


def _plan_more_minutes(status: ExamStatus) -> None:
    assert status.mending
    exam = replace(status.exam, minutes_per_day=status.mending.minutes)
    col = mw.col
    tasks.compute(
        lambda: plan_new_exam(CollectionView(col, accept_stale=True), exam),
        lambda plan: tasks.change(mw, lambda col: apply_plan(col, plan).changes),
    )


def _use_fewer_steps(preset_id: int) -> None:
    _check_and_save(offers.changes_to_accept_fewer_steps(load_presets(mw.col), {preset_id}))


def _say_what_hard_means(preset_id: int, meaning: str) -> None:
    _check_and_save(offers.changes_to_say_what_hard_means(load_presets(mw.col), preset_id, meaning))


def _check_and_save(changes: dict[int, SettingsChange]) -> None:
    tasks.compute(
        partial(check_settings, mw.col, changes),
        lambda checked: tasks.change(mw, partial(save_settings, changes=checked.changes)),
    )


def _decline(offer: str, preset_ids: set[int]) -> None:
    changes = offers.changes_to_decline(load_presets(mw.col), offer, preset_ids)
    tasks.change(mw, partial(save_settings, changes=changes))


def _hide(line: str) -> None:
    changes = offers.changes_to_hide(load_presets(mw.col), line)
    tasks.change(mw, partial(save_settings, changes=changes))
