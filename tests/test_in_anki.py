"""The built add-on in real Anki, oldest and newest. The scenes are in tests/in_anki."""

import shutil
import sys
import time
import zipfile
from contextlib import closing
from dataclasses import replace
from functools import cache, partial

import numpy as np
import pytest

from earlier_release import RELEASE_2, build_release_2
from in_anki.quick_votes import FOLDER_VARIABLE
from real_anki import AnkiHome, RunningAnki, build_for_this_machine, this_platform
from run import ANKI_VERSIONS, program
from sample_collection import AT_STABILITY, Row, SampleCollection, learned, random_history
from ssp_mmc.calibration.bundled import bundled_policy
from ssp_mmc.dates.placement import fuzz_window
from ssp_mmc.memory.model import State
from ssp_mmc.memory.models.fsrs6 import DEFAULT_PARAMETERS
from ssp_mmc.memory.revlog import DAY_SECONDS
from ssp_mmc.memory.step_options import StepOptions
from ssp_mmc.operations.answer import AnswerButtons
from ssp_mmc.operations.change_settings import save_settings
from ssp_mmc.operations.phones import wanted_script
from ssp_mmc.operations.solve import policy_of
from ssp_mmc.schedulers.card_facts import CardFacts, LastAnswer, states_at
from ssp_mmc.settings import Settings, SettingsChange
from ssp_mmc.storage.folder import folder_of
from ssp_mmc.storage.phone_script import update_script

MARKUP = """<img src=x onerror=injected=1>"'`${a}\\</script>*_"""


moves_the_clock = pytest.mark.skipif(
    sys.platform == "win32", reason="a process on Windows cannot change its own time zone"
)


def costly_days():
    return [Row(day, 1, interval=1, taken_ms=300_000 + day) for day in range(8, 0, -1)]


@pytest.fixture(scope="session")
def addon(made_once):
    return next(made_once("dist", build_for_this_machine).glob("*.ankiaddon"))


# All tests of one version run in one process, so that they can share an Anki that is running.
OLDEST, NEWEST = ANKI_VERSIONS
VERSIONS = [
    pytest.param(OLDEST, marks=[pytest.mark.xdist_group(OLDEST), pytest.mark.oldest_anki]),
    pytest.param(NEWEST, marks=pytest.mark.xdist_group(NEWEST)),
]


@pytest.fixture(scope="session", params=VERSIONS)
def installed(request, addon, tmp_path_factory):
    assert program(f"anki-{request.param}").exists(), "run the tests with tools/run.py"
    home = AnkiHome(tmp_path_factory.mktemp("anki"), request.param)
    home.play("installing.install", addon=addon)
    return home


@pytest.fixture(scope="session")
def studied(installed, tmp_path_factory):
    """Homes with numpy unpacked, and a collection whose policy is stored already."""

    @cache
    def make(fsrs):
        folder = tmp_path_factory.mktemp("studied")
        sample = SampleCollection(folder / "made.anki2", fsrs)
        sample.add_studied(400)
        sample.add_many([([*learned(200), Row(190), Row(100, interval=100)], {"due": -200})] * 20)
        sample.options(reviewOrder=4)  # Longest intervals first, where the schedulers differ most.
        home = (installed if fsrs else make(True)).copy(folder / "home", sample.close())
        home.play("windows.look_at_the_forecast")
        return home

    return make


@pytest.fixture
def home(studied, tmp_path):
    """For scenes that need an Anki of their own: they restart it, or change it for good."""
    return lambda fsrs=True: studied(fsrs).copy(tmp_path / "home")


@pytest.fixture(scope="session")
def running(studied, tmp_path_factory):
    with closing(
        RunningAnki(studied(True).copy(tmp_path_factory.mktemp("running") / "home"))
    ) as anki:
        yield anki


@pytest.fixture
def play(running, studied, tmp_path):
    """Plays a scene in the running Anki, in a new profile with a copy of this collection."""

    def in_new_profile(scene, collection=None, **arguments):
        source = collection or studied(True).collection
        target = running.home.base / tmp_path.name / "collection.anki2"
        if not target.exists():
            target.parent.mkdir()
            shutil.copyfile(source, target)
            if folder_of(source).exists():
                shutil.copytree(folder_of(source), folder_of(target))
        return running.play(scene, in_profile=tmp_path.name, **arguments)

    return in_new_profile


@pytest.mark.parametrize("fsrs", [True, False])
def test_apply_undo_restart_and_roll_back(home, fsrs):
    anki = home(fsrs)
    dates = anki.play("rescheduling.apply_writes_the_preview_as_one_undo_step")
    assert anki.play("rescheduling.roll_back_after_restart", dates=dates) is None


@pytest.mark.parametrize("fsrs", [True, False])
def test_passes_save_the_interval_that_the_button_shows(play, studied, fsrs):
    scene = "reviewing.passes_save_the_interval_that_the_button_shows"
    assert play(scene, studied(fsrs).collection) is None


@pytest.mark.parametrize(
    "scene",
    [
        "reviewing.again_keeps_ankis_step_and_one_undo_takes_it_back",
        "reviewing.a_key_press_before_the_buttons_gets_our_interval",
        "reviewing.an_imported_collection_gets_our_intervals",
        "reviewing.graded_now",
        "rescheduling.spreading_and_a_break_apply_and_roll_back",
        "rescheduling.an_exam_shows_on_the_deck_screen_and_starts_a_session",
        "rescheduling.repeated_automatic_entries_are_folded",
        "windows.statistics_and_deck_options_say_which_pass_rate_to_expect",
        "windows.every_option_has_a_question_mark_that_explains_it",
        "windows.a_flag_starts_no_work_on_policies",
        "rescheduling.stopping_is_whole_under_undo_redo_and_rollback",
        "rescheduling.a_cancelled_stop_changes_nothing",
        "windows.the_forecast_follows_the_settings",
        "windows.a_cost_shows_an_estimate_and_then_the_forecast",
        "windows.bad_settings_are_explained_and_not_saved",
        "windows.saving_stores_the_settings_and_installs_the_script",
        "reviewing.an_answer_without_the_reviewer_gets_our_interval",
        "windows.the_browser_shows_states_and_reschedules_its_selection",
        "windows.card_info_follows_the_card",
        "windows.the_state_line_shows_only_with_the_answer",
        "windows.cancelling_a_report_leaves_the_page_empty",
        "windows.not_now_leaves_everything_off_on_every_page",
        "windows.fewer_steps_are_ticked_on_switching_on_and_put_back",
        "syncing.applying_offers_a_sync_until_one_succeeds",
        "syncing.settings_and_script_return_after_a_phone_replaced_the_config",
        "syncing.cards_that_a_phone_failed_go_home_when_the_exam_ends",
        "syncing.a_phones_preference_outlasts_our_dates_and_a_failed_sync",
    ],
)
def test_scene(play, scene):
    assert play(scene) is None


@pytest.mark.parametrize(
    "scene",
    [
        "installing.idle",
        "installing.disabling_removes_the_phone_script",
        "reviewing.our_failure",
        "reviewing.private_name_gone",
        "reviewing.a_button_add_on_that_loads_later",
        "installing.a_broken_numpy_is_passed_over",
        pytest.param(
            "syncing.automatic_writes_wait_for_a_sync_that_succeeds", marks=moves_the_clock
        ),
        "syncing.other_reschedulers",
        pytest.param("syncing.the_window_stays_open_over_the_rollover", marks=moves_the_clock),
        "windows.closing_during_work",
        "windows.by_keyboard",
    ],
)
def test_scene_in_an_anki_of_its_own(home, scene):
    assert home().play(scene) is None


@moves_the_clock
def test_no_change_is_lost_at_random_across_a_rollover_and_a_crash(home):
    anki = home()
    changed = anki.play("syncing.the_day_before_a_crash", seed=0)
    assert anki.play("syncing.the_day_after", seed=1, changed=changed) == 120


def test_a_phones_suspensions_outlast_a_crash_and_a_sync_without_the_add_on(home):
    anki = home()
    moved = anki.play("syncing.dates_then_a_crash")
    shutil.rmtree(anki.base / "addons21")
    assert len(moved) > 40
    assert anki.play("syncing.a_sync_without_the_add_on", moved=moved) == moved[:40]


def test_a_trial_across_a_restart_and_a_second_computer(home, tmp_path):
    first = home()
    sample = SampleCollection(first.collection)
    sample.add_new(60)
    sample.options(new={"perDay": 60})
    sample.close()
    server = tmp_path / "server"
    first.play("trial.upload", server=server)
    second = first.copy(tmp_path / "second")

    ankis_half = first.play("trial.start")
    assert first.play("trial.sync_and_study", server=server)[0] == ankis_half
    on_second, dates = second.play("trial.sync_and_study", server=server)
    assert on_second == ankis_half
    assert first.play("trial.sync_and_end", server=server) == dates


def test_switching_off_needs_no_numpy(home):
    anki = home()
    anki.play("installing.switch_on_with_fewer_steps")
    shutil.rmtree(anki.base / "ssp-mmc-libraries")
    shutil.rmtree(next(anki.base.glob("addons21/*/vendor")))
    assert anki.play("installing.switch_off_without_numpy") is None


def test_an_unticked_deck_with_its_own_retention_stays_off(installed, play, sample):
    if installed.version == ANKI_VERSIONS[0]:
        pytest.skip("decks have a retention of their own from Anki 25.09")
    deck = sample.col.decks.id("Own retention")
    sample.col.decks.save(sample.col.decks.get(deck) | {"desiredRetention": 85})
    sample.add_studied(150)
    sample.add_studied(150, did=deck)
    scene = "windows.an_unticked_deck_with_its_own_retention_stays_off"
    assert play(scene, sample.close(), deck=deck, profile={"welcomed": False}) is None


def test_what_release_2_left_is_put_right(play, release_2):
    assert play("installing.what_release_2_left_is_put_right", release_2.close()) is None


def test_settings_of_release_1_are_taken_over(play, release_1):
    assert play("installing.settings_of_release_1_are_taken_over", release_1.close()) is None


@pytest.mark.parametrize("log", [None, pytest.param("two-buttons", marks=pytest.mark.every_model)])
def test_first_run_then_every_tab(play, sample, request, log):
    collection = request.getfixturevalue("real")(log) if log else sample.close()
    play("windows.first_run", collection, has_cards=bool(log), profile={"welcomed": False})
    assert play("windows.every_tab_has_a_page", has_cards=bool(log)) is None


@pytest.mark.parametrize("scene", ["windows.ways_in", "windows.markup_stays_text"])
def test_with_markup_in_every_name(play, sample, scene):
    deck = sample.add_deck(MARKUP)
    sample.add_studied(150)
    cards = sample.add_studied(150, did=deck, text=MARKUP)
    sample.add([*learned(9), *costly_days()], did=deck, text=MARKUP)
    sample.col.tags.bulk_add([sample.col.get_card(cards[0]).nid], MARKUP.replace(" ", "/"))
    assert play(scene, sample.close(), deck=deck, markup=MARKUP) is None


def test_catching_up_from_the_deck_screen(play, sample):
    sample.add_studied(300, did=sample.col.decks.id(MARKUP), due=-5)
    sample.switch_on()
    scene = "catching_up.a_backlog_shows_on_the_deck_screen_and_one_click_starts_a_session"
    assert play(scene, sample.close(), markup=MARKUP) is None


def test_offers_on_the_deck_screen(play, sample):
    sample.add_studied(150)
    sample.switch_on()
    deck = sample.add_deck("Imported")
    sample.col.set_deck(sample.add_new(30), deck)
    scene = "catching_up.each_offer_is_one_click_and_is_made_once"
    assert play(scene, sample.close(), deck=deck) is None


def test_costly_cards(play, sample):
    sample.add_studied(150)
    card = sample.add([*learned(9), *costly_days()], text="A hard proof")
    sample.switch_on()
    scene = "windows.costly_cards_are_shown_browsed_and_exported"
    assert play(scene, sample.close(), card=card) is None


@pytest.mark.parametrize("is_on", [False, True])
def test_the_user_is_asked_what_hard_means(play, sample, is_on):
    sample.add_studied(150)
    sample.col.db.execute("update revlog set ease = 2 where ease = 1")
    if is_on:
        sample.switch_on()
    scene = f"windows.{'the_deck_screen' if is_on else 'first_run'}_asks_what_hard_means"
    assert play(scene, sample.close(), profile={"welcomed": is_on}) is None


def test_waiting_cards_move_when_anki_opens(play, sample):
    sample.add_many([([Row(60, interval=30)], {"due": 900, "ivl": 960})] * 90)
    sample.switch_on(**AT_STABILITY)
    latest_due = int(sample.reschedule().moves.new_due.max())
    sample.add_many([([Row(day, interval=1) for day in range(30, 0, -1)], {"queue": -1})] * 90)
    scene = "catching_up.waiting_cards_have_moved_since_anki_opened"
    assert play(scene, sample.close(), latest_due=latest_due) is None


def test_the_budget_of_the_whole_collection(play, sample):
    sample.add_studied(150)
    sample.add_new(100)
    sample.switch_on()
    scene = "catching_up.one_click_saves_the_budget_and_sets_ankis_limit"
    assert play(scene, sample.close()) is None


def test_results_and_the_self_check(play, sample):
    deck = sample.add_deck(MARKUP)
    sample.add_studied(150, did=deck)
    sample.switch_on(former_steps=StepOptions())
    sample.add_days_of_poor_first_reviews(did=deck)
    scene = "windows.the_window_opens_on_results_and_offers_the_steps_back"
    assert play(scene, sample.close(), markup=MARKUP) is None


def test_states_equal_those_of_this_anki(play, sample):
    rng = np.random.default_rng(0)
    sample.add_many([(random_history(rng), {}) for _ in range(600)])
    assert play("reviewing.states_equal_ankis", sample.close()) is None


@pytest.mark.parametrize(("language", "words"), [("zh_CN", "每天分钟数"), ("zh_TW", "每天分鐘數")])
def test_follows_ankis_language(home, language, words):
    assert home().play("windows.in_chinese", words=words, profile={"language": language}) is None


def test_update_over_an_older_build_then_uninstall(home, addon, tmp_path):
    anki = home()
    older = tmp_path / "older.ankiaddon"
    with zipfile.ZipFile(addon) as source, zipfile.ZipFile(older, "w") as target:
        for name in source.namelist():
            content = source.read(name)
            is_version = name == "ssp_mmc/version.py"
            target.writestr(
                name.replace("numpy-2", "numpy-1"),
                b"__version__ = '0.9'" if is_version else content,
            )
    anki.play("installing.install", addon=older)
    script = anki.play("installing.switch_on_then_update", addon=addon)
    assert anki.play("installing.still_on") == script != ""
    assert [folder.name[:7] for folder in (anki.base / "ssp-mmc-libraries").iterdir()] == [
        "numpy-2"
    ]
    anki.play("installing.uninstall")


def library_files(anki):
    files = (anki.base / "ssp-mmc-libraries").rglob("*.*")
    return {path: path.stat().st_size for path in files if path.is_file() and path.suffix != ".pyc"}


@pytest.mark.windows_ci
def test_from_installing_to_deleting_and_installing_again(installed, addon, sample, tmp_path):
    sample.add_studied(400)
    anki = installed.copy(tmp_path / "home", sample.close())
    with closing(RunningAnki(anki)) as running:
        running.play("windows.first_run", has_cards=True, profile={"welcomed": False})
        running.play("syncing.an_answer_and_our_dates_reach_a_phone")
        whole = library_files(anki)
        running.play("installing.delete_and_install_without_a_restart", addon=addon)
    assert library_files(anki) == whole

    anki.play("installing.uninstall")
    # Windows cannot delete a library that is loaded.
    survivors = {".dll", ".pyd"} if sys.platform == "win32" else set()
    assert {path.suffix for path in library_files(anki)} == survivors
    anki.play("installing.install", addon=addon)
    anki.play("installing.still_on")
    assert library_files(anki) == whole


def test_a_numpy_that_is_half_deleted_or_half_unpacked_is_made_whole(home):
    anki = home()
    whole = library_files(anki)
    for path in whole:
        if path.suffix == ".py":
            path.unlink()
    cut_short = max(whole, key=whole.get)
    cut_short.unlink()  # Other homes share the file's contents.
    cut_short.write_bytes(b"MZ")
    anki.play("windows.look_at_the_forecast")
    assert library_files(anki) == whole


@pytest.mark.windows_ci
@pytest.mark.parametrize("version", VERSIONS)
def test_an_installation_of_release_2_updates_whole(addon, sample, tmp_path, version):
    release_2 = build_release_2(this_platform())
    if not release_2:
        pytest.skip(f"needs commit {RELEASE_2} in git's history")
    sample.add_studied(400)
    anki = without_add_on(sample, tmp_path, version)
    anki.play("installing.install", addon=release_2)
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv(FOLDER_VARIABLE)  # The quick votes fit only today's code.
        left = anki.play("updating.use_release_2_then_update", addon=addon)
    assert anki.play("updating.everything_goes_on", **left) is None


def without_add_on(sample, folder, version):
    anki = AnkiHome(folder / "home", version)
    anki.collection.parent.mkdir(parents=True)
    sample.close().rename(anki.collection)
    return anki


def test_a_phone_script_that_is_not_renewed_stops_within_three_weeks(sample, tmp_path):
    sample.add_studied(10, due=0)
    sample.switch_on(on_phones=True, balance=1)
    view = sample.view()
    view.clock = replace(view.clock, cutoff=int(time.time()) - 21 * DAY_SECONDS)
    update_script(sample.col, wanted_script(view, AnswerButtons.ready_made(view).policies))
    seen = without_add_on(sample, tmp_path, ANKI_VERSIONS[-1]).play(
        "reviewing.phone_script", deck=1
    )
    assert [is_ankis for _deck, is_ankis, _buttons in seen] == [True] * 10


@pytest.mark.parametrize("version", ANKI_VERSIONS)
def test_the_phone_script_gives_the_policys_intervals(sample, tmp_path, version):
    parent = sample.add_deck(MARKUP, rev={"perDay": 999, "maxIvl": 3000})
    child = sample.col.decks.id(f"{MARKUP}::__proto__")
    sample.col.decks.save(
        sample.col.decks.get(child) | {"conf": sample.col.decks.get(parent)["conf"]}
    )
    sample.switch_on(on_phones=True, balance=0.3)
    off = sample.add_deck(f"{MARKUP}::off")
    for seed, (deck, count) in enumerate(((parent, 100), (child, 100), (off, 10)), start=8):
        sample.add_studied(count, seed, did=deck, due=0)
    view = sample.view()
    policy = policy_of(view, view.presets.of_deck(parent))
    assert policy.learner.model == policy.problem.fsrs
    sample.update_phones()
    anki = without_add_on(sample, tmp_path, version)
    seen = anki.play("reviewing.phone_script", deck=parent)
    assert [is_ankis for deck, is_ankis, _buttons in seen if deck == off] == [True] * 10
    difficulty, stability, days = np.array(
        [buttons for deck, _same, buttons in seen if deck != off]
    ).T
    assert days.shape == (3, 200)
    low, high = fuzz_window(policy.interval(State(difficulty, stability)), 1, 3000)
    assert (np.diff(days, axis=0) >= ((days[1] >= 3) & (days[1] < 3000))).all()
    # Hard and Easy give way to Good, and the card's past may hold any of them back.
    assert ((low <= days) & (days <= high))[1].mean() > 0.9
    assert (days[1] <= high[1]).all()


@pytest.mark.parametrize("times_stability", [0.37, 1.7, 9])
def test_the_phone_scripts_limits_and_order_equal_the_reviewers(play, sample, times_stability):
    """The policy is a fixed multiple of stability, which the script's table holds exactly."""
    sample.options(rev={"maxIvl": 2000})
    settings = Settings(enabled=True, on_phones=True)
    save_settings(sample.col, {1: SettingsChange(Settings(), settings)})
    view = sample.view()
    policy = bundled_policy(settings, view.presets[0].baseline)
    stabilities = np.broadcast_to(policy.matrix.stabilities, policy.matrix.intervals.shape)
    matrix = replace(policy.matrix, intervals=times_stability * stabilities)
    policy = replace(policy, choice=replace(policy.choice, matrix=matrix))

    rng = np.random.default_rng(0)
    count = 500
    waited = np.rint(np.geomspace(1, 300, count))
    # Hard, Good and Easy. Their stabilities are close, so that the order has work to do.
    stability = (rng.uniform(2, 6, count) * waited * rng.uniform(0.9, 1.1, (3, count))).round(3)
    stability.sort(axis=0)
    difficulty = rng.uniform(1, 10, count)

    def states(place):
        return dict.fromkeys(policy.scheduler.models, State(difficulty, stability[place]))

    def reviewers(place):
        grade = np.full(count, place + 2)
        answer = LastAnswer(grade, waited, grade, partial(states_at, states(1)))
        cards = replace(CardFacts.of_new(count, states(place)), longest_recalled=waited)
        return policy.scheduler.intervals(replace(cards, answer=answer))

    def on_a_phone(card):
        memories = ({"difficulty": difficulty[card], "stability": own[card]} for own in stability)
        hard, good, easy = ({"normal": {"review": {"memoryState": own}}} for own in memories)
        current = {"normal": {"review": {"scheduledDays": 0, "elapsedDays": waited[card]}}}
        return {"current": current, "again": {}, "hard": hard, "good": good, "easy": easy}

    script = wanted_script(view, {view.presets[0].key: policy}).body
    cards = list(map(on_a_phone, range(count)))
    shown = play("reviewing.script_on_these_states", script=script, cards=cards)
    assert shown == np.transpose(list(map(reviewers, range(3)))).tolist()


def test_the_phone_script_follows_our_own_fit_from_ankis_states(sample, tmp_path):
    sample.options(rev={"perDay": 999})
    sample.add_studied(200, due=0)
    sample.options(fsrsParams6=[1, 5, 9, 33, *DEFAULT_PARAMETERS[4:]])
    sample.switch_on(on_phones=True, balance=0.3, per_card_cost=False)
    buttons = AnswerButtons.ready_made(sample.view())
    (policy,) = buttons.policies.values()
    assert policy.learner.model != policy.problem.fsrs
    ours = {}
    for card in sample.col.find_cards(""):
        good = sample.buttons(card, buttons).good.normal.review
        ankis = sample.col._backend.get_scheduling_states(card).good.normal.review
        ours[round(good.memory_state.stability, 2)] = good.scheduled_days, ankis.scheduled_days
    sample.update_phones()
    anki = without_add_on(sample, tmp_path, ANKI_VERSIONS[-1])
    goods = [shown[1] for _deck, _same, shown in anki.play("reviewing.phone_script", deck=1)]
    reviewer, ankis, phone = np.log(
        [(*ours[round(stability, 2)], days) for _difficulty, stability, days in goods]
    ).T
    assert np.median(abs(phone - reviewer)) < 0.5 * np.median(abs(ankis - reviewer))
