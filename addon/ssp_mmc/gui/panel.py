"""A titled panel of options, each with a "?" that explains it, as in Anki's deck options."""

from aqt.qt import (
    QCheckBox,
    QFrame,
    QHBoxLayout,
    QLabel,
    QSizePolicy,
    Qt,
    QToolButton,
    QVBoxLayout,
    QWidget,
    qconnect,
)

from ..translation import _
from .widgets import TickLine, hint, text

_INPUT_WIDTH = 150
# These colours are see-through, so that they suit both themes.
_STYLE = """
#sspMmcPanel { background: rgba(128, 128, 128, 0.08); border: 1px solid rgba(128, 128, 128, 0.3);
    border-radius: 8px; }
#sspMmcHelp { background: transparent; border: 1px solid rgba(128, 128, 128, 0.7); padding: 0;
    border-radius: 10px; min-width: 18px; max-width: 18px; min-height: 18px; max-height: 18px; }
#sspMmcHelp:checked, #sspMmcHelp:focus { background: rgba(43, 125, 233, 0.35); }
"""


class Panel(QFrame):
    def __init__(self, title: str) -> None:
        super().__init__()
        self.setObjectName("sspMmcPanel")
        self.setStyleSheet(_STYLE)
        self._rows = QVBoxLayout(self)
        self._rows.setContentsMargins(12, 10, 12, 12)
        self._rows.setSpacing(10)
        heading = text(title)
        heading.setStyleSheet("font-weight: bold; font-size: 15px")
        self._rows.addWidget(heading)

    def add(self, control: QWidget, label: str = "", explanation: str = "") -> QWidget:
        """Adds a row, and returns it. A control that needs the whole width goes under its label."""
        row = QWidget()
        lines = QVBoxLayout(row)
        lines.setContentsMargins(0, 0, 0, 0)
        lines.setSpacing(4)
        first = QHBoxLayout()
        lines.addLayout(first)
        self._rows.addWidget(row)

        if label:
            name = text(label)
            name.setBuddy(control)
            control.setAccessibleName(label)
            first.addWidget(name, 1)
        is_wide = control.sizePolicy().horizontalPolicy() == QSizePolicy.Policy.Expanding
        if label and is_wide:
            lines.addWidget(control)
        else:
            first.addWidget(control, not label)
            if label:
                control.setFixedWidth(_INPUT_WIDTH)

        if explanation:
            shown = hint(explanation)
            shown.hide()
            lines.addWidget(shown)
            first.addWidget(_help_button(shown), alignment=Qt.AlignmentFlag.AlignTop)
        return row

    def add_tick(self, label: str, explanation: str) -> QCheckBox:
        line = TickLine(label)
        self.add(line, explanation=explanation)
        return line.box


def stack_panels(owner: QWidget, *panels: QWidget) -> None:
    layout = QVBoxLayout(owner)
    layout.setContentsMargins(0, 4, 8, 4)
    layout.setSpacing(10)
    for panel in panels:
        layout.addWidget(panel)
    layout.addStretch()


def _help_button(explanation: QLabel) -> QToolButton:
    made = QToolButton()
    made.setObjectName("sspMmcHelp")
    made.setText("?")
    made.setCheckable(True)
    made.setAccessibleName(_("Explain this option"))
    qconnect(made.toggled, explanation.setVisible)
    return made
