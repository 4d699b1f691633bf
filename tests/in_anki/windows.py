import re
from pathlib import Path

import aqt
from anki.collection import SearchNode
from aqt.browser.card_info import BrowserCardInfo
from aqt.deckoptions import display_options_for_deck_id
from aqt.operations.card import set_card_flag
from aqt.operations.scheduling import suspend_cards
from aqt.qt import QLabel, QMenu, QPushButton, Qt, QToolButton
from PyQt6.QtTest import QTest

from driver import PACKAGE
from rescheduling import deck_screen_text


def first_run(anki, has_cards):
    before = anki.dates()
    dialog = anki.shown("FirstRun")
    text = anki.page_text(dialog.page)
    figures = ("You would study", "Minutes a day", "Cards you remember", "Due cards you get right")
    assert all((words in text) == has_cards for words in figures)
    assert ("no review history" in text) != has_cards
    line = dialog.choices[0].fewer_steps
    assert line.box.isChecked() and "will not come back on the same day" in line.label.text()
    dialog.go.click()
    assert "a new date now" in anki.page_text(dialog.page)
    assert (anki.dates(), anki.settings().enabled) == (before, False)
    dialog.go.click()
    anki.settle()
    assert anki.settings().enabled
    assert anki.col.decks.get_config(1)["new"]["delays"] == [1]
    assert (anki.dates() != before) == has_cards
    assert bool(list(Path(anki.mw.pm.backupFolder()).glob("*.colpkg"))) == has_cards
    assert not anki.is_open("FirstRun")
    assert anki.session.policies.buttons.policies


def not_now_leaves_everything_off_on_every_page(anki):
    before = anki.dates(), anki.col.all_config(), anki.col.decks.all_config()
    for clicks in range(2):
        anki.click_menu(anki.mw.form.menuTools, "SSP-MMC")
        dialog = anki.shown("FirstRun")
        anki.settle()
        dialog.choices[0].fewer_steps.box.setChecked(True)
        for _ in range(clicks):
            dialog.go.click()
            anki.settle()
        dialog.not_now.click()
        anki.settle()
        assert (anki.dates(), anki.col.all_config(), anki.col.decks.all_config()) == before


def fewer_steps_are_ticked_on_switching_on_and_put_back(anki):
    def steps():
        return anki.col.decks.get_config(1)["new"]["delays"]

    window = anki.switch_on()
    assert steps() == [1]
    line = window.tab.form.fewer_steps
    assert "1m in place of 1m 10m" in line.label.text()
    assert "Fewer learning steps save" in anki.js(window.page, "document.body.textContent")
    for expected in ([1, 10], [1]):
        line.box.click()
        anki.switch_on()
        assert steps() == expected
    window.tab.form.enabled.setChecked(False)
    window.tab.save_button.click()
    anki.settle()
    assert steps() == [1, 10]


def every_tab_has_a_page(anki, has_cards):
    anki.click_menu(anki.mw.form.menuTools, "SSP-MMC")
    window = anki.shown("Window")
    for name, words in {
        "ResultsTab": "after your first day" if has_cards else "",
        "TrialTab": "on your own cards" if has_cards else "nothing to test",
        "PolicyTab": "When each card comes back",
        "CompareTab": "To remember as much",
        "MemoryTab": "9 in 10 new cards" if has_cards else "too few reviews",
        "RescheduleTab": "no card needs a new date",
        "BudgetTab": "no daily time budget",
        "CatchUpTab": "Today's session" if has_cards else "finds no cards",
        "ExamTab": "remember on the day" if has_cards else "finds no cards",
        "CostlyTab": "" if has_cards else "No card takes far more time",
        "HistoryTab": "will be switched off",
    }.items():
        anki.tab(window, name)
        assert words in anki.page_text(window.page), name


def the_forecast_follows_the_settings(anki):
    window = anki.open_window()
    usual = anki.page_text(window.page)
    window.tab.form.balance.setValue(8)
    window.tab.form.keeps_up.setChecked(True)
    assert "% more, and remember" in anki.page_text(window.page)
    assert "with every due card studied" in anki.js(window.page, "document.body.textContent")
    window.tab.defaults_button.click()
    assert anki.page_text(window.page) == usual


def a_cost_shows_an_estimate_and_then_the_forecast(anki):
    window = anki.open_window()
    form = anki.tab(window, "SettingsTab").form
    form.measured.setChecked(False)
    anki.settle()
    shown = []
    show_sections = window.page.show_sections

    def note_and_show(sections):
        shown.append(" ".join(sections[0].paragraphs))
        show_sections(sections)

    window.page.show_sections = note_and_show
    form.failure.setValue(77)
    anki.settle()
    assert ["first estimate" in text for text in shown] == [True, False]
    window.tab.discard()


def bad_settings_are_explained_and_not_saved(anki):
    window = anki.switch_on()
    tab = window.tab
    stored = anki.settings()
    tab.form.floor.setValue(95)
    tab.form.ceiling.setValue(80)
    assert "(retention ceiling) must be" in anki.page_text(window.page)
    assert not tab.save_button.isEnabled()
    tab.defaults_button.click()
    tab.form.priorities.add('"unclosed', 2)
    tab.save_button.click()
    assert "Invalid search" in anki.page_text(window.page)
    assert anki.settings() == stored


def saving_stores_the_settings_and_installs_the_script(anki):
    form = anki.open_window().tab.form
    form.measured.setChecked(False)
    form.failure.setValue(40)
    anki.switch_on(on_phones=True)
    assert anki.settings().failure_cost == 40
    assert "SSP-MMC" in anki.script()


def costly_cards_are_shown_browsed_and_exported(anki, card):
    def browsed():
        browser = anki.shown("Browser")
        anki.js(browser.editor.web, "1")
        anki.settle()
        found = list(anki.col.find_cards(browser.current_search()))
        browser.close()
        anki.until(lambda: not aqt.dialogs._dialogs["Browser"][1])
        return found

    anki.loaded()
    (line,) = [line for line in anki.session.deck_screen.lines if "next year" in line.title]
    line.buttons[0].action()
    assert browsed() == [card]
    line.buttons[1].action()
    anki.loaded()
    assert "next year" not in anki.js(anki.mw.web, "document.body.innerText")

    target = Path(anki.mw.pm.base, "report.html")
    tab = anki.tab(anki.open_window(), "CostlyTab")
    anki.module("gui.tabs.reports").getSaveFile = lambda *_options: str(target)  # a system dialog
    for is_asked in (False, True):
        tab.export_button.click()
        anki.settle()
        assert ("<td>A hard proof" in target.read_text("utf-8")) == is_asked
        tab.with_card_text.setChecked(True)
    tab.browse_button.click()
    assert browsed() == [card]

    assert not tab.shows_line.isChecked()
    tab.shows_line.click()
    anki.loaded()
    assert any("next year" in line.title for line in anki.session.deck_screen.lines)


def first_run_asks_what_hard_means(anki):
    first = anki.shown("FirstRun")
    anki.settle()
    (choice,) = first.choices
    assert "Hard may mean that you forgot" in choice.findings.text()
    choice.hard_means.setCurrentIndex(choice.hard_means.findData("forgot"))
    anki.settle()
    assert "Hard counts as forgotten" in choice.findings.text()
    first.also_reschedule.setChecked(False)
    first.go.click()
    anki.settle()
    assert (anki.settings().enabled, anki.settings().hard_means) == (True, "forgot")


def the_deck_screen_asks_what_hard_means(anki):
    def policy():
        anki.loaded()
        return next(iter(anki.session.policies.buttons.policies.values()))

    assert policy().scheduler.is_ankis
    (line,) = [line for line in anki.session.deck_screen.lines if "when you forget" in line.title]
    line.buttons[0].action()
    assert not policy().scheduler.is_ankis
    assert "when you forget" not in anki.js(anki.mw.web, "document.body.innerText")


def ways_in(anki, deck, markup):
    """The deck, its preset, a tag and a card's text all contain `markup`."""
    anki.switch_on().close()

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
    assert markup in opened().preset_box.currentText()


def markup_stays_text(anki, deck, markup):
    anki.module("gui.entry_points").open_window(deck_id=deck)
    window = anki.shown("Window")
    window.tab.form.enabled.setChecked(True)
    window.tab.form.priorities.add(
        anki.col.build_search_string(SearchNode(tag=anki.col.tags.all()[0])), 3
    )
    anki.settle()
    window.tab.save_button.click()
    anki.settle()
    tab = anki.tab(window, "RescheduleTab")
    assert markup in tab.scope.box.currentText()
    assert len(tab.plan.moves) + tab.plan.kept == len(anki.col.decks.cids(deck))
    anki.apply(anki.tab(window, "ExamTab"))
    anki.until(lambda: "Exam in" in deck_screen_text(anki))
    assert markup in anki.js(anki.mw.web, "document.querySelector('.ssp-mmc-lines').innerText")
    assert not anki.js(anki.mw.web, "!!window.injected")
    anki.col.decks.select(deck)
    assert markup in line_in_statistics(anki)
    anki.tab(window, "CostlyTab")
    assert markup in anki.page_text(window.page)
    assert not anki.js(window.page, "!!window.injected || !!document.querySelector('#report img')")
    assert all(
        markup not in label.text() or label.textFormat() == Qt.TextFormat.PlainText
        for label in window.findChildren(QLabel)
    )


def the_browser_shows_states_and_reschedules_its_selection(anki):
    anki.switch_on().close()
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
    assert cells()[0] == f"{(anki.col.compute_memory_state(card.id).difficulty - 1) / 9:.0%}"

    browser.table.select_single_card(card.id)
    anki.click_menu(browser.form.menu_Cards, "SSP-MMC")
    window = anki.shown("Window")
    anki.settle()
    assert len(window.tab.plan.moves) + window.tab.plan.kept == 1


def card_info_follows_the_card(anki):
    info = BrowserCardInfo(anki.mw)
    info.set_card(anki.col.get_card(anki.col.find_cards("prop:ivl<9")[0]))
    info.show()
    dialog = anki.shown("CardInfoDialog")
    panel = anki.until(lambda: dialog.findChild(anki.module("gui.web_page").WebPage))
    text = anki.page_text(panel)
    assert "The best wait is" in text
    info.set_card(anki.col.get_card(anki.col.find_cards("prop:ivl>100")[-1]))
    anki.until(lambda: anki.page_text(panel) != text)
    dialog.close()


def the_state_line_shows_only_with_the_answer(anki):
    anki.open_window().tab.form.state_line.setChecked(True)
    anki.switch_on().close()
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
    form.more_button.click()
    form.enabled.setFocus()
    QTest.keyClick(form.enabled, Qt.Key.Key_Space)
    anki.settle()
    for _ in range(70):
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
    assert (window.tab_bar.currentIndex(), window.tab_bar.count()) == (3, 8)
    QTest.keyClick(window, Qt.Key.Key_Escape)
    anki.told_once("Discard the settings")
    assert not anki.is_open("Window")


def in_chinese(anki, words):
    assert words in anki.page_text(anki.open_window().page)


def closing_during_work(anki):
    window = anki.switch_on()
    window.select(anki.module("gui.window").CompareTab)
    anki.session.begin_day()
    anki.mw.unloadProfileAndShowProfileManager()
    anki.until(lambda: anki.col is None)
    anki.settle()
    assert anki.session is None


def cancelling_a_report_leaves_the_page_empty(anki):
    window = anki.open_window()
    window.select(anki.module("gui.window").CompareTab)
    next(button for button in window.findChildren(QPushButton) if button.text() == "Cancel").click()
    anki.settle()
    assert not window.page.sections


def look_at_the_forecast(anki):
    window = anki.open_window()
    window.tab.form.keeps_up.setChecked(True)
    assert "% less" in anki.page_text(window.page)
    window.tab.discard()


def line_of(anki, dialog):
    label = anki.until(lambda: dialog.findChild(QLabel, "sspMmcLine"))
    assert label.textFormat() == Qt.TextFormat.PlainText
    return anki.until(label.text)


def line_in_statistics(anki):
    dialog = aqt.dialogs.open("NewDeckStats", anki.mw)
    line = line_of(anki, dialog)
    anki.js(dialog.form.web, "1")
    dialog.close()
    return line


def statistics_and_deck_options_say_which_pass_rate_to_expect(anki):
    window = anki.switch_on()
    rate = re.search(r"Due cards you get right\s+(\d+%)", anki.page_text(window.page))[1]
    assert f"Expect to pass about {rate}" in line_in_statistics(anki)
    display_options_for_deck_id(1)
    assert rate in line_of(anki, anki.shown("DeckOptionsDialog"))


def a_flag_starts_no_work_on_policies(anki):
    anki.switch_on().close()
    buttons = anki.session.policies.buttons
    cards = list(anki.col.find_cards("is:due"))[:3]
    due = buttons.cards_due[0]
    set_card_flag(parent=anki.mw, card_ids=cards, flag=1).run_in_background()
    suspend_cards(parent=anki.mw, card_ids=cards).run_in_background()
    anki.settle()
    assert anki.session.policies.buttons is buttons
    assert buttons.cards_due[0] == due - 3


def the_window_opens_on_results_and_offers_the_steps_back(anki, markup):
    anki.until(lambda: anki.messages)
    anki.told_once("put your learning steps back")
    window = anki.open_window()
    text = anki.page_text(window.page)
    assert all(words in text for words in ("Before and since", "than expected", markup))
    assert not anki.js(window.page, "!!window.injected")
    assert markup in window.preset_box.currentText()  # and not the empty default
    window.tab.steps_button.click()
    anki.settle()
    assert window.preset.steps.learning == (1, 10)
    assert not window.tab.steps_button.isVisible()

    def has_line():
        anki.loaded()
        return any("Results…" in own.buttons[0].label for own in anki.session.deck_screen.lines)

    assert has_line()
    anki.session.deck_screen.lines[-1].buttons[1].action()
    assert not has_line()
    window.tab.shows_line.click()
    assert has_line()


def an_unticked_deck_with_its_own_retention_stays_off(anki, deck):
    def dates(where):
        return anki.col.db.all(f"select due from cards where did {where} {deck} order by id")

    unticked, others = dates("="), dates("!=")
    dialog = anki.shown("FirstRun")
    anki.settle()
    dialog.keeps_up.setChecked(True)  # Otherwise this made-up log keeps Anki's dates.
    anki.settle()
    for choice in dialog.choices:
        choice.is_on.box.setChecked(deck not in choice.preset.deck_ids)
    for _ in range(2):
        dialog.go.click()
        anki.settle()
    assert (dates("=") == unticked, dates("!=") == others) == (True, False)
    assert len(anki.session.policies.buttons.policies) == 1

    anki.module("gui.entry_points").open_window(deck_id=deck)
    assert not anki.open_window().tab.form.enabled.isChecked()
    anki.switch_on()
    assert len(anki.session.policies.buttons.policies) == 2


def every_option_has_a_question_mark_that_explains_it(anki):
    tab = anki.open_window().tab
    tab.form.more_button.click()
    marks = [mark for mark in tab.findChildren(QToolButton, "sspMmcHelp") if mark.isVisible()]
    assert len(marks) >= 18
    for mark in marks:
        shown = sum(label.isVisible() for label in tab.findChildren(QLabel))
        mark.click()
        assert sum(label.isVisible() for label in tab.findChildren(QLabel)) == shown + 1
