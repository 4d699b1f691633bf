"""Sixty days through Anki's own queue and limits: without us, with us, and with our button too."""

import pytest

from sample_collection import SampleCollection
from twins import Person, as_in_their_log, live, twins_of, with_a_past

pytestmark = [pytest.mark.slow, pytest.mark.every_model]

DAYS = 60


@pytest.fixture
def the_student(student):
    return as_in_their_log(student())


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


@pytest.mark.parametrize("who", ["the_student", "back_from_90_days_away", "three_days_a_week"])
def test_the_forecast_comes_true_and_the_button_gains(request, tmp_path, who):
    start, minutes_for = request.getfixturevalue(who)
    twin = twins_of(start, tmp_path)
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
