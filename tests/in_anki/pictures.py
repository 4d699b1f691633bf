"""A screenshot of every screen."""

from functools import partial
from pathlib import Path

import aqt
from aqt.browser.card_info import BrowserCardInfo
from aqt.deckoptions import display_options_for_deck_id
from aqt.qt import QToolButton

from windows import line_of

TABS = (
    "Settings",
    "Policy",
    "Compare",
    "Memory",
    "Reschedule",
    "Budget",
    "CatchUp",
    "Exam",
    "Costly",
    "Trial",
    "History",
)


def shoot_into(folder, anki, widget, name):
    anki.pause(400)
    widget.grab().save(str(Path(folder, f"{name}.png")))


def shoot_window(shoot, anki, window, name):
    anki.page_text(window.page)
    shoot(window, name)
    size = window.size()
    window.resize(800, 480)
    anki.js(window.page, "scrollTo(0, 0)")
    anki.pause(400)
    anki.until(lambda: anki.js(window.page, "document.body.scrollWidth <= innerWidth"))
    shoot(window, f"small-{name}")
    window.resize(size)


def shoot_first_estimate(shoot, anki, window):
    form = window.tab.form
    form.measured.setChecked(False)
    anki.settle()
    before = window.page.sections
    form.failure.setValue(2 * form.failure.value())
    anki.until(lambda: window.page.sections is not before)
    shoot(window, "first-estimate")
    window.tab.discard()
    window.show_tab()
    anki.settle()


def weeks_later(anki, folder):
    shoot = partial(shoot_into, folder, anki)
    anki.mw.resize(760, 560)
    anki.loaded()
    shoot(anki.mw, "deck-screen-later")
    window = anki.open_window()
    anki.tab(window, "ResultsTab")
    shoot_window(shoot, anki, window, "results")
    if any(preset.is_in_trial for preset in anki.view().presets):
        anki.tab(window, "TrialTab")
        shoot_window(shoot, anki, window, "trial-result")
    statistics = aqt.dialogs.open("NewDeckStats", anki.mw)
    line_of(anki, statistics)
    anki.pause(1000)
    shoot(statistics, "statistics")


def everything(anki, folder):
    shoot = partial(shoot_into, folder, anki)

    first = anki.shown("FirstRun")
    shoot_window(shoot, anki, first, "first-run")
    first.go.click()
    anki.until(lambda: first.plan)
    shoot_window(shoot, anki, first, "first-run-preview")
    first.go.click()
    anki.settle()

    window = anki.open_window()
    for name in TABS:
        tab = anki.tab(window, f"{name}Tab")
        if name == "Budget":
            tab.minutes.setValue(90)
        if name == "Exam":
            tab.scope.box.setCurrentIndex(min(tab.scope.box.count() - 1, 7))
        shoot_window(shoot, anki, window, name.lower())
        if name == "Settings" and anki.col.card_count():
            shoot_first_estimate(shoot, anki, window)
        if name == "Settings":
            tab.form.more_button.click()
            tab.form.priorities.add("tag:exam", 2)
            tab.form.state_line.setChecked(True)
            tab.save_button.click()
            anki.page_text(window.page)
            tab.findChildren(QToolButton, "sspMmcHelp")[6].click()
            for number, place in ((2, 380), (3, 9999)):
                tab.scroller.verticalScrollBar().setValue(place)
                shoot(window, f"settings-{number}")
        if name == "Compare":
            anki.js(window.page, "document.querySelector('details').open = true")
            anki.js(window.page, "scrollTo(0, 9999)")
            shoot(window, "compare-2")
        if name == "CatchUp":
            for choice in ("spread", "pause"):
                getattr(tab, choice).click()
                shoot_window(shoot, anki, window, choice)
        if name == "Exam" and tab.plan:
            anki.apply(tab)
    if (tab := anki.tab(window, "TrialTab")).plan:
        anki.apply(tab)
    window.close()
    anki.mw.resize(760, 560)
    if not anki.col.card_count():
        return
    is_behind = len(anki.col.find_cards("is:due")) > 600
    if not is_behind:
        anki.col.sched.set_due_date(anki.col.find_cards("is:review")[:600], "0")
        anki.mw.reset()
    anki.loaded()
    shoot(anki.mw, "deck-screen")
    if not is_behind:
        anki.undo()
    anki.col.decks.select(window.preset.deck_ids[0])

    for key in anki.module("gui.browser").KEYS:
        anki.col.set_browser_card_columns([*anki.col.load_browser_card_columns(), key][-6:])
    browser = aqt.dialogs.open("Browser", anki.mw, search=("is:review",))
    browser.resize(1300, 560)
    browser.form.splitter.setSizes([1, 0])
    anki.pause(300)
    anki.settle()
    shoot(browser, "browser")
    browser.close()

    anki.mw.resize(760, 480)
    anki.review()
    anki.mw.reviewer._showAnswer()
    anki.settle()
    shoot(anki.mw, "reviewer")

    info = BrowserCardInfo(anki.mw)
    info.set_card(anki.mw.reviewer.card)
    info.show()
    dialog = anki.shown("CardInfoDialog")
    anki.page_text(anki.until(lambda: dialog.findChild(anki.module("gui.web_page").WebPage)))
    shoot(dialog, "card-info")
    dialog.close()

    display_options_for_deck_id(anki.col.decks.selected())
    options = anki.shown("DeckOptionsDialog")
    anki.until(lambda: options._ready)
    anki.settle()
    shoot(options, "deck-options")
    options.require_close()
