"""Warns the user when Anki or another add-on interferes with our scheduling."""

from aqt import mw

from ..errors import UserError
from ..operations.answered_elsewhere import cards_rescheduled_by_anki
from ..operations.collection import CollectionView
from ..report import wording
from ..translation import _
from .messages import report_from_background

_HELPER_OPTIONS = (
    "auto_reschedule_after_sync",
    "auto_disperse_after_sync",
    "auto_disperse_when_review",
)


def warn_of_interference(view: CollectionView) -> None:
    if not view.presets.enabled:
        return
    if count := cards_rescheduled_by_anki(view):
        message = _(
            "Anki has given {cards} its own dates again. In the deck options, leave "
            "“Reschedule cards on change” off. Then reschedule from Tools > SSP-MMC."
        )
        report_from_background(UserError(message.format(cards=wording.cards(count))))
    if any(preset.has_unknown_model for preset in view.presets.enabled):
        message = _(
            "Anki now has a newer FSRS than this add-on knows. Nothing changes on this "
            "computer, but answers on a phone keep Anki's intervals until you sync here."
        )
        report_from_background(UserError(message))
    if _is_helper_automatic():
        message = _(
            "FSRS Helper overwrites the dates of SSP-MMC. In Tools > FSRS Helper, switch "
            "off automatic rescheduling after sync and automatic dispersing of siblings."
        )
        report_from_background(UserError(message))


def _is_helper_automatic() -> bool:
    """Returns whether FSRS Helper is set to move cards automatically.

    That add-on logs nothing and the name of its folder varies, so we recognize it by the keys in
    its config.
    """
    manager = mw.addonManager
    configs = (
        manager.getConfig(addon) for addon in manager.allAddons() if manager.isEnabled(addon)
    )
    return any(
        config.get(name)
        for config in configs
        if isinstance(config, dict)
        for name in _HELPER_OPTIONS
    )
