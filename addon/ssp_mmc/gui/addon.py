"""What Anki's add-on manager knows about this add-on: its folder, its state and its config."""

from functools import cache
from pathlib import Path

from aqt import mw

# Anki chooses the name of the add-on's folder, so we cannot hard-code it.
PACKAGE = __name__.split(".")[0]
FOLDER = Path(__file__).parents[2]
_STATE_LINE = "show_state_in_reviewer"


def is_wanted() -> bool:
    """Returns whether the add-on is still installed and enabled.

    Anki keeps a disabled or deleted add-on running until the next start.
    """
    return (FOLDER / "__init__.py").exists() and mw.addonManager.isEnabled(PACKAGE)


def web_path(file: str) -> str:
    return f"/_addons/{PACKAGE}/ssp_mmc/report/{file}"


@cache
def shows_state_line() -> bool:
    return bool((mw.addonManager.getConfig(PACKAGE) or {}).get(_STATE_LINE))


def set_shows_state_line(shown: bool) -> None:
    config = mw.addonManager.getConfig(PACKAGE) or {}
    mw.addonManager.writeConfig(PACKAGE, {**config, _STATE_LINE: shown})
    shows_state_line.cache_clear()
