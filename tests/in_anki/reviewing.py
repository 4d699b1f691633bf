import inspect
import json
from pathlib import Path

import aqt
from aqt.import_export.importing import ColpkgImporter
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


def start_reviewing(anki):
    untouched = tables(anki)
    anki.switch_on().close()
    assert tables(anki) == untouched
    anki.review()


def passes_save_the_interval_that_the_button_shows(anki):
    start_reviewing(anki)
    differences = 0
    for grade in (2, 3, 4):
        card = anki.question()
        own = anki.col.sched.describe_next_states(ankis_own(anki, card))
        anki.mw.reviewer._showAnswer()
        shown = labels(anki)
        differences += shown[1:] != list(own)[1:]
        press(anki, grade)
        card.load()
        assert card.ivl == logged_interval(anki, card) == card.due - anki.col.sched.today
        assert json.loads(card.custom_data) == {"sspIvl": card.ivl}
        saved = ankis_own(anki, card)
        saved.good.normal.review.scheduled_days = card.ivl
        assert anki.col.sched.describe_next_states(saved)[2] == shown[grade - 1]
    assert differences >= 2


def again_keeps_ankis_step_and_one_undo_takes_it_back(anki):
    start_reviewing(anki)
    card = anki.question()
    before = tables(anki)
    anki.mw.reviewer._showAnswer()
    assert labels(anki)[0] == anki.col.sched.describe_next_states(ankis_own(anki, card))[0]
    press(anki, 1)
    card.load()
    assert (card.type, logged_interval(anki, card)) == (3, -600)
    anki.undo()
    assert tables(anki) == before


def a_key_press_before_the_buttons_gets_our_interval(anki):
    start_reviewing(anki)
    card = anki.question()
    wanted = anki.session.policies.buttons.choose_for_steps(card.id, {1: 1}).days[3]
    anki.mw.reviewer.state = "answer"
    anki.mw.reviewer._answerCard(3)
    anki.settle()
    assert logged_interval(anki, card) == wanted


def an_imported_collection_gets_our_intervals(anki):
    anki.switch_on().close()
    package = str(Path(anki.mw.pm.base, "whole.colpkg"))
    replaced = anki.col
    replaced.export_collection_package(package, include_media=False, legacy=False)
    anki.mw.reopen()
    ColpkgImporter._import(anki.mw, package)
    anki.until(lambda: anki.col not in (None, replaced))
    anki.loaded()
    anki.review()
    card = anki.question()
    wanted = anki.session.policies.buttons.choose_for_steps(card.id, {1: 1}).days[3]
    anki.mw.reviewer._showAnswer()
    labels(anki)
    press(anki, 3)
    assert logged_interval(anki, card) == wanted


def answer_good_with_ankis_intervals(anki):
    card = anki.question()
    own = ankis_own(anki, card).good.normal.review.scheduled_days
    anki.mw.reviewer._showAnswer()
    labels(anki)
    press(anki, 3)
    assert logged_interval(anki, card) == own


def our_failure(anki):
    anki.switch_on().close()
    anki.module("operations.answer").button_days = lambda *_args, **_options: 1 / 0
    anki.review()
    for _ in range(2):
        answer_good_with_ankis_intervals(anki)
    anki.told_once("Anki's own intervals are in use")


def before_private_name_gone():
    """A later Anki that has renamed the attribute."""
    for name, method in list(vars(Reviewer).items()):
        if inspect.isfunction(method) and "self._v3" in (source := inspect.getsource(method)):
            scope = vars(inspect.getmodule(Reviewer))
            renamed = source.replace("self._v3", "self._renamed")
            exec(f"from __future__ import annotations\nif True:\n{renamed}", scope, made := {})
            setattr(Reviewer, name, made[name])


def private_name_gone(anki):
    anki.switch_on().close()
    anki.review()
    for _ in range(2):
        answer_good_with_ankis_intervals(anki)
    anki.told_once("no longer has “_v3”")


def an_answer_without_the_reviewer_gets_our_interval(anki):
    anki.switch_on().close()
    differences = 0
    for card in map(anki.col.get_card, anki.col.find_cards("is:due prop:ivl>30")[:5]):
        own = ankis_own(anki, card)
        wanted = anki.session.policies.buttons.choose_for_steps(card.id, {1: 1}).days[3]
        label = anki.col.sched.nextIvlStr(card, 3)
        card.start_timer()
        anki.col.sched.answerCard(card, 3)
        assert card.ivl == logged_interval(anki, card) == wanted
        differences += wanted != own.good.normal.review.scheduled_days
        own.good.normal.review.scheduled_days = wanted
        assert anki.col.sched.describe_next_states(own)[2] == label
    assert differences


def a_button_add_on_that_loads_later(anki):
    """Such an add-on replaces the method that draws the buttons, and gets its labels somehow."""
    start_reviewing(anki)
    sched, backend, reviewer = anki.col.sched, anki.col._backend, anki.mw.reviewer
    for get_labels, is_ours in (
        (lambda: sched.describe_next_states(reviewer._v3.states), True),
        (lambda: backend.describe_next_states(reviewer._v3.states), True),
        (lambda: [sched.nextIvlStr(reviewer.card, ease) for ease in range(1, 5)], True),
        (lambda: backend.describe_next_states(ankis_own(anki, reviewer.card)), False),
        (lambda: backend.describe_next_states(ankis_own(anki, reviewer.card)), False),
    ):
        Reviewer._answerButtons = lambda _self, get_labels=get_labels: "".join(
            f"<button data-ease={ease} onclick='pycmd(\"ease{ease}\")'>"
            f"<span class=nobold>{label}</span></button> "
            for ease, label in enumerate(get_labels(), start=1)
        )
        card = anki.question()
        states = ankis_own(anki, card)
        own = states.good.normal.review.scheduled_days
        ours = anki.session.policies.buttons.choose_for_steps(card.id, {1: 1}).days[3]
        reviewer._showAnswer()
        shown = labels(anki)
        press(anki, 3)
        assert logged_interval(anki, card) == (ours if is_ours else own)
        states.good.normal.review.scheduled_days = logged_interval(anki, card)
        assert backend.describe_next_states(states)[2] == shown[2]
    anki.told_once("Another add-on")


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
    view = anki.view()
    graded = view.find(f"cid:{','.join(map(str, cards))}")
    assert anki.module("operations.reschedule").plan_reschedule(view, graded).is_empty
    anki.undo()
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


def script_on_these_states(anki, script, cards):
    """Runs the phone script in Anki's web view. With this seed, its fuzz moves nothing."""
    code = f"""{json.dumps(cards)}.map(states => {{
        const ctx = {{ deckName: "Default", seed: 500n }};
        (() => {{ {script}\n }})();
        return ["hard", "good", "easy"].map(name => states[name].normal.review.scheduledDays);
    }})"""
    return anki.js(anki.mw.web, code)


def states_equal_ankis(anki):
    anki.module("gui.numpy_loader").load_numpy()
    states = anki.module("operations.states").card_states(anki.view())
    assert len(states.card_id) > 100
    for card, difficulty, stability in zip(*states[:3], strict=True):
        theirs = anki.col.compute_memory_state(int(card))
        assert abs(stability / theirs.stability - 1) < 1e-3
        assert abs(difficulty / theirs.difficulty - 1) < 1e-3
