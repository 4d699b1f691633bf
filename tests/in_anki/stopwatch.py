"""Times the add-on through its screens, for tools/benchmark.py."""

import time

from aqt import gui_hooks
from aqt.addons import AddonManager

start_up = []


def timed(action, record):
    def wrapper(*arguments):
        start = time.perf_counter()
        result = action(*arguments)
        record.append(time.perf_counter() - start)
        return result

    return wrapper


def before_everything():
    AddonManager.loadAddons = timed(AddonManager.loadAddons, start_up)
    hook = type(gui_hooks.profile_did_open)
    hook.__call__ = timed(hook.__call__, start_up)


def first_run(anki):
    anki.module("gui.numpy_loader").load_numpy()  # unpacked once for each installation
    start = time.perf_counter()
    anki.module("gui.entry_points").open_first_run()
    dialog = anki.shown("FirstRun")
    anki.until(lambda: dialog.choices)
    anki.js(dialog.page, "1")
    results = {"First run: something true to read": time.perf_counter() - start}
    anki.until(lambda: not dialog.is_busy, seconds=120)
    results["First run: every preset voted"] = time.perf_counter() - start
    dialog.keeps_up.setChecked(True)  # Otherwise no card would move in the large collections.
    anki.until(lambda: not dialog.is_busy, seconds=120)
    for choice in dialog.choices:
        choice.is_on.box.setChecked(True)
    dialog.also_reschedule.setChecked(False)
    dialog.go.click()
    anki.settle()
    return results


def exam(anki):
    """On 30,000 cards, or all if there are fewer."""
    last = anki.col.db.list("select id from cards order by id limit 30000")
    notes = anki.col.db.list("select distinct nid from cards where id <= ?", last[-1])
    anki.col.tags.bulk_add(notes, "exam")
    tab = anki.tab(anki.open_window(), "ExamTab")
    tab.scope.box.setCurrentIndex(1)
    tab.scope.typed.setText("tag:exam")
    tab.update_page()
    anki.settle()
    anki.apply(tab)
    tab.owner.close()
    screen = anki.session.deck_screen
    anki.until(lambda: any("Exam in" in line.title for line in screen.lines))
    anki.loaded()
    drawing = []
    screen.add_to = timed(screen.add_to, drawing)
    anki.mw.deckBrowser.refresh()
    anki.loaded()
    taken = until_the_reviewer_opens(anki, screen.lines[0].buttons[0].action)
    return {"Added to the deck screen": max(drawing), "An exam session starts": taken}


def catch_up(anki):
    """With the button of the first deck that is behind, if there is one."""
    screen = anki.session.deck_screen
    anki.loaded()
    start = time.perf_counter()
    screen.mark_stale()
    anki.until(lambda: not anki.module("gui.tasks")._under_way)
    results = {"The deck screen's lines follow a review": time.perf_counter() - start}
    anki.loaded()
    for line in [line for line in screen.lines if "to catch up on" in line.title][:1]:
        results["A catch-up session starts"] = until_the_reviewer_opens(
            anki, line.buttons[0].action
        )
        anki.mw.moveToState("deckBrowser")
        anki.loaded()
    return results


def until_the_reviewer_opens(anki, action):
    start = time.perf_counter()
    action()
    anki.until(lambda: anki.mw.state == "review")
    taken = time.perf_counter() - start
    anki.question()
    return taken


def after_a_suspension(anki):
    """With 300 presets more."""
    for number in range(300):
        deck = anki.col.decks.get(anki.col.decks.id(f"more::{number}"))
        anki.col.decks.save(deck | {"conf": anki.col.decks.add_config_returning_id(str(number))})
    anki.mw.reset()
    anki.settle()
    tasks = anki.module("gui.tasks")
    changes = anki.col.sched.suspend_cards([anki.mw.reviewer.card.id]).changes
    start = time.perf_counter()
    anki.session.on_operation(changes, None)
    anki.until(lambda: not tasks._under_way)
    return {"Work after a suspension, with 300 presets": time.perf_counter() - start}


def everything(anki):
    results = {"Added to Anki's start": sum(start_up)}
    anki.longest_block = 0
    blocks = {}

    def until_drawn(name, action):
        anki.longest_block = 0
        start = time.perf_counter()
        action()
        window = anki.shown("Window")
        results.setdefault("The window opens", time.perf_counter() - start)
        if name == "Forecast follows a cost":
            shown = window.page.sections
            anki.until(lambda: window.page.sections is not shown)
            anki.js(window.page, "1")
            results[f"{name}: first figure"] = time.perf_counter() - start
        anki.until(lambda: not window.is_busy and not anki.mw.progress.busy(), seconds=120)
        anki.js(window.page, "1")  # runs once the page has drawn what it was sent
        results[name] = time.perf_counter() - start
        anki.until(lambda: not anki.module("gui.tasks")._under_way, seconds=120)
        if name == "First forecast":
            results["The slider is prepared"] = time.perf_counter() - start
        anki.settle()
        blocks[name] = anki.longest_block
        return window

    window = until_drawn("First forecast", anki.module("gui.entry_points").open_window)
    form = window.tab.form
    until_drawn("Forecast follows the slider", lambda: form.balance.setValue(3))
    form.measured.setChecked(False)
    anki.settle()
    until_drawn("Forecast follows a cost", lambda: form.failure.setValue(33))
    window.tab.discard()
    usual = usual_minutes(anki, window, [window.preset])
    until_drawn("Forecast for a first budget", lambda: form.budget.setValue(usual))
    until_drawn("Forecast follows the budget", lambda: form.budget.setValue(0.8 * usual))
    window.tab.discard()
    anki.tab(window, "BudgetTab")
    total = usual_minutes(anki, window, window.view.presets_with_cards())
    until_drawn("The collection's budget is shared", lambda: window.tab.minutes.setValue(total))
    until_drawn("It is shared again", lambda: window.tab.minutes.setValue(total + 5))
    pages = "Results", "Trial", "Costly", "Policy", "Compare", "Memory", "CatchUp", "Exam"
    for name in (*pages, "Reschedule"):
        kind = getattr(anki.module("gui.window"), f"{name}Tab")
        until_drawn(f"{name} tab", lambda kind=kind: window.select(kind))
    until_drawn("Apply, and preview again", window.tab.apply_button.click)
    until_drawn("Roll back tab", lambda: window.select(anki.module("gui.window").HistoryTab))
    until_drawn("Roll back, and preview again", window.tab.apply_button.click)
    window.close()
    for name in sorted(blocks, key=blocks.get)[-3:]:
        results[f"Longest block of the main thread: {name}"] = blocks[name]
    results |= per_review(anki)
    anki.mw.moveToState("deckBrowser")
    anki.loaded()
    return results | catch_up(anki) | exam(anki) | after_a_suspension(anki)


def usual_minutes(anki, window, presets):
    policy_of = anki.module("operations.solve").policy_of
    minutes = sum(policy_of(window.view, preset).forecast.now.minutes for preset in presets)
    # The largest collection needs more than a day has, and a field ignores a value beyond its end.
    return min(round(minutes), anki.module("settings").MOST_MINUTES - 10)


def per_review(anki):
    """Our work on the main thread for a card, and the wait for its intervals in the background."""
    hooks = anki.module("gui.reviewer")
    tasks = anki.module("gui.tasks")
    reviewer = anki.mw.reviewer
    added = []
    until_ready = []
    anki.col.db.execute("update cards set queue = -1 where queue = 1")
    anki.col.decks.select(anki.view().busiest_preset().deck_ids[0])
    anki.review()
    while anki.mw.state == "review" and len(added) < 100:
        parts = []
        start = time.perf_counter()
        timed(hooks.on_question, parts)(reviewer.card)
        anki.until(lambda: not tasks._under_way)  # The user reads the question.
        until_ready.append(time.perf_counter() - start)
        timed(hooks.before_card_shows, parts)("", reviewer.card, "reviewAnswer")
        timed(hooks.show_state_line, parts)(reviewer.card)
        timed(hooks.check_labels, parts)(reviewer.card)
        added.append(sum(parts))

        reviewer._showAnswer()
        reviewer._answerCard(3)
        anki.settle()
    place = int(0.95 * len(added))
    return {
        "Added to each review, 95th percentile": sorted(added)[place],
        "A card's intervals are ready, 95th percentile": sorted(until_ready)[place],
    }
