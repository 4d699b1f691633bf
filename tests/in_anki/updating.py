"""Release 2.0.0 is used through its own windows, and today's build then takes over."""

from dataclasses import asdict

from aqt.qt import QDate

from installing import install
from rescheduling import click_on_the_exam

CHOICES = ("enabled", "balance", "retention_floor", "on_phones", "former_steps")


def steps(anki):
    return anki.col.decks.get_config(1)["new"]["delays"]


def choices(anki):
    settings = asdict(anki.settings())
    exams = [(exam["search"], exam["date"], exam["minutes_per_day"]) for exam in settings["exams"]]
    return repr([settings[name] for name in CHOICES] + exams)


def save_settings(anki, window):
    anki.settle()
    window.tab.save_button.click()
    anki.settle()


def roll_back(anki, window, title):
    tab = anki.tab(window, "HistoryTab")
    (row,) = [row for row, entry in enumerate(tab.entries) if entry.label.startswith(title)]
    tab.list.setCurrentRow(row)
    anki.settle()
    anki.apply(tab)


def use_release_2_then_update(anki, addon):
    assert anki.module("version").__version__ == "2.0.0"
    before = anki.dates()
    window = anki.open_window()
    form = anki.tab(window, "SettingsTab").form
    form.enabled.setChecked(True)
    form.phones.setChecked(True)
    form.balance.setValue(form.balance.minimum() // 2)
    form.floor.setValue(75)
    anki.settle()
    form.fewer_steps.box.click()
    save_settings(anki, window)
    assert steps(anki) == [1]

    anki.apply(anki.tab(window, "RescheduleTab"))
    rescheduled = anki.dates()
    assert rescheduled != before

    tab = anki.tab(window, "ExamTab")
    tab.day.setDate(QDate.currentDate().addDays(12))
    anki.settle()
    anki.apply(tab)
    settings = anki.settings()
    assert (settings.balance, settings.retention_floor, len(settings.exams)) == (-0.5, 0.75, 1)

    left = {"chosen": choices(anki), "before": before, "rescheduled": rescheduled}
    left["latest"] = anki.dates()
    install(anki, addon)
    return left


def everything_goes_on(anki, chosen, before, rescheduled, latest):
    assert anki.module("version").__version__ != "2.0.0"
    assert (choices(anki), steps(anki), anki.dates()) == (chosen, [1], latest)
    assert anki.session.policies.buttons.policies
    assert '"expires"' in anki.script()

    card = click_on_the_exam(anki)
    assert anki.col.decks.name(card.did).startswith("Exam")
    anki.mw.moveToState("deckBrowser")
    anki.loaded()

    window = anki.open_window()
    roll_back(anki, window, "Plan for an exam")
    assert (anki.settings().exams, anki.dates()) == ((), rescheduled)
    roll_back(anki, window, "Reschedule")
    assert anki.dates() == before

    anki.tab(window, "SettingsTab").form.fewer_steps.box.click()
    save_settings(anki, window)
    assert (steps(anki), anki.settings().enabled) == ([1, 10], True)
