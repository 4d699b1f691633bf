"""A screenshot of every screen."""

from pathlib import Path

import aqt
from aqt.browser.card_info import BrowserCardInfo
from aqt.deckoptions import display_options_for_deck_id

TABS = ("Settings", "Policy", "Compare", "Memory", "Reschedule", "Backlog", "Exam", "History")


def everything(anki, folder):
    def shoot(widget, name):
        anki.pause(500)
        widget.grab().save(str(Path(folder, f"{name}.png")))

    first = anki.shown("FirstRun")
    anki.page_text(first.page)
    shoot(first, "first-run")
    first.go.click()
    anki.until(lambda: first.plan)
    anki.page_text(first.page)
    shoot(first, "first-run-preview")
    first.close()

    window = anki.open_window()
    for name in TABS:
        tab = anki.tab(window, f"{name}Tab")
        anki.page_text(window.page)
        shoot(window, name.lower())
        if name == "Settings":
            tab.form.priorities.add("tag:exam", 2)
            tab.form.state_line.setChecked(True)
            tab.save_button.click()
            anki.page_text(window.page)
            tab.scroller.verticalScrollBar().setValue(9999)
            shoot(window, "settings-2")
        if name == "Reschedule":
            tab.apply_button.click()
        for page in range(2, {"Compare": 3, "Memory": 5}.get(name, 0)):
            anki.js(window.page, "scrollBy(0, innerHeight - 30)")
            shoot(window, f"{name.lower()}-{page}")
    anki.tab(window, "SettingsTab")
    window.resize(800, 480)
    shoot(window, "small-screen")
    window.close()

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

    display_options_for_deck_id(1)
    options = anki.shown("DeckOptionsDialog")
    anki.until(lambda: options._ready)
    shoot(options, "deck-options")
    options.require_close()
