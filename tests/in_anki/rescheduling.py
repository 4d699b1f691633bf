"""Previews, applying, undo and rollback, through the window."""

import json

from aqt.qt import QDate


def stop_entry(anki, window):
    tab = anki.tab(window, "HistoryTab")
    tab.list.setCurrentRow(tab.list.count() - 1)
    assert "Stop using SSP-MMC" in anki.page_text(window.page)
    return tab


def roll_back(anki, window):
    tab = anki.tab(window, "HistoryTab")
    tab.list.setCurrentRow(0)
    anki.settle()
    anki.apply(tab)


def apply_writes_the_preview_as_one_undo_step(anki):
    before = anki.dates()
    tab = anki.tab(anki.switch_on(), "RescheduleTab")
    planned = len(tab.plan.moves)
    anki.apply(tab)
    assert sum(old != new for old, new in zip(before, anki.dates(), strict=True)) == planned > 0
    assert not tab.apply_button.isEnabled()
    anki.undo()
    assert anki.dates() == before
    anki.apply(tab)
    assert anki.dates() != before
    return before


def roll_back_after_restart(anki, dates):
    roll_back(anki, anki.open_window())
    assert anki.dates() == dates


def spreading_and_a_break_apply_and_roll_back(anki):
    window = anki.switch_on()
    before = anki.dates()
    for name, title in (("spread", "Spread the backlog"), ("pause", "Take a break")):
        tab = anki.tab(window, "CatchUpTab")
        tab.days.setValue(10)
        getattr(tab, name).click()
        assert title in anki.page_text(window.page)
        anki.apply(tab)
        assert anki.dates() != before
        roll_back(anki, window)
        assert anki.dates() == before


def deck_screen_text(anki):
    anki.loaded()
    return anki.js(anki.mw.web, "document.body.innerText")


def click_on_the_deck_screen(anki, line, button):
    """Waits for a line with these words, and clicks its first button whose label has `button`."""
    anki.until(lambda: line in deck_screen_text(anki))
    script = f"""
        [...document.querySelectorAll('.ssp-mmc-lines tr')]
        .filter(row => row.innerText.includes({json.dumps(line)}))
        .flatMap(row => [...row.querySelectorAll('button')])
        .find(button => button.innerText.includes({json.dumps(button)})).click()"""
    anki.mw.web.eval(script)


def click_on_the_exam(anki):
    click_on_the_deck_screen(anki, "Exam in", "")
    anki.until(lambda: anki.mw.state == "review")
    return anki.question()


def an_exam_shows_on_the_deck_screen_and_starts_a_session(anki):
    window = anki.switch_on()
    before = anki.dates()
    tab = anki.tab(window, "ExamTab")
    tab.day.setDate(QDate.currentDate().addDays(-3))
    assert "in the past" in anki.page_text(window.page)
    assert not tab.apply_button.isEnabled()
    tab.day.setDate(QDate.currentDate().addDays(12))
    assert "With Anki alone" in anki.page_text(window.page)
    anki.apply(tab)
    assert anki.dates() == before
    anki.until(lambda: "On track" in deck_screen_text(anki))
    card = click_on_the_exam(anki)
    assert anki.col.decks.name(card.did).startswith("Exam")
    anki.mw.moveToState("deckBrowser")
    anki.loaded()
    roll_back(anki, window)
    assert (anki.dates(), anki.settings().exams) == (before, ())
    anki.until(lambda: "Exam in" not in deck_screen_text(anki))


def repeated_automatic_entries_are_folded(anki):
    anki.switch_on().close()
    for place in range(3):
        view = anki.view()
        cards = anki.module("operations.reschedule").cards_to_move(view, view.all_cards)
        dates = cards.builder.dates
        chosen = dates.reviews.movable.nonzero()[0][place : place + 1]
        dates.move(chosen, dates.due[chosen] + 50)
        plan = cards.plan(str(place))
        anki.module("operations.apply").apply_plan(anki.col, plan, automatic=True)
    tab = anki.tab(anki.open_window(), "HistoryTab")
    assert (tab.list.count(), tab.list.item(0).text()[:19]) == (2, "3 automatic updates")
    tab.list.setCurrentRow(0)
    assert "1 card will get a new date" in anki.page_text(tab.owner.page)
    assert tab.list.count() == 4


def stopping_is_whole_under_undo_redo_and_rollback(anki):
    def state():
        is_on = anki.settings().enabled, bool(anki.session.policies.buttons.policies)
        return *is_on, bool(anki.script()), anki.dates()

    window = anki.switch_on(on_phones=True)
    anki.apply(anki.tab(window, "RescheduleTab"))
    running = state()
    anki.apply(stop_entry(anki, window))
    stopped = state()
    assert (running[:3], stopped[:3]) == ((True,) * 3, (False,) * 3)
    assert stopped[3] != running[3]
    anki.undo()
    assert state() == running
    anki.mw.redo()
    anki.settle()
    assert state() == stopped
    roll_back(anki, window)
    assert state() == running


def a_cancelled_stop_changes_nothing(anki):
    window = anki.switch_on()
    anki.apply(anki.tab(window, "RescheduleTab"))
    before = anki.dates()
    stop_entry(anki, window).apply_button.click()
    anki.mw.progress._win.wantCancel = True  # what Esc does
    anki.settle()
    assert (anki.dates(), anki.settings().enabled) == (before, True)
    assert "Cancelled" in window.status.text()
