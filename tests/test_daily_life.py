"""Sixty days through Anki's own queue and limits: without us, with us, and with our button too."""

import shutil
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pytest

from living import Life
from sample_collection import SampleCollection
from ssp_mmc.operations.decks_behind import DecksBehind
from ssp_mmc.operations.solve import policy_of
from ssp_mmc.operations.sync import repair

pytestmark = [pytest.mark.slow, pytest.mark.every_model]

DAYS = 60


class Person(NamedTuple):
    sample: SampleCollection
    minutes_on: Callable[[int], float]  # They stop after this long, or when Anki shows no more.


class Outcome(NamedTuple):
    minutes: float
    pass_rate: float
    forgotten: float  # This is the share of the cards in study, on an average day.
    new_cards: int
    due_at_the_end: int


def top_decks(col):
    decks = col.decks.all_names_and_ids(include_filtered=False)
    return {deck.name: deck.id for deck in decks if "::" not in deck.name}


def live_a_day(life, minutes, uses_the_button):
    sample = life.sample
    decks = top_decks(sample.col)
    spent = 0
    for deck in DecksBehind().find(sample.view()) if uses_the_button else ():
        sample.catch_up(deck.search)
        spent += life.study(minutes=minutes - spent)
        if minutes == np.inf:
            del decks[deck.name]  # The screen now says that today's share is done.
    if decks:
        life.study(decks.values(), minutes=minutes - spent)


def live(life, minutes_on, days, uses_the_button=False):
    sample = life.sample
    new_cards = len(sample.col.find_cards("is:new"))
    forgotten = []
    for day in range(days):
        repair(sample.col)
        view = sample.view()
        for preset in view.presets.enabled:
            policy_of(view, preset)
        view.store.save()
        sample.move_waiting_cards()
        if minutes_on(day):
            live_a_day(life, minutes_on(day), uses_the_button)
        life.sleep()
        if day % 4 == 3:
            forgotten.append(1 - life.recall("-is:new"))
    grade, taken_ms, is_review = np.transpose(life.answers)
    return Outcome(
        minutes=taken_ms.sum() / 60_000 / days,
        pass_rate=(grade[is_review > 0] > 1).mean(),
        forgotten=np.mean(forgotten),
        new_cards=new_cards - len(sample.col.find_cards("is:new")),
        due_at_the_end=sample.due_today(),
    )


@pytest.fixture
def the_student(student):
    """Answers all that Anki's limits let through, every day."""
    return Person(student(), lambda _day: np.inf)


@pytest.fixture
def back_from_90_days_away(real):
    """Studied for the same time every day, then stopped, and now starts again."""
    person = Person(SampleCollection(real("exam-year")), lambda _day: 45)
    with_a_past(person, new_cards=1500)
    for _ in range(90):
        person.sample.pass_a_day()
    return person


@pytest.fixture
def three_days_a_week(real):
    person = Person(SampleCollection(real("maths")), lambda day: 40 * (day % 7 in (0, 2, 4)))
    return with_a_past(person, new_cards=1000)


def with_a_past(person, new_cards):
    """Lets the person follow their routine for thirteen weeks, before they find the add-on."""
    person.sample.add_new(new_cards)
    person.sample.options(new={"perDay": 10})
    live(Life(person.sample, seed=1), person.minutes_on, 91)
    return person


@pytest.mark.parametrize("who", ["the_student", "back_from_90_days_away", "three_days_a_week"])
def test_the_forecast_comes_true_and_the_button_gains(request, tmp_path, who):
    start, minutes_on = request.getfixturevalue(who)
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

    without = live(twin("without"), minutes_on, DAYS)
    life = twin("with")
    forecast = life.sample.switch_on_as_recommended().after
    assert life.sample.view().presets.enabled
    with_us = live(life, minutes_on, DAYS)
    life = twin("button")
    life.sample.switch_on_as_recommended()
    with_the_button = live(life, minutes_on, DAYS, uses_the_button=True)

    print(f"Forecast: {forecast.first_minutes:.1f} minutes, {forecast.first_pass_rate:.1%} passed")
    print(f"Without us: {without}\nWith us: {with_us}\nWith the button: {with_the_button}")
    assert forecast.first_minutes == pytest.approx(with_us.minutes, rel=0.1)
    assert forecast.first_pass_rate == pytest.approx(with_us.pass_rate, abs=0.03)
    assert with_us.forgotten <= 1.02 * without.forgotten
    assert with_the_button.forgotten < without.forgotten
    # A person with fixed minutes finishes the card that they are on, which adds a few seconds.
    assert with_the_button.minutes <= without.minutes + 0.1
