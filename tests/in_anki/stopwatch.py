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


def switch_on(anki):
    anki.switch_on()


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
        anki.until(lambda: not window.is_busy and not anki.mw.progress.busy())
        anki.js(window.page, "1")  # runs once the page has drawn what it was sent
        results[name] = time.perf_counter() - start
        anki.settle()
        blocks[name] = anki.longest_block
        return window

    window = until_drawn("First forecast", anki.module("gui.entry_points").open_window)
    form = window.tab.form
    until_drawn("Forecast follows the slider", lambda: form.balance.setValue(3))
    form.measured.setChecked(False)
    anki.settle()
    until_drawn("Forecast follows a cost", lambda: form.failure.setValue(33))
    until_drawn("Forecast follows the floor", lambda: form.floor.setValue(76))
    until_drawn(
        "Forecast follows the budget",
        lambda: form.budget.setValue(25 * max(anki.col.card_count() // 5000, 1)),
    )
    until_drawn("Forecast follows the goal", lambda: form.goal.setCurrentIndex(1))
    window.tab.discard()
    for name in ("Policy", "Compare", "Memory", "Backlog", "Exam", "Reschedule"):
        kind = getattr(anki.module("gui.window"), f"{name}Tab")
        until_drawn(f"{name} tab", lambda kind=kind: window.select(kind))
    until_drawn("Apply, and preview again", window.tab.apply_button.click)
    until_drawn("Roll back tab", lambda: window.select(anki.module("gui.window").HistoryTab))
    until_drawn("Roll back, and preview again", window.tab.apply_button.click)
    window.close()
    results["Longest block of the main thread"] = max(blocks.values())
    return results | {"Added to each review, 95th percentile": per_review(anki)}


def per_review(anki):
    """Our work for a card: the buttons, the answer hook and the count afterwards."""
    hooks = anki.module("gui.reviewer")
    reviewer = anki.mw.reviewer
    times = []
    anki.col.db.execute("update cards set queue = -1 where queue = 1")
    anki.review()
    while anki.mw.state == "review" and len(times) < 100:
        start = time.perf_counter()
        hooks.on_question(reviewer.card)
        hooks._set_intervals(reviewer)
        hooks.on_answer_shown(reviewer.card)
        hooks._before_answer((True, 3), reviewer, reviewer.card)
        hooks.on_answered(reviewer, reviewer.card, 3)
        times.append(time.perf_counter() - start)
        assert hooks._shown[reviewer.card.id]
        reviewer._showAnswer()
        reviewer._answerCard(3)
        anki.settle()
    return sorted(times)[int(0.95 * len(times))]
