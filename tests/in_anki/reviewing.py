import inspect
import json
import textwrap

import aqt
from aqt.qt import QApplication, QPushButton, QTimer
from aqt.reviewer import Reviewer


def ankis_own(anki, card):
    return anki.col._backend.get_scheduling_states(card.id)


def labels(anki):
    code = (
        "[...document.querySelectorAll('button[data-ease] .nobold')].map(label => label.innerText)"
    )
    return anki.until(lambda: anki.js(anki.mw.reviewer.bottom.web, code))


def press(anki, grade):
    count = anki.col.db.scalar("select count() from revlog")
    anki.js(
        anki.mw.reviewer.bottom.web, f"document.querySelector('[data-ease=\"{grade}\"]').click()"
    )
    anki.until(lambda: anki.col.db.scalar("select count() from revlog") > count)
    anki.question()


def logged_interval(anki, card):
    return anki.col.db.scalar("select ivl from revlog where cid = ? order by id desc", card.id)


def tables(anki):
    return anki.dates(), anki.col.db.all("select * from revlog")


def main_job(anki):
    untouched = tables(anki)
    window = anki.switch_on()
    window.close()
    assert tables(anki) == untouched
    anki.review()
    reviewer = anki.mw.reviewer
    differences = 0
    for grade in (2, 3, 4, 1):
        card = anki.question()
        before = tables(anki)
        own = anki.col.sched.describe_next_states(ankis_own(anki, card))
        reviewer._showAnswer()
        shown = labels(anki)
        differences += shown[1:] != list(own)[1:]
        assert shown[0] == own[0]  # the relearning step
        press(anki, grade)
        card.load()
        if grade > 1:
            assert card.ivl == logged_interval(anki, card) == card.due - anki.col.sched.today
            saved = ankis_own(anki, card)
            saved.good.normal.review.scheduled_days = card.ivl
            assert anki.col.sched.describe_next_states(saved)[2] == shown[grade - 1]
        else:
            assert (card.type, logged_interval(anki, card)) == (3, -600)
        if grade == 3:
            anki.mw.undo()
            anki.settle()
            assert tables(anki) == before
            reviewer.refresh_if_needed()
    assert differences >= 3

    # A key press before the buttons are drawn.
    card = anki.question()
    wanted = anki.session.policies.answering.intervals(card.id, {1: 1})[3]
    reviewer.state = "answer"
    reviewer._answerCard(3)
    anki.settle()
    assert logged_interval(anki, card) == wanted

    anki.mw.moveToState("deckBrowser")
    before = anki.dates()
    tab = anki.tab(anki.open_window(), "RescheduleTab")
    planned = len(tab.plan.moves)
    tab.apply_button.click()
    anki.settle()
    assert sum(old != new for old, new in zip(before, anki.dates(), strict=True)) == planned > 0
    assert tab.plan.is_empty
    assert not tab.apply_button.isEnabled()
    anki.mw.undo()
    anki.settle()
    assert anki.dates() == before
    tab.apply_button.click()
    anki.settle()
    assert anki.dates() != before
    return before


def roll_back_after_restart(anki, dates):
    anki.tab(anki.open_window(), "HistoryTab").apply_button.click()
    anki.settle()
    assert anki.dates() == dates


def answer_good_with_ankis_intervals(anki):
    card = anki.question()
    own = ankis_own(anki, card).good.normal.review.scheduled_days
    anki.mw.reviewer._showAnswer()
    labels(anki)
    press(anki, 3)
    assert logged_interval(anki, card) == own


def told_once(anki, words):
    anki.pause(50)
    assert [words in message for message in anki.messages] == [True], anki.messages
    anki.messages.clear()


def our_failure(anki):
    anki.switch_on().close()
    anki.module("collection.answering").button_days = lambda *_args, **_options: 1 / 0
    anki.review()
    for _ in range(2):
        answer_good_with_ankis_intervals(anki)
    told_once(anki, "Anki's own intervals are in use")


def before_private_name_gone():
    """A later Anki that has renamed the method."""
    renamed = textwrap.dedent(inspect.getsource(Reviewer._showEaseButtons)).replace(
        "._answerButtons(", "._renamed("
    )
    scope = {"json": json}
    exec(renamed, scope)
    Reviewer._showEaseButtons = scope["_showEaseButtons"]
    Reviewer._renamed = Reviewer._answerButtons
    del Reviewer._answerButtons


def private_name_gone(anki):
    anki.switch_on().close()
    anki.review()
    for _ in range(2):
        answer_good_with_ankis_intervals(anki)
    told_once(anki, "no longer has “_answerButtons”")


def graded_now(anki):
    anki.switch_on().close()
    cards = list(anki.col.find_cards("is:due prop:ivl>30"))[:10]
    own = [
        ankis_own(anki, anki.col.get_card(card)).good.normal.review.scheduled_days for card in cards
    ]
    before = tables(anki)
    browser = aqt.dialogs.open("Browser", anki.mw, search=(f"cid:{','.join(map(str, cards))}",))
    anki.js(browser.editor.web, "1")
    anki.settle()
    browser.table.select_all()

    def press_good():
        if dialog := QApplication.activeModalWidget():
            watcher.stop()
            next(b for b in dialog.findChildren(QPushButton) if b.text() == "Good").click()

    watcher = QTimer()  # the dialog runs its own event loop
    watcher.timeout.connect(press_good)
    watcher.start(20)
    browser.grade_now()
    anki.until(lambda: len(tables(anki)[1]) == len(before[1]) + len(cards))
    anki.settle()
    assert [anki.col.get_card(card).ivl for card in cards] != own
    study = anki.module("collection.study").Study(anki.col)
    assert (
        anki.module("collection.rescheduling")
        .plan_reschedule(study, study.find(f"cid:{','.join(map(str, cards))}"))
        .is_empty
    )
    anki.mw.undo()
    anki.settle()
    assert tables(anki) == before


def phone_script(anki, deck):
    """No add-on is installed: only the script is at work."""
    anki.col.decks.select(deck)
    anki.review()
    reviewer = anki.mw.reviewer
    seen = []
    while anki.mw.state == "review":
        anki.until(lambda: reviewer._states_mutated)
        states = reviewer._v3.states
        reviews = [state.normal.review for state in (states.hard, states.good, states.easy)]
        own = ankis_own(anki, reviewer.card)
        is_ankis = [r.scheduled_days for r in reviews] == [
            s.normal.review.scheduled_days for s in (own.hard, own.good, own.easy)
        ]
        seen.append(
            [
                reviewer.card.did,
                is_ankis,
                [
                    [r.memory_state.difficulty, r.memory_state.stability, r.scheduled_days]
                    for r in reviews
                ],
            ]
        )
        anki.col.sched.bury_cards([reviewer.card.id])
        reviewer.nextCard()
    assert not anki.js(anki.mw.web, "window.injected ?? false")
    return seen


def states_equal_ankis(anki):
    anki.switch_on().close()
    study = anki.module("collection.study").Study(anki.col)
    states = anki.module("collection.states").card_states(study, study.whole)
    assert len(states.card_id) > 100
    for card, difficulty, stability in zip(*states[:3], strict=True):
        theirs = anki.col.compute_memory_state(int(card))
        assert abs(stability / theirs.stability - 1) < 1e-3
        assert abs(difficulty / theirs.difficulty - 1) < 1e-3
