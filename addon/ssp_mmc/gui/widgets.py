"""Small Qt widgets and helpers, set up with our defaults."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from datetime import date

from aqt.qt import (
    QAbstractSpinBox,
    QCheckBox,
    QComboBox,
    QDate,
    QDateEdit,
    QDoubleSpinBox,
    QEvent,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLineEdit,
    QMouseEvent,
    QObject,
    QPushButton,
    QResizeEvent,
    QScrollArea,
    QSizePolicy,
    QSlider,
    Qt,
    QWidget,
    qconnect,
)


def text(words: str) -> QLabel:
    label = QLabel(words)
    label.setTextFormat(Qt.TextFormat.PlainText)
    label.setWordWrap(True)
    return label


def hint(words: str) -> QLabel:
    label = text(words)
    label.setStyleSheet("font-size: 12px")
    return label


def button(label: str, action: Callable[[], object]) -> QPushButton:
    made = QPushButton(label)
    made.setAutoDefault(False)
    qconnect(made.clicked, lambda _checked: action())
    return made


def number(
    low: float, high: float, value: float = 0, unit: str = "", decimals: int = 0
) -> QDoubleSpinBox:
    box = QDoubleSpinBox()
    box.setDecimals(decimals)
    box.setRange(low, high)
    box.setValue(value)
    box.setSuffix(unit and f" {unit}")
    box.setKeyboardTracking(False)
    return box


def choice(options: Mapping[str, object]) -> QComboBox:
    box = QComboBox()
    # A long deck name must not widen the window.
    box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    box.setMinimumContentsLength(12)
    box.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
    for label, value in options.items():
        box.addItem(label, value)
    return box


def day_picker(value: date) -> QDateEdit:
    picker = QDateEdit(QDate(value.year, value.month, value.day))
    picker.setCalendarPopup(True)
    picker.setDisplayFormat("yyyy-MM-dd")
    picker.setKeyboardTracking(False)
    return picker


@contextmanager
def signals_blocked(*widgets: QWidget) -> Iterator[None]:
    """Blocks the widgets' signals, so that setting their values does not count as an edit."""
    for widget in widgets:
        widget.blockSignals(True)
    try:
        yield
    finally:
        for widget in widgets:
            widget.blockSignals(False)


class _WheelGuard(QObject):
    """Ignores the mouse wheel over inputs without focus, so that scrolling cannot edit them."""

    # Qt calls this method by name.
    def eventFilter(self, widget: QObject | None, event: QEvent | None) -> bool:
        if not (event and isinstance(widget, QWidget)):
            return False
        is_stray = event.type() == QEvent.Type.Wheel and not widget.hasFocus()
        if is_stray:
            event.ignore()
        return bool(is_stray)


def on_edit(owner: QWidget, action: Callable[[], None]) -> None:
    """Calls `action` when any input inside `owner` changes."""
    guard = _WheelGuard(owner)
    for widget in owner.findChildren(QWidget):
        is_part = (
            isinstance(widget.parent(), QAbstractSpinBox) or widget.window() is not owner.window()
        )
        for kind, signal in _SIGNALS:
            if isinstance(widget, kind) and not is_part:
                qconnect(getattr(widget, signal), lambda *_values: action())
                widget.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
                widget.installEventFilter(guard)


_SIGNALS = (
    (QDoubleSpinBox, "valueChanged"),
    (QSlider, "valueChanged"),
    (QCheckBox, "toggled"),
    (QComboBox, "currentIndexChanged"),
    (QDateEdit, "dateChanged"),
    (QLineEdit, "editingFinished"),
)


class TickLine(QWidget):
    """A tick box whose label wraps, and is always plain text."""

    def __init__(self, words: str) -> None:
        super().__init__()
        self.box = QCheckBox()
        self.label = text("")
        layout = QHBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(self.box, alignment=Qt.AlignmentFlag.AlignTop)
        layout.addWidget(self.label, 1)
        self.set_text(words)
        self.was_clicked = False
        qconnect(self.box.clicked, lambda _is_ticked: setattr(self, "was_clicked", True))

    def recommend(self, is_ticked: bool) -> None:
        """Sets the box, unless the user has already made a choice of their own."""
        if not self.was_clicked:
            self.box.setChecked(is_ticked)

    def set_text(self, words: str) -> None:
        self.label.setText(words)
        self.box.setAccessibleName(words)
        if self.isVisible():
            self._fit_label()

    # Qt calls this method by name.
    def resizeEvent(self, _event: QResizeEvent | None) -> None:
        self._fit_label()

    def _fit_label(self) -> None:
        """Makes room for every line, which a form inside a scroll area does not do by itself."""
        self.label.setMinimumHeight(0)
        self.label.setMinimumHeight(self.label.heightForWidth(self.label.width()))

    # Qt calls this method by name.
    def mouseReleaseEvent(self, _event: QMouseEvent | None) -> None:
        self.box.click()


def scrolling(content: QWidget) -> QScrollArea:
    area = QScrollArea()
    area.setWidgetResizable(True)
    area.setFrameShape(QFrame.Shape.NoFrame)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    area.setWidget(content)
    return area
