"""The add-on's main window, which opens from Tools > SSP-MMC."""

from collections.abc import Callable, Sequence
from functools import partial

from aqt import mw
from aqt.qt import (
    QEvent,
    QHBoxLayout,
    QKeySequence,
    QLabel,
    QShortcut,
    QStackedWidget,
    Qt,
    QTabBar,
    QVBoxLayout,
    qconnect,
)

from ..cards.preset import Preset
from ..operations.results import has_results
from ..translation import _
from .messages import ask
from .session import Session
from .tabs.budget import BudgetTab
from .tabs.catch_up import CatchUpTab
from .tabs.exam import ExamTab
from .tabs.history import HistoryTab
from .tabs.host import TabHost
from .tabs.reports import CompareTab, CostlyTab, MemoryTab, PolicyTab
from .tabs.reschedule import RescheduleTab
from .tabs.results import ResultsTab
from .tabs.settings import SettingsTab
from .tabs.tab import Tab
from .tabs.trial import TrialTab
from .widgets import button, choice, scrolling, signals_blocked

_PANEL_WIDTH = 370
_BOX_WIDTH = 240


class Window(TabHost):
    def __init__(self, session: Session) -> None:
        super().__init__(session, (1080, 720))
        self._built: dict[type[Tab], Tab] = {}
        self._is_stale = False
        # Pages are grouped into tabs by what the user wants to do. A tab with several pages has a
        # second row of tabs.
        self._tabs: dict[str, dict[type[Tab], str]] = {
            _("Results"): {ResultsTab: _("Your results"), TrialTab: _("Test it on my cards")},
            _("Compare"): {CompareTab: ""},
            _("Settings"): {SettingsTab: _("This preset"), BudgetTab: _("Budget for all presets")},
            _("Catch up"): {CatchUpTab: ""},
            _("Exam"): {ExamTab: ""},
            _("Reschedule"): {RescheduleTab: ""},
            _("Your cards"): {
                CostlyTab: _("Costly cards"),
                MemoryTab: _("How fast you forget"),
                PolicyTab: _("When cards come back"),
            },
            _("Undo or stop"): {HistoryTab: ""},
        }
        self.page_bar = QTabBar()
        self.tab_bar = QTabBar()
        self._panels = QStackedWidget()
        for bar in (self.tab_bar, self.page_bar):
            bar.setDrawBase(False)
            bar.setExpanding(False)
            bar.setUsesScrollButtons(False)
        for title in self._tabs:
            self.tab_bar.addTab(title)
        self.preset_box = choice({})
        self.preset_box.setMaximumWidth(_BOX_WIDTH)
        self._preset_label = QLabel(_("Preset"))
        self._preset_label.setBuddy(self.preset_box)
        self._list_presets(self.preset)
        self._panels.setFixedWidth(_PANEL_WIDTH)
        self._lay_out()
        self._list_pages()
        for key, step in (
            (QKeySequence.StandardKey.NextChild, 1),
            (QKeySequence.StandardKey.PreviousChild, -1),
        ):
            qconnect(QShortcut(key, self).activated, partial(self._step_tab, step))
        qconnect(self.tab_bar.currentChanged, lambda _place: self._on_tab())
        qconnect(self.page_bar.currentChanged, lambda _place: self.show_tab())
        qconnect(
            self.preset_box.activated, lambda _place: self._unless_unsaved(self._switch_preset)
        )

    @property
    def tab(self) -> Tab:
        kind = list(self._pages)[self.page_bar.currentIndex()]
        if kind not in self._built:
            tab = self._built[kind] = kind(self)
            tab.scroller = scrolling(tab)
            self._panels.addWidget(tab.scroller)
            for action in tab.actions_row:
                self.footer.insertWidget(self.footer.count() - 1, action)
        return self._built[kind]

    def focus_on(self, deck_id: int | None, card_ids: Sequence[int] | None) -> None:
        self.deck_id = deck_id
        self.selection = card_ids or ()
        if deck_id and not self._has_unsaved():
            self._list_presets(self.presets.of_deck(deck_id))
        for tab in self._built.values():
            tab.reload()
        if card_ids:
            self.select(RescheduleTab)
        elif not deck_id and has_results(mw.col, self.presets):
            self.select(ResultsTab)
        else:
            self.select(SettingsTab)

    def select(self, kind: type[Tab]) -> None:
        with signals_blocked(self.tab_bar):
            self.tab_bar.setCurrentIndex([kind in own for own in self._tabs.values()].index(True))
        self._list_pages()
        with signals_blocked(self.page_bar):
            self.page_bar.setCurrentIndex(list(self._pages).index(kind))
        self.show_tab()

    def show_tab(self) -> None:
        if self._is_stale:
            self._is_stale = False
            self.read_again()
            self._list_presets(self.preset)
            for built in self._built.values():
                built.reload()
        tab = self.tab
        self._panels.setCurrentWidget(tab.scroller)
        self._panels.setVisible(tab.layout() is not None)
        for widget in (self.preset_box, self._preset_label):
            widget.setVisible(tab.is_for_preset)
        for other in self._built.values():
            for action in other.actions_row:
                action.setVisible(other is tab)
        if "page" in vars(self):
            self.page.show_sections([])
        tab.update_page()

    def on_collection_changed(self) -> None:
        """Updates the page, unless the user is reviewing: then it waits for their return."""
        self._is_stale = True
        if self.isActiveWindow() or mw.state != "review":
            self.show_tab()

    def changeEvent(self, event: QEvent | None) -> None:  # Qt calls this method by name.
        super().changeEvent(event)
        if (
            event
            and event.type() == QEvent.Type.ActivationChange
            and self.isActiveWindow()
            and self._is_stale
        ):
            self.show_tab()

    def reject(self) -> None:
        self._unless_unsaved(super().reject)

    @property
    def _pages(self) -> dict[type[Tab], str]:
        return list(self._tabs.values())[self.tab_bar.currentIndex()]

    def _list_pages(self) -> None:
        with signals_blocked(self.page_bar):
            while self.page_bar.count():
                self.page_bar.removeTab(0)
            for title in self._pages.values():
                self.page_bar.addTab(title)
        self.page_bar.setHidden(len(self._pages) == 1)

    def _on_tab(self) -> None:
        self._list_pages()
        self.show_tab()

    def _step_tab(self, step: int) -> None:
        self.tab_bar.setCurrentIndex((self.tab_bar.currentIndex() + step) % self.tab_bar.count())

    def _has_unsaved(self) -> bool:
        return any(tab.has_unsaved for tab in self._built.values())

    def _unless_unsaved(self, action: Callable[[], None]) -> None:
        if self._has_unsaved():
            ask(
                self,
                _("Discard the settings that you have not saved?"),
                lambda yes: action() if yes else self._list_presets(self.preset),
            )
        else:
            action()

    def _switch_preset(self) -> None:
        self.preset = self.presets[self.preset_box.currentIndex()]
        for tab in self._built.values():
            tab.discard()
        self.show_tab()

    def _list_presets(self, wanted: Preset) -> None:
        alike = [p for p in self.presets if p.key == wanted.key] + [
            p for p in self.presets if p.id == wanted.id
        ]
        self.preset = (alike or self.presets)[0]
        self.preset_box.clear()
        self.preset_box.addItems([preset.name for preset in self.presets])
        self.preset_box.setCurrentIndex(self.presets.index(self.preset))

    def _lay_out(self) -> None:
        top = QHBoxLayout()
        middle = QHBoxLayout()
        layout = QVBoxLayout(self)
        top.addWidget(self.page_bar)
        top.addStretch(1)
        top.addWidget(self._preset_label)
        top.addWidget(self.preset_box, 3)
        middle.addWidget(self._panels)
        middle.addLayout(self.page_area, 1)
        self.footer.addWidget(button(_("Close"), self.reject))
        layout.addWidget(self.tab_bar, alignment=Qt.AlignmentFlag.AlignLeft)
        layout.addLayout(top)
        layout.addLayout(middle, 1)
        layout.addLayout(self.footer)
