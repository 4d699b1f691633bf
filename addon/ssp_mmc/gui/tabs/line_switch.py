"""The tick box that hides one of the deck screen's lines, or brings it back."""

from functools import partial

from aqt.qt import QCheckBox, qconnect

from ...operations.change_settings import save_settings
from ...operations.offers import changes_to_hide, is_hidden
from ...translation import _
from .. import tasks
from .host import TabHost


class LineSwitch(QCheckBox):
    def __init__(self, owner: TabHost, line: str) -> None:
        super().__init__(_("Show this under my decks"))
        self._owner = owner
        self._line = line
        qconnect(self.clicked, self._save)

    def show_setting(self) -> None:
        presets = self._owner.presets
        self.setChecked(not is_hidden(presets, self._line))
        self.setEnabled(bool(presets.enabled))  # The deck screen has no lines until a preset is on.

    def _save(self, is_shown: bool) -> None:
        changes = changes_to_hide(self._owner.presets, self._line, hidden=not is_shown)
        tasks.change(self._owner, partial(save_settings, changes=changes))
