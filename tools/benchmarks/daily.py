"""Times the daily work and a trial, for a user who switched on two months ago."""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from functools import partial
from pathlib import Path
from unittest.mock import patch

from anki.collection import Collection

from ssp_mmc.anki_io.database import database
from ssp_mmc.anki_io.tables import read_clock
from ssp_mmc.cards.clock import Clock
from ssp_mmc.gui.deck_lines import DeckLines
from ssp_mmc.memory.revlog import DAY_SECONDS
from ssp_mmc.operations.apply import apply_plan
from ssp_mmc.operations.change_settings import save_settings
from ssp_mmc.operations.collection import CollectionView, load_presets
from ssp_mmc.operations.costly_cards import find_costly_cards
from ssp_mmc.operations.effect import total_effect
from ssp_mmc.operations.self_check import check_predictions
from ssp_mmc.operations.trial_plan import plan_trial
from ssp_mmc.operations.trial_results import measure_trial

from .copies import fresh_copy, switch_on
from .timing import Row, seconds, shown, typical

_ANSWERS = 200
_DAY_MS = 1000 * DAY_SECONDS


def daily_rows(original: Path) -> Iterator[Row]:
    with closing(_switched_on_long_ago(original)) as col:
        view = partial(CollectionView, col, accept_stale=True)
        yield "The list of costly cards", shown(seconds(lambda: find_costly_cards(view())))
        yield "The estimate of time saved", shown(seconds(lambda: total_effect(view())))
        _live_an_ordinary_day(col)
        lines = partial(_deck_lines().find, col)
        day = f"after a day with {_ANSWERS} answers"
        yield f"The self-check, {day}", shown(seconds(lambda: check_predictions(view())))
        yield f"The deck screen's lines, {day}", shown(seconds(lines))
        yield "The deck screen's lines again that day", shown(typical(lines))


def trial_rows(original: Path) -> Iterator[Row]:
    with closing(_switched_on_long_ago(original)) as col:
        view = partial(CollectionView, col, accept_stale=True)
        yield "A trial starts", shown(seconds(lambda: apply_plan(col, plan_trial(view()).plan)))
        _move_trial_back(col, days=30)
        yield "A trial's results after 30 days", shown(seconds(lambda: measure_trial(view())))


def _switched_on_long_ago(original: Path) -> Collection:
    col = Collection(str(fresh_copy(original)))
    switch_on(col)
    stored = col.get_config("sspMmc")
    for entry in stored["presets"].values():
        entry["chosen"]["switched_ms"][-1] -= 60 * _DAY_MS
    col.set_config("sspMmc", stored)
    return col


def _live_an_ordinary_day(col: Collection) -> None:
    """Does yesterday's daily work, adds yesterday's answers, and leaves no deck behind."""
    db = database(col)
    clock = read_clock(col)
    yesterday = Clock(clock.today - 1, clock.morning)
    morning_ms = 1000 * yesterday.morning
    db.execute("delete from revlog where id >= ?", morning_ms)
    # Half as many cards as were answered are left due today, and all others are due later.
    reviews = col.find_cards("is:review -is:learn -is:suspended")
    db.execute("update cards set due = max(due, ?) where type = 2", clock.today + 1)
    due_today = [(clock.today, card) for card in reviews[: _ANSWERS // 2]]
    db.executemany("update cards set due = ? where id = ?", due_today)

    with patch("ssp_mmc.operations.collection.read_clock", return_value=yesterday):
        check_predictions(CollectionView(col, accept_stale=True))
        _deck_lines().find(col)

    answered = reviews[:: len(reviews) // _ANSWERS][:_ANSWERS]
    rows = [(morning_ms + 10_000 * place, card) for place, card in enumerate(answered)]
    db.executemany("insert into revlog values (?, ?, -1, 3, 20, 10, 2500, 8001, 1)", rows)
    db.executemany("update cards set reps = reps + 1 where id = ?", [[card] for card in answered])


def _deck_lines() -> DeckLines:
    return DeckLines(on_change=lambda: None, open_page=lambda _name: None)


def _move_trial_back(col: Collection, *, days: int) -> None:
    presets = load_presets(col)
    trial = next(preset.settings.trial for preset in presets if preset.settings.trial)
    earlier = replace(trial, started_ms=trial.started_ms - days * _DAY_MS)
    changes = presets.changes(
        lambda preset: replace(preset.settings, trial=preset.settings.trial and earlier)
    )
    save_settings(col, changes)
