import sys
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

from anki.collection import Collection
from aqt import gui_hooks
from aqt.qt import QTimer

from driver import PACKAGE, switch_profile


def install(anki, addon):
    assert sys.version_info[:2] == (3, 13)
    assert "numpy" in sys.modules or find_spec("numpy") is None
    assert anki.mw.addonManager.install(addon).name == "SSP-MMC Scheduler"


def idle(anki):
    """Installed but not switched on."""
    assert PACKAGE in sys.modules
    assert "numpy" not in sys.modules
    assert find_spec("numpy") is None
    before = anki.dates()
    anki.review()
    assert anki.session is None
    assert anki.dates() == before


def switch_on_then_update(anki, addon):
    anki.switch_on(on_phones=True)
    install(anki, addon)
    return anki.col.get_config("cardStateCustomizer")


def still_on(anki):
    assert anki.session.policies.buttons.policies
    assert Path(sys.modules["numpy"].__file__).is_relative_to(
        Path(anki.mw.pm.base, "ssp-mmc-libraries")
    )
    return anki.col.get_config("cardStateCustomizer")


def disabling_removes_the_phone_script(anki):
    anki.switch_on(on_phones=True)
    assert anki.script()
    path = anki.col.path
    anki.mw.addonManager.toggleEnabled(PACKAGE, False)
    anki.mw.unloadProfileAndShowProfileManager()
    anki.until(lambda: anki.col is None)
    assert Collection(path).get_config("cardStateCustomizer") == ""


def settings_of_release_1_are_taken_over(anki):
    assert anki.settings().balance == -0.3
    assert len(anki.session.policies.buttons.policies) == 2
    assert not [config for config in anki.col.decks.all_config() if "sspMmc" in config]
    assert '"expires"' in anki.script()


def delete(anki):
    gui_hooks.addons_dialog_will_delete_addons(None, [PACKAGE])
    anki.mw.addonManager.deleteAddon(PACKAGE)


def quit_anki(anki):
    """Ends Qt's main loop, as Anki does last when the user quits."""
    QTimer.singleShot(0, lambda: anki.mw.app.exit(0))
    anki.mw.app.exec()


def uninstall(anki):
    assert "numpy" in sys.modules
    delete(anki)
    anki.mw.col.decks.id("any change")
    anki.mw.reset()
    anki.settle()
    assert not anki.script()
    quit_anki(anki)


def delete_and_install_without_a_restart(anki, addon):
    assert "numpy.fft" not in sys.modules
    delete(anki)
    install(anki, addon)
    switch_profile(anki, anki.mw.pm.name, welcomed=True)
    anki.loaded()
    still_on(anki)
    assert import_module("numpy.fft").fft([1, 1]).tolist() == [2, 0]
    quit_anki(anki)


def switch_on_with_fewer_steps(anki):
    anki.switch_on(on_phones=True)
    assert anki.col.decks.get_config(1)["new"]["delays"] == [1]


def switch_off_without_numpy(anki):
    anki.until(lambda: anki.messages)
    anki.told_once("no numpy")
    anki.click_menu(anki.mw.form.menuTools, "SSP-MMC")
    anki.until(lambda: anki.messages)
    anki.told_once("Switch SSP-MMC off")
    anki.settle()
    assert "numpy" not in sys.modules
    assert anki.col.decks.get_config(1)["new"]["delays"] == [1, 10]
    assert "enabled" not in anki.col.get_config("sspMmc")["presets"]["1"]["chosen"]
    assert anki.script() == ""


def what_release_2_left_is_put_right(anki):
    assert len(anki.session.policies.buttons.policies) == 2
    assert not anki.col.db.list("select id from cards where did not in (select id from decks)")
    assert anki.col.db.scalar("select min(usn) from cards") == -1
    assert not Path(anki.col.path).with_suffix(".ssp-mmc").joinpath("unsent.npz").exists()


def before_a_broken_numpy_is_passed_over():
    """Another add-on has left one whose compiled part is for another Python."""
    package = Path(sys.argv[1], "another-add-on", "numpy")
    package.mkdir(parents=True)
    (package / "version.py").write_text("version = '1.26.4'")
    (package / "__init__.py").write_text("from . import version\nfrom . import _multiarray_umath")
    sys.path.insert(0, str(package.parent))


def a_broken_numpy_is_passed_over(anki):
    anki.switch_on()
    still_on(anki)
