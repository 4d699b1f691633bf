"""One trial, across a restart and a sync with a second computer."""

from pathlib import Path

from aqt.qt import QApplication, QMessageBox

from reviewing import ankis_own, labels, logged_interval, press
from sync_server import full_sync, sync_server
from syncing import sync


def log_in(anki, endpoint):
    anki.mw.pm.set_custom_sync_url(endpoint)
    anki.mw.pm.set_sync_key(anki.col.sync_login("u", "p", endpoint).hkey)


def ankis_half(anki):
    (group,) = anki.view().all_cards.groups
    return group.cards.id[group.is_left_to_anki].tolist()


def study(anki, count):
    """Answers Good, and checks that each card gets the interval or the step of its half."""
    left_to_anki = ankis_half(anki)
    anki.review()
    seen = set()
    for _ in range(count):
        card = anki.question()
        is_new = not card.type  # Some releases of Anki reload the card after the answer.
        own = ankis_own(anki, card).good.normal.review.scheduled_days
        ours = anki.session.policies.buttons.choose(card.id, ankis_own(anki, card)).days
        anki.mw.reviewer._showAnswer()
        shown = labels(anki)[2]
        press(anki, 3)
        is_ankis = card.id in left_to_anki
        if is_ankis and is_new:
            assert (logged_interval(anki, card), "10" in shown) == (-600, True)
        else:
            assert logged_interval(anki, card) == (own if is_ankis else ours[3])
        seen.add(is_ankis)
    assert seen == {True, False}
    anki.mw.moveToState("deckBrowser")
    anki.loaded()


def upload(anki, server):
    anki.switch_on().close()
    with sync_server(Path(server)) as endpoint:
        full_sync(anki.col, endpoint, upload=True)


def start(anki):
    window = anki.open_window()
    tab = anki.tab(window, "TrialTab")
    assert "against FSRS" in anki.page_text(window.page)
    anki.reply = QMessageBox.StandardButton.No  # The add-on offers to sync first.
    anki.apply(tab)
    anki.messages.clear()
    assert "This is day 1 of 90" in anki.page_text(window.page)
    window.close()
    study(anki, 14)
    return ankis_half(anki)


def sync_and_study(anki, server):
    with sync_server(Path(server)) as endpoint:
        log_in(anki, endpoint)
        sync(anki)
        study(anki, 14)
        sync(anki)
    return ankis_half(anki), anki.dates()


def sync_and_end(anki, server):
    with sync_server(Path(server)) as endpoint:
        log_in(anki, endpoint)
        sync(anki)
        dates = anki.dates()
        window = anki.open_window()
        tab = anki.tab(window, "TrialTab")
        assert "another device" not in anki.page_text(window.page)
        tab.copy_button.click()
        assert "Minutes studied" in QApplication.clipboard().text()

        tab.end_button.click()
        anki.until(lambda: anki.messages)
        anki.told_once("End the test now")
        assert "ended on day 1" in anki.page_text(window.page)
        anki.loaded()
        assert "Your test is over" in anki.js(anki.mw.web, "document.body.innerText")
        tab.keep_button.click()
        anki.settle()
        anki.apply(tab)
        assert anki.settings().trial.is_decided
    return dates
