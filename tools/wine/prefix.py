"""Makes Wine's registry and its drive C."""

from .folders import ENVIRONMENTS, PREFIX, make_once
from .running import require_success
from .system import LOCALE

_REPLACEMENTS_KEY = r"HKCU\Software\Wine\Fonts\Replacements"
# Anki's web engine expects these fonts on any Windows.
_FONTS = {
    "Arial": "Liberation Sans",
    "Courier New": "Liberation Mono",
    "Segoe UI": "Liberation Sans",
    "Times New Roman": "Liberation Serif",
    "sans": "Liberation Sans",
}


def set_up_prefix() -> None:
    ENVIRONMENTS.mkdir(exist_ok=True)
    make_once(PREFIX, (LOCALE, _FONTS), _make_prefix)


def _make_prefix() -> None:
    require_success("wineboot", "--init")
    additions = [
        f'reg add {_REPLACEMENTS_KEY} /v "{font}" /d "{replacement}" >nul'
        for font, replacement in _FONTS.items()
    ]
    script = PREFIX / "fonts.bat"
    script.write_text("\n".join(["@echo off", *additions]))
    require_success("cmd", "/c", script)
