"""People who live the same days twice, through Anki's own queue and limits."""

import shutil
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from anki.utils import ids2str

from living import Life
from sample_collection import SampleCollection
from ssp_mmc.operations.decks_behind import DecksBehind
from ssp_mmc.operations.solve import policy_of
from ssp_mmc.operations.sync import repair


class Person(NamedTuple):
    sample: SampleCollection
    # Given a day and a top-level deck, this returns the minutes after which they stop. They stop
    # sooner if Anki shows no more cards.
    minutes_for: Callable[[int, str], float]


class Outcome(NamedTuple):
    minutes: float
    pass_rate: float
    forgotten: float  # This is the share of the cards in study, on an average day.
    new_cards: int
    due_at_the_end: int


def top_decks(col):
    decks = col.decks.all_names_and_ids(include_filtered=False)
    return {deck.name: deck.id for deck in decks if "::" not in deck.name}


def live_a_day(life, allowed, uses_the_button):
    """Returns the minutes spent on each deck."""
    sample = life.sample
    behind = DecksBehind().find(sample.view()) if uses_the_button else []
    searches = {deck.name: deck.search for deck in behind}
    spent = {}
    for name, deck in top_decks(sample.col).items():
        minutes = allowed[name]
        search = f"deck:{name}"
        spent[name] = 0
        if minutes > 0 and name in searches:
            sample.catch_up(searches[name])
            spent[name] += life.study(search=search, minutes=minutes)
        if spent[name] < minutes:
            spent[name] += life.study([deck], search, minutes=minutes - spent[name])
    return spent


def live(life, minutes_for, days, uses_the_button=False):
    """Returns the outcome, and the minutes that were spent on each day and deck."""
    sample = life.sample
    spent = []
    owed = dict.fromkeys(top_decks(sample.col), 0)
    new_cards = len(sample.col.find_cards("is:new"))
    forgotten = []
    for day in range(days):
        repair(sample.col)
        view = sample.view()
        for preset in view.presets.enabled:
            policy_of(view, preset)
        view.store.save()
        sample.move_waiting_cards()
        allowed = {deck: minutes_for(day, deck) - owed[deck] for deck in owed}
        spent.append(live_a_day(life, allowed, uses_the_button))
        if uses_the_button:  # Finishing the last card takes time, which this twin pays back.
            owed = {deck: max(spent[-1][deck] - allowed[deck], 0) for deck in owed}
        life.sleep()
        if day % 4 == 3:
            forgotten.append(1 - life.recall("-is:new"))
    grade, taken_ms, is_review = np.transpose(life.answers)
    outcome = Outcome(
        minutes=float(taken_ms.sum() / 60_000 / days),
        pass_rate=float((grade[is_review > 0] > 1).mean()),
        forgotten=float(np.mean(forgotten)),
        new_cards=new_cards - len(sample.col.find_cards("is:new")),
        due_at_the_end=sample.due_today(),
    )
    return outcome, spent


def as_in_their_log(sample):
    """Gives each deck the time that it got nine weeks earlier, within Anki's limits."""
    col = sample.col
    logged = {}
    for name in top_decks(col):
        cards = ids2str(col.find_cards(f"deck:{name}"))
        age = f"({col.sched.day_cutoff} - id / 1000) / 86400"
        query = f"select {age}, sum(time) / 60000.0 from revlog where cid in {cards} group by 1"
        logged[name] = dict(col.db.all(query))
    return Person(sample, lambda day, deck: logged[deck].get(63 - day, 0))


def with_a_past(person, new_cards):
    """Lets the person follow their routine for thirteen weeks, before they find the add-on."""
    person.sample.add_new(new_cards)
    person.sample.options(new={"perDay": 10})
    live(Life(person.sample, seed=1), person.minutes_for, 91)
    return person


def twins_of(start, folder):
    """Returns a function that starts another life from this collection, with its policies."""
    view = start.view()
    for preset in view.presets_with_cards():
        policy_of(view, preset)
    view.store.save()
    start.close()

    def twin(name, seed=0):
        for path in start.path.parent.glob(f"{start.path.stem}.*"):
            copy = shutil.copytree if path.is_dir() else shutil.copyfile
            copy(path, folder / f"{name}{path.name.removeprefix(start.path.stem)}")
        return Life(SampleCollection(folder / f"{name}.anki2"), seed)

    return twin
