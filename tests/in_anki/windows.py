from pathlib import Path

import aqt
from anki.collection import SearchNode
from aqt.browser.card_info import BrowserCardInfo
from aqt.deckoptions import display_options_for_deck_id
from aqt.qt import QDate, QLabel, QMenu, QPushButton, Qt
from PyQt6.QtTest import QTest

from driver import PACKAGE
from reviewing import told_once


def first_run(anki, has_cards):
    before = anki.dates()
    dialog = anki.shown("FirstRun")
    text = anki.page_text(dialog.page)
    assert all(words in text for words in ("Minutes a day", "Knowledge", "Pass rate"))
    assert ("little history" in text) != has_cards
    assert "sspMmc" not in anki.col.decks.get_config(1)
    dialog.go.click()
    anki.settle()
    assert anki.col.decks.get_config(1)["sspMmc"]["enabled"]
    assert anki.dates() == before
    if has_cards:
        assert "cards to move" in anki.page_text(dialog.page)
        dialog.go.click()
        anki.settle()
        assert anki.dates() != before
        assert list(Path(anki.mw.pm.backupFolder()).glob("*.colpkg"))
    assert not anki.session.dialogs
    assert anki.session.policies.answering.tunings
    every_tab(anki, has_cards)


def every_tab(anki, has_cards):
    anki.click_menu(anki.mw.form.menuTools, "SSP-MMC")
    window = anki.shown("Window")
    for name, words in {
        "PolicyTab": "When each card comes back",
        "CompareTab": "less time than FSRS",
        "MemoryTab": "Log loss" if has_cards else "too few reviews",
        "RescheduleTab": "0 cards to move",
        "ExamTab": "Recall on the day" if has_cards else "finds no cards",
        "HistoryTab": "Roll back" if has_cards else "Stop using SSP-MMC",
    }.items():
        anki.tab(window, name)
        assert words in anki.page_text(window.page), name
    settings(anki, window)
    export(anki, window)

    for place in range(4):
        before = anki.dates()
        tab = anki.tab(window, "BacklogTab")
        tab.limit.setValue(10)
        tab.tool.setCurrentIndex(place)
        assert tab.tool.currentText() in anki.page_text(window.page)
        assert tab.apply_button.isEnabled() == has_cards
        if has_cards:
            apply_and_roll_back(anki, window, before)
    if has_cards:
        exam(anki, window)

    tab = anki.tab(window, "HistoryTab")
    tab.list.setCurrentRow(tab.list.count() - 1)
    assert "Stop using SSP-MMC" in anki.page_text(window.page)
    tab.apply_button.click()
    anki.settle()
    assert not anki.col.decks.get_config(1)["sspMmc"]["enabled"]
    assert not anki.session.policies.answering.tunings


def apply_and_roll_back(anki, window, before, check=lambda: None):
    window.tab.apply_button.click()
    anki.settle()
    assert anki.dates() != before
    check()
    history = anki.tab(window, "HistoryTab")
    history.list.setCurrentRow(
        next(n for n, record in enumerate(history.entries) if not record.is_automatic)
    )
    anki.settle()
    history.apply_button.click()
    anki.settle()
    assert anki.dates() == before


def settings(anki, window):
    tab = anki.tab(window, "SettingsTab")
    form = tab.form
    usual = anki.page_text(window.page)
    form.balance.setValue(8)
    assert "Study time changes by +" in anki.page_text(window.page)
    form.floor.setValue(95), form.ceiling.setValue(80)
    assert "Retention ceiling must be" in anki.page_text(window.page)
    assert not tab.save_button.isEnabled()
    tab.defaults_button.click()
    assert anki.page_text(window.page) == usual

    stored = anki.col.decks.get_config(1)["sspMmc"]
    form.priorities.add('"unclosed', 2)
    tab.save_button.click()
    assert "Invalid search" in anki.page_text(window.page)
    assert anki.col.decks.get_config(1)["sspMmc"] == stored
    tab.defaults_button.click()
    form.measured.setChecked(False)
    form.failure.setValue(40)
    form.phones.setChecked(True)
    tab.save_button.click()
    anki.settle()
    assert anki.col.decks.get_config(1)["sspMmc"]["failure_cost"] == 40
    assert "SSP-MMC" in anki.col.get_config("cardStateCustomizer")


def export(anki, window):
    target = Path(anki.mw.pm.base, "report.html")
    anki.module("gui.window").getSaveFile = lambda *_arguments: str(target)  # the system's dialog
    anki.tab(window, "PolicyTab").export_button.click()
    anki.settle()
    assert "When each card comes back" in target.read_text("utf-8")


def exam(anki, window):
    before = anki.dates()
    tab = anki.tab(window, "ExamTab")
    tab.day.setDate(QDate.currentDate().addDays(-3))
    assert "after today" in anki.page_text(window.page)
    assert not tab.apply_button.isEnabled()
    tab.day.setDate(QDate.currentDate().addDays(12))
    anki.settle()

    def is_running():
        (planned,) = anki.session.policies.answering.study.presets.exams
        assert planned in anki.session.policies.answering.exam_cutoffs

    apply_and_roll_back(anki, window, before, is_running)
    assert not anki.col.decks.get_config(1)["sspMmc"]["exams"]


def ways_in(anki, deck, markup):
    """The deck, its preset, a tag and a card's text all contain `markup`."""
    window = anki.switch_on()
    window.close()

    def opened():
        window = anki.shown("Window")
        anki.settle()
        return window

    anki.mw.addonManager.configAction(PACKAGE)()
    opened().close()

    display_options_for_deck_id(deck)
    options = anki.shown("DeckOptionsDialog")
    anki.until(lambda: options.findChild(QPushButton)).click()
    window = opened()
    assert markup in window.preset_box.currentText()
    window.close()

    menu = QMenu()
    aqt.gui_hooks.deck_browser_will_show_options_menu(menu, deck)
    anki.click_menu(menu, "SSP-MMC")
    window = opened()
    window.tab.form.enabled.setChecked(True)
    window.tab.form.priorities.add(
        anki.col.build_search_string(SearchNode(tag=anki.col.tags.all()[0])), 3
    )
    window.tab.form.state_line.setChecked(True)
    window.tab.save_button.click()
    anki.settle()
    tab = anki.tab(window, "RescheduleTab")
    assert markup in tab.scope.box.currentText()
    assert len(tab.plan.moves) + tab.plan.kept == len(anki.col.decks.cids(deck))
    anki.tab(window, "MemoryTab")
    assert markup in anki.page_text(window.page)
    assert not anki.js(window.page, "!!window.injected || !!document.querySelector('#report img')")
    assert all(
        markup not in label.text() or label.textFormat() == Qt.TextFormat.PlainText
        for label in window.findChildren(QLabel)
    )
    window.close()
    browser_and_card_info(anki)


def browser_and_card_info(anki):
    keys = anki.module("gui.browser").KEYS
    anki.col.set_browser_card_columns(["noteFld", *keys])
    browser = aqt.dialogs.open("Browser", anki.mw, search=("is:review",))
    model = browser.table._model

    def cells():
        return [
            model.data(model.index(0, column), Qt.ItemDataRole.DisplayRole)
            for column in range(1, 5)
        ]

    anki.until(lambda: str(cells()[2]).endswith("%"))
    card = model.get_card(model.index(0, 0))
    assert cells()[0] == f"{anki.col.compute_memory_state(card.id).difficulty:.1f}"

    browser.table.select_single_card(card.id)
    anki.click_menu(browser.form.menu_Cards, "SSP-MMC")
    window = anki.shown("Window")
    anki.settle()
    assert len(window.tab.plan.moves) + window.tab.plan.kept == 1
    window.close()
    browser.close()

    info = BrowserCardInfo(anki.mw)
    info.set_card(card)
    info.show()
    dialog = anki.shown("CardInfoDialog")
    panel = anki.until(lambda: dialog.findChild(anki.module("gui.web_page").WebPage))
    text = anki.page_text(panel)
    assert "The best wait is" in text
    info.set_card(anki.col.get_card(anki.col.find_cards("prop:ivl>100")[-1]))
    anki.until(lambda: anki.page_text(panel) != text)
    dialog.close()

    anki.review()
    assert "Retrievability" not in anki.js(anki.mw.web, "document.body.innerText")
    anki.mw.reviewer._showAnswer()
    anki.until(lambda: "Retrievability" in anki.js(anki.mw.web, "document.body.innerText"))


def by_keyboard(anki):
    window = anki.open_window()
    window.activateWindow()
    anki.until(window.isActiveWindow)
    form = window.tab.form
    reached = set()
    form.enabled.setFocus()
    QTest.keyClick(form.enabled, Qt.Key.Key_Space)
    for _ in range(40):
        window.focusNextChild()
        reached.add(window.focusWidget())
    assert {
        window.tab_bar,
        form.balance,
        form.failure,
        form.phones,
        window.tab.save_button,
    } <= reached
    QTest.keyClick(window.tab_bar, Qt.Key.Key_Tab, Qt.KeyboardModifier.ControlModifier)
    assert window.tab_bar.currentIndex() == 1
    QTest.keyClick(window, Qt.Key.Key_Escape)
    told_once(anki, "Discard the settings")
    assert not anki.session.dialogs


def in_chinese(anki, words):
    assert words in anki.page_text(anki.open_window().page)


def closing_during_work(anki):
    window = anki.switch_on()
    window.select(anki.module("gui.window").CompareTab)
    anki.session.keep_up()
    anki.mw.unloadProfileAndShowProfileManager()
    anki.until(lambda: anki.col is None)
    anki.settle()
    assert anki.session is None


def cancelling(anki):
    window = anki.switch_on()
    before = anki.dates()
    tab = anki.tab(window, "RescheduleTab")
    tab.apply_button.click()
    anki.mw.progress._win.wantCancel = True  # what Esc does
    anki.settle()
    assert anki.dates() == before
    assert "Cancelled" in window.status.text()
    window.select(anki.module("gui.window").CompareTab)
    next(button for button in window.findChildren(QPushButton) if button.text() == "Cancel").click()
    anki.settle()
    assert not window.page.sections
