"""Sixty days through Anki's own queue and limits: without us, with us, and with our button too."""

import shutil
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pytest
from anki.utils import ids2str

from living import Life
from sample_collection import SampleCollection
from ssp_mmc.operations.decks_behind import DecksBehind
from ssp_mmc.operations.solve import policy_of
from ssp_mmc.operations.sync import repair

pytestmark = [pytest.mark.slow, pytest.mark.every_model]

DAYS = 60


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


@pytest.fixture
def the_student(student):
    """Gives each deck the time that it got nine weeks earlier, within Anki's limits."""
    sample = student()
    col = sample.col
    logged = {}
    for name in top_decks(col):
        cards = ids2str(col.find_cards(f"deck:{name}"))
        age = f"({col.sched.day_cutoff} - id / 1000) / 86400"
        query = f"select {age}, sum(time) / 60000.0 from revlog where cid in {cards} group by 1"
        logged[name] = dict(col.db.all(query))
    return Person(sample, lambda day, deck: logged[deck].get(63 - day, 0))


@pytest.fixture
def back_from_90_days_away(real):
    """Kept up every day, in at most 45 minutes, then stopped, and now starts again."""
    person = Person(SampleCollection(real("exam-year")), lambda _day, _deck: 45)
    with_a_past(person, new_cards=1500)
    for _ in range(90):
        person.sample.pass_a_day()
    return person


@pytest.fixture
def three_days_a_week(real):
    person = Person(SampleCollection(real("maths")), lambda day, _deck: 40 * (day % 7 in (0, 2, 4)))
    return with_a_past(person, new_cards=1000)


def with_a_past(person, new_cards):
    """Lets the person follow their routine for thirteen weeks, before they find the add-on."""
    person.sample.add_new(new_cards)
    person.sample.options(new={"perDay": 10})
    live(Life(person.sample, seed=1), person.minutes_for, 91)
    return person


@pytest.mark.parametrize("who", ["the_student", "back_from_90_days_away", "three_days_a_week"])
def test_the_forecast_comes_true_and_the_button_gains(request, tmp_path, who):
    start, minutes_for = request.getfixturevalue(who)
    view = start.view()
    for preset in view.presets_with_cards():
        policy_of(view, preset)
    view.store.save()
    start.close()

    def twin(name):
        for path in start.path.parent.glob(f"{start.path.stem}.*"):
            copy = shutil.copytree if path.is_dir() else shutil.copyfile
            copy(path, tmp_path / f"{name}{path.name.removeprefix(start.path.stem)}")
        return Life(SampleCollection(tmp_path / f"{name}.anki2"))

    without, spent = live(twin("without"), minutes_for, DAYS)
    life = twin("with")
    forecast = life.sample.switch_on_as_recommended().after
    assert life.sample.view().presets.enabled
    with_us, _spent = live(life, minutes_for, DAYS)
    life = twin("button")
    life.sample.switch_on_as_recommended()
    # Anki's limits do not cover a session, so this twin stops when the one without us did.
    with_the_button, _spent = live(
        life, lambda day, deck: spent[day][deck], DAYS, uses_the_button=True
    )

    print(f"Forecast: {forecast.first_minutes:.1f} minutes, {forecast.first_pass_rate:.1%} passed")
    print(f"Without us: {without}\nWith us: {with_us}\nWith the button: {with_the_button}")
    assert forecast.first_minutes == pytest.approx(with_us.minutes, rel=0.1)
    assert forecast.first_pass_rate == pytest.approx(with_us.pass_rate, abs=0.03)
    assert with_us.forgotten <= 1.02 * without.forgotten
    assert with_the_button.forgotten < without.forgotten
    # The last day's last card cannot be paid back.
    assert with_the_button.minutes <= 1.005 * without.minutes
