"""The built add-on in real Anki, oldest and newest. The scenes are in tests/in_anki."""

import zipfile

import numpy as np
import pytest

from real_anki import AnkiHome, build_for_this_machine
from run import ANKI_VERSIONS, program
from shelf import Row, Shelf, learned, random_history
from ssp_mmc.collection.phones import wanted_script
from ssp_mmc.collection.script_slot import set_script
from ssp_mmc.memory.model import State
from ssp_mmc.planning.placement import fuzz_window

MARKUP = """<img src=x onerror=injected=1>"'`${a}\\</script>*_"""


@pytest.fixture(scope="session")
def addon(tmp_path_factory):
    return build_for_this_machine(tmp_path_factory.mktemp("dist"))


@pytest.fixture(scope="session", params=ANKI_VERSIONS)
def installed(request, addon, tmp_path_factory):
    assert program(f"anki-{request.param}").exists(), "run the tests with tools/run.py"
    home = AnkiHome(tmp_path_factory.mktemp("anki"), request.param)
    home.play("installing.install", addon=addon)
    return home


@pytest.fixture
def home(installed, tmp_path):
    def make(fsrs=True):
        shelf = Shelf(tmp_path / "made.anki2", fsrs)
        shelf.add_studied(400)
        shelf.add_many([([*learned(200), Row(190), Row(100, interval=100)], {"due": -200})] * 20)
        shelf.options(reviewOrder=4)  # longest intervals first, where the schedulers differ most
        return installed.copy(tmp_path / "home", shelf.close())

    return make


@pytest.mark.parametrize("fsrs", [True, False])
def test_switch_on_answer_undo_reschedule_restart_and_roll_back(home, fsrs):
    anki = home(fsrs)
    anki.play("reviewing.roll_back_after_restart", dates=anki.play("reviewing.main_job"))


@pytest.mark.parametrize(
    "scene",
    [
        "installing.idle",
        "reviewing.our_failure",
        "reviewing.private_name_gone",
        "reviewing.graded_now",
        "windows.closing_during_work",
        "windows.cancelling",
        "windows.by_keyboard",
        "syncing.with_a_phone",
        "syncing.other_reschedulers",
    ],
)
def test_scene(home, scene):
    assert home().play(scene) is None


@pytest.mark.parametrize("log", [None, "two-buttons"])
def test_first_run_and_every_tab(installed, tmp_path, request, log):
    collection = (
        request.getfixturevalue("real")(log) if log else Shelf(tmp_path / "empty.anki2").close()
    )
    anki = installed.copy(tmp_path / "home", collection)
    assert anki.play("windows.first_run", has_cards=bool(log), profile={"welcomed": False}) is None


def test_ways_in_browser_and_card_info_keep_markup_as_text(installed, shelf, tmp_path):
    deck = shelf.add_deck(MARKUP)
    shelf.add_studied(150)
    cards = shelf.add_studied(150, did=deck, text=MARKUP)
    shelf.col.tags.bulk_add([shelf.col.get_card(cards[0]).nid], MARKUP.replace(" ", "/"))
    assert (
        installed.copy(tmp_path / "home", shelf.close()).play(
            "windows.ways_in", deck=deck, markup=MARKUP
        )
        is None
    )


def test_states_equal_those_of_this_anki(installed, shelf, tmp_path):
    rng = np.random.default_rng(0)
    shelf.add_many([(random_history(rng), {}) for _ in range(600)])
    assert (
        installed.copy(tmp_path / "home", shelf.close()).play("reviewing.states_equal_ankis")
        is None
    )


@pytest.mark.parametrize(("language", "words"), [("zh_CN", "通过率"), ("zh_TW", "通過率")])
def test_follows_ankis_language(home, language, words):
    assert home().play("windows.in_chinese", words=words, profile={"language": language}) is None


def test_update_over_an_older_build_then_uninstall(home, addon, tmp_path):
    anki = home()
    older = tmp_path / "older.ankiaddon"
    with zipfile.ZipFile(addon) as source, zipfile.ZipFile(older, "w") as target:
        for name in source.namelist():
            content = source.read(name)
            is_version = name == "ssp_mmc/__init__.py"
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


@pytest.mark.parametrize("version", ANKI_VERSIONS)
def test_the_phone_script_gives_the_policys_intervals(shelf, tmp_path, version):
    parent = shelf.add_deck(MARKUP, rev={"perDay": 999, "maxIvl": 3000})
    child = shelf.col.decks.id(f"{MARKUP}::__proto__")
    shelf.col.decks.save(shelf.col.decks.get(child) | {"conf": shelf.col.decks.get(parent)["conf"]})
    shelf.switch_on(on_phones=True, balance=0.3)
    off = shelf.add_deck(f"{MARKUP}::off")
    for deck, count in ((parent, 100), (child, 100), (off, 10)):
        shelf.add_studied(count, deck, did=deck, due=0)
    study = shelf.study()
    tuning = study.tuning(study.presets.of_deck(parent))
    set_script(shelf.col, wanted_script(study))
    anki = AnkiHome(tmp_path / "home", version)
    anki.collection.parent.mkdir(parents=True)
    shelf.close().rename(anki.collection)

    seen = anki.play("reviewing.phone_script", deck=parent)
    assert [is_ankis for deck, is_ankis, _buttons in seen if deck == off] == [True] * 10
    difficulty, stability, days = np.array(
        [buttons for deck, _same, buttons in seen if deck != off]
    ).T
    assert days.shape == (3, 200)
    low, high = fuzz_window(tuning.interval(State(difficulty, stability)), 1, 3000)
    assert (np.diff(days, axis=0) >= 0).all()
    # Hard and Easy give way to Good where the policy would put them out of order.
    assert (
        ((low <= days) & (days <= high)) | ((days == days[1]) & [[True], [False], [True]])
    ).all()
