"""Times operations on whole collections, both inside this process and as separate commands."""

import shutil
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from anki.collection import Collection
from anki.decks import DEFAULT_DECK_ID
from anki.scheduler_pb2 import CardAnswer

from ssp_mmc.cards.preset import Preset
from ssp_mmc.operations.answered_elsewhere import after_sync
from ssp_mmc.operations.apply import apply_plan
from ssp_mmc.operations.change_settings import save_settings
from ssp_mmc.operations.collection import CollectionView, load_presets
from ssp_mmc.operations.demo import add_sample_cards
from ssp_mmc.operations.reschedule import plan_reschedule
from ssp_mmc.operations.states import card_states
from ssp_mmc.storage.folder import folder_of

from .copies import fresh_copy, seconds_on_a_copy, switch_on
from .daily import daily_rows, trial_rows
from .timing import Row, race, seconds, shown

# Anki reschedules only if an option has changed, so this script lowers the desired retention.
_ANKIS_RESCHEDULE = """
from anki.deck_config_pb2 import UpdateDeckConfigsRequest
configs = [entry.config for entry in col.decks.get_deck_configs_for_update(1).all_config]
for config in configs:
    config.config.desired_retention -= 0.01
col.decks.update_deck_configs(
    UpdateDeckConfigsRequest(target_deck_id=0, configs=configs, fsrs=True, fsrs_reschedule=True)
)
"""
_ANKIS_COMMAND = f"""
from anki.collection import Collection
col = Collection(sys.argv[1])
{_ANKIS_RESCHEDULE}
col.close()
"""


def _saying_they_keep_up(original: Path) -> Path:
    copy = shutil.copyfile(original, original.with_stem(f"{original.stem}-keeps-up"))
    col = Collection(str(copy))
    save_settings(col, load_presets(col).changes(lambda own: replace(own.settings, keeps_up=True)))
    col.close()
    return copy


def _receive_reviews(col: Collection) -> None:
    assert col.db
    switch_on(col)
    # The first write also takes a one-off backup, which must not be timed later.
    apply_plan(col, plan_reschedule(CollectionView(col)))
    col._backend.grade_now(card_ids=col.find_cards("is:review")[::5][:200], rating=CardAnswer.GOOD)
    col.db.execute("update revlog set usn = 2 where usn = -1")


def _run(*command: object) -> tuple[float, float]:
    """Runs Python code with arguments in a new process, and returns its seconds and peak MB."""
    peak = []
    # The child prints its own peak memory. The figure that the kernel reports to the parent would
    # include the memory that this process held when it forked.
    report = (
        "import atexit; atexit.register(lambda: print(open('/proc/self/status').read(), "
        "file=sys.stderr))"
    )
    code = f"import sys; {report}\n{command[0]}"
    words = [sys.executable, "-c", code, *map(str, command[1:])]
    taken = seconds(
        lambda: peak.append(
            subprocess.run(words, check=True, capture_output=True, text=True).stderr
        )
    )
    return taken, int(peak[0].split("VmHWM:")[1].split()[0]) / 1024


_ours = partial(_run, "from ssp_mmc.cli.main import main; sys.exit(main())")


def collection_rows(original: Path) -> Iterator[Row]:
    def reschedule(col: Collection) -> None:
        apply_plan(col, plan_reschedule(CollectionView(col, Preset.switched_on)))

    def move_most_cards(col: Collection) -> None:
        apply_plan(col, plan_reschedule(CollectionView(col), wait_for_room=False))

    def states(col: Collection) -> None:
        view = CollectionView(col)
        card_states(view)

    def ankis_states(col: Collection) -> None:
        for card in col.find_cards(""):
            col.compute_memory_state(card)

    def redate_answers(col: Collection) -> None:
        assert after_sync(CollectionView(col, Preset.switched_on, accept_stale=True)).moved

    taken, megabytes = _ours("reschedule", fresh_copy(original), "--apply")
    yield "Fit, vote and reschedule: time, peak memory", f"{shown(taken)}, {megabytes:.0f} MB"
    # By default the large collections keep Anki's intervals, and then no card would move.
    original = _saying_they_keep_up(original)
    timed = partial(seconds_on_a_copy, original)
    solved = fresh_copy(original)
    _ours("reschedule", solved, "--apply")
    # Put the fits and policies beside the original, so that every later copy starts with them.
    for kind in ("fits", "policies"):
        shutil.copytree(folder_of(solved) / kind, folder_of(original) / kind)

    def ankis_command() -> float:
        return _run(_ANKIS_COMMAND, fresh_copy(original))[0]

    def rescheduled() -> Path:
        copy = fresh_copy(original)
        _ours("reschedule", copy, "--apply", "--due-now")
        return copy

    ankis_window = partial(timed, lambda col: exec(_ANKIS_RESCHEDULE, {"col": col}))
    yield race("Reschedule in the window", partial(timed, reschedule, switch_on), ankis_window)
    yield race(
        "Reschedule in the window, with most cards moving",
        partial(timed, move_most_cards, switch_on),
        ankis_window,
        1,
    )
    yield race(
        "`reschedule --apply`",
        lambda: _ours("reschedule", fresh_copy(original), "--apply")[0],
        ankis_command,
    )
    yield race(
        "`reschedule --apply --due-now`",
        lambda: _ours("reschedule", fresh_copy(original), "--apply", "--due-now")[0],
        ankis_command,
        1,
    )
    yield race("`rollback` of that", lambda: _ours("rollback", rescheduled())[0], ankis_command, 1)
    yield race("Memory states", partial(timed, states), partial(timed, ankis_states), 1)
    yield "After a sync with 200 reviews", shown(timed(redate_answers, _receive_reviews))
    yield from daily_rows(original)
    yield from trial_rows(original)
    copy = fresh_copy(original)
    output = original.with_name("output")
    for words in (
        ["results"],
        ["states", "--output", output],
        ["events", "--output", output],
        ["policy", "--output", output],
        ["compare", "--html", output],
        ["reschedule", "--catch-up"],
        ["reschedule", "--exam-in", 60, "--minutes-per-day", 30],
    ):
        yield f"`{' '.join(map(str, words[:2]))}`", shown(_ours(*words, copy)[0])


def growth_rows(small: Path, large: Path) -> Iterator[Row]:
    (quick, lean), (slow, fat) = (
        _ours("reschedule", fresh_copy(path), "--apply") for path in (small, large)
    )
    yield "Ten times the cards: time, memory", f"{slow / quick:.1f}×, {fat / lean:.1f}×"


def daily_review_rows(folder: Path) -> Iterator[Row]:
    col = Collection(str(path := folder / "daily.anki2"))
    add_sample_cards(col, cards=1000)
    preset = col.decks.config_dict_for_deck_id(DEFAULT_DECK_ID)
    preset["rev"]["maxIvl"] = 1
    col.decks.update_config(preset)
    col.close()
    taken, megabytes = _ours("compare", path)
    yield "`compare`, 1,000 cards, maximum interval 1 day", f"{shown(taken)}, {megabytes:.0f} MB"
