"""Translates messages into Anki's language, using gettext catalogues."""

import gettext
from pathlib import Path

_catalogue = gettext.NullTranslations()


def set_language(code: str) -> None:
    """Takes Anki's language code, such as zh-CN. Languages without a catalogue get English."""
    global _catalogue
    folder = Path(__file__).with_name("locale")
    _catalogue = gettext.translation("ssp_mmc", folder, [code.replace("-", "_")], fallback=True)


def _(message: str) -> str:
    return _catalogue.gettext(message)


def ngettext(singular: str, plural: str, count: int) -> str:
    return _catalogue.ngettext(singular, plural, count)
