import sys
from importlib.util import find_spec
from pathlib import Path

from aqt import gui_hooks

from driver import PACKAGE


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
    anki.open_window().tab.form.phones.setChecked(True)
    anki.switch_on()
    install(anki, addon)
    return anki.col.get_config("cardStateCustomizer")


def still_on(anki):
    assert anki.session.policies.answering.tunings
    assert Path(sys.modules["numpy"].__file__).is_relative_to(
        Path(anki.mw.pm.base, "ssp-mmc-libraries")
    )
    return anki.col.get_config("cardStateCustomizer")


def uninstall(anki):
    gui_hooks.addons_dialog_will_delete_addons(None, [PACKAGE])
    anki.mw.addonManager.deleteAddon(PACKAGE)
    assert not anki.col.get_config("cardStateCustomizer")
    assert not Path(anki.mw.pm.base, "ssp-mmc-libraries").exists()
