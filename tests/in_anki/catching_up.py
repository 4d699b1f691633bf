"""The lines on the deck screen, the catch-up page and the collection's budget."""

from rescheduling import click_on_the_deck_screen, deck_screen_text


def session_cards(anki):
    anki.until(lambda: anki.mw.state == "review")
    deck = anki.question().did
    assert anki.col.decks.name(deck) == "Catch up"
    return set(anki.col.decks.cids(deck))


def a_backlog_shows_on_the_deck_screen_and_one_click_starts_a_session(anki, markup):
    anki.until(lambda: f"{markup}: 300 cards to catch up on" in deck_screen_text(anki))
    assert "your usual" in deck_screen_text(anki)
    assert not anki.js(anki.mw.web, "!!window.injected")
    click_on_the_deck_screen(anki, "to catch up on", "Study")
    assert set() < session_cards(anki) < set(anki.col.find_cards("is:due"))
    anki.mw.reviewer._showAnswer()
    anki.mw.reviewer._answerCard(3)
    anki.settle()
    anki.mw.moveToState("deckBrowser")
    anki.until(lambda: "299 cards to catch up on" in deck_screen_text(anki))

    window = anki.open_window()
    tab = anki.tab(window, "CatchUpTab")
    tab.minutes.setValue(2)
    assert "about 2 min" in anki.page_text(window.page)
    tab.apply_button.click()
    assert len(session_cards(anki)) < 25


def each_offer_is_one_click_and_is_made_once(anki, deck):
    click_on_the_deck_screen(anki, "use fewer learning steps?", "Use fewer steps")
    anki.until(lambda: "fewer learning steps" not in deck_screen_text(anki))
    assert anki.col.decks.get_config(1)["new"]["delays"] == [1]

    dates = anki.col.db.all("select due from cards where did = 1")
    click_on_the_deck_screen(anki, "do not use SSP-MMC yet", "See the forecast")
    dialog = anki.shown("FirstRun")
    anki.settle()
    assert [choice.preset.deck_ids for choice in dialog.choices] == [(deck,)]
    dialog.choices[0].is_on.box.setChecked(True)
    for _ in range(2):
        dialog.go.click()
        anki.settle()
    assert len(anki.view().presets.enabled) == 2
    assert anki.col.db.all("select due from cards where did = 1") == dates
    anki.until(lambda: "SSP-MMC yet" not in deck_screen_text(anki))


def waiting_cards_have_moved_since_anki_opened(anki, latest_due):
    anki.until(lambda: anki.col.db.scalar("select max(due) from cards") < latest_due)
    assert "waited for room" in anki.col.undo_status().undo


def one_click_saves_the_budget_and_sets_ankis_limit(anki):
    window = anki.open_window()
    tab = anki.tab(window, "BudgetTab")
    tab.minutes.setValue(12)
    assert "12 minutes a day, shared" in anki.page_text(window.page)
    count = tab.plan.new_cards_that_fit
    assert f"{count} new cards a day" in tab.limit_button.text()
    tab.limit_button.click()
    anki.settle()
    assert anki.col.decks.get_config(1)["new"]["perDay"] == count != 20
    assert anki.settings().shared_budget.minutes == 12
    tab.minutes.setValue(0)
    tab.save_button.click()
    anki.settle()
    assert anki.col.decks.get_config(1)["new"]["perDay"] == 20
