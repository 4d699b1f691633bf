"""The editor for priorities: searches whose cards matter more, or less, than other cards."""

from collections.abc import Callable
from functools import partial

from aqt.qt import (
    QDoubleSpinBox,
    QHBoxLayout,
    QLineEdit,
    QSizePolicy,
    QToolButton,
    QVBoxLayout,
    QWidget,
    qconnect,
)

from ...settings import Priority
from ...translation import _
from ..widgets import button, number, on_edit


class Priorities(QWidget):
    def __init__(self, changed: Callable[[], None]) -> None:
        super().__init__()
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        self._changed = changed
        self.rows: dict[QWidget, tuple[QLineEdit, QDoubleSpinBox]] = {}
        self._layout = QVBoxLayout(self)
        self._layout.setContentsMargins(0, 0, 0, 0)
        self._layout.addWidget(button(_("Add a priority"), lambda: self.add("", 2).setFocus()))

    def value(self) -> tuple[Priority, ...]:
        typed = ((search.text().strip(), weight.value()) for search, weight in self.rows.values())
        return tuple(Priority(search, weight) for search, weight in typed if search)

    def set_value(self, priorities: tuple[Priority, ...]) -> None:
        for row in list(self.rows):
            self._drop(row)
        for priority in priorities:
            self.add(priority.search, priority.weight)

    def add(self, typed: str, value: float) -> QLineEdit:
        row = QWidget()
        search = QLineEdit(typed)
        weight = number(0.1, 10, value, "×", 1)
        remove = QToolButton()
        search.setPlaceholderText("tag:important")
        search.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        weight.setSingleStep(0.5)
        weight.setAccessibleName(_("Priority"))
        remove.setText("×")
        remove.setAccessibleName(_("Remove"))
        qconnect(remove.clicked, partial(self._remove, row))
        line = QHBoxLayout(row)
        line.setContentsMargins(0, 0, 0, 0)
        for widget in (search, weight, remove):
            line.addWidget(widget, widget is search)
        on_edit(row, self._changed)
        self._layout.insertWidget(len(self.rows), row)
        row.show()  # Showing the row now makes the form find room for it at once.
        self.rows[row] = search, weight
        return search

    def _remove(self, row: QWidget, _checked: bool) -> None:
        self._drop(row)
        self._changed()

    def _drop(self, row: QWidget) -> None:
        del self.rows[row]
        row.hide()
        row.deleteLater()
