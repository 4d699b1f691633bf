"""What holds for any reschedule."""

import numpy as np
import pytest

from sample_collection import AT_STABILITY, Row, SampleCollection
from ssp_mmc.dates.placement import fuzz_window
from ssp_mmc.dates.plan import Skip
from ssp_mmc.operations.answer import AnswerButtons
from ssp_mmc.operations.reschedule import plan_reschedule


def days_of(states):
    return [s.normal.review.scheduled_days for s in (states.hard, states.good, states.easy)]


@pytest.mark.every_model
@pytest.mark.parametrize(("seed", "fsrs", "maximum"), [(0, True, 36500), (1, False, 180)])
def test_properties_over_ten_thousand_random_cards(tmp_path, seed, fsrs, maximum):
    sample = SampleCollection(tmp_path / "c.anki2", fsrs)
    sample.options(rev={"maxIvl": maximum}, easyDaysPercentages=[1, 1, 0.5, 1, 1, 1, 0])
    other = sample.add_deck(
        "other", rev={"maxIvl": maximum}, easyDaysPercentages=[0, 0, 1, 1, 1, 1, 1]
    )
    cards = sample.add_studied(8000, seed) + sample.add_studied(2000, seed + 9, did=other)
    sample.switch_on()
    before = sample.cards()
    log = sample.table("revlog")
    today = sample.due_today()
    schema = sample.table("col", "scm")

    plan = sample.reschedule()
    assert len(plan.moves) > 1500
    assert ((plan.moves.new_interval >= 1) & (plan.moves.new_interval <= maximum)).all()
    assert (plan.moves.new_due > sample.today).all()
    assert sample.due_today() <= today
    assert sample.reschedule().is_empty

    buttons = AnswerButtons.ready_made(sample.view())
    for card in cards:
        hard, good, easy = days_of(sample.buttons(card, buttons))
        assert 1 <= hard <= good <= easy <= maximum

    sample.roll_back()
    assert sample.cards() == before
    assert (sample.table("revlog"), sample.table("col", "scm")) == (log, schema)
    assert plan_reschedule(sample.view()).moves.new_due.tolist() == plan.moves.new_due.tolist()


def test_nothing_moves_until_the_preset_is_switched_on(sample):
    card = sample.add([Row(3, interval=30)], due=500)
    assert sample.reschedule().skipped == {Skip.PRESET_OFF: 1}
    assert sample.buttons(card) == sample.col._backend.get_scheduling_states(card)


def test_only_the_chosen_cards_move(sample):
    cards = sample.add_studied(50, due=3000)
    sample.switch_on()
    assert sample.reschedule(np.array(cards[:7])).moves.card_id.tolist() == cards[:7]


def test_fuzz_is_ankis(sample):
    cards = sample.add_new(300)
    for interval in (1, 2, 3, 7, 17, 37, 400):
        deltas = [sample.col.fuzz_delta(card, interval) for card in cards]
        low, high = fuzz_window(np.array(interval), 1, 36500)
        assert (low, high) == (interval + min(deltas), interval + max(deltas))


def test_load_is_balanced_by_minutes_without_lengthening_intervals(sample):
    sample.add_many([([Row(1, interval=60)], {"due": 900})] * 1100)
    sample.add_busy_month()
    sample.switch_on(**AT_STABILITY)
    intervals = sample.reschedule().moves.new_interval
    counts = np.unique(intervals, return_counts=True)[1]
    assert len(counts) == 11
    assert counts.max() < 1.5 * counts.min()
    assert intervals.mean() == pytest.approx(60, rel=0.01)


def test_a_day_of_slow_cards_gets_fewer_others(sample):
    def history(taken_ms):
        return [
            Row(12, interval=4, taken_ms=taken_ms),
            *(Row(day, 2, taken_ms=taken_ms) for day in (9, 6, 3)),
        ]

    for day in range(20, 40):
        slow = day % 2 == 0
        for card in sample.add_many([(history(40_001 if slow else 4001), {})] * 10):
            sample.col.sched.set_due_date([card], str(day))
    sample.add_many([([Row(1, interval=31)], {"due": 900})] * 100)
    sample.add_busy_month()
    sample.switch_on(**AT_STABILITY)
    assert (
        (sample.reschedule().moves.new_due - sample.today) % 2 == 1
    ).mean() > 0.75  # by count it would be half


def test_easy_days_hold_in_rescheduling_and_in_the_reviewer(sample):
    sample.options(easyDaysPercentages=[1, 1, 1, 1, 1, 0.5, 0])
    rng = np.random.default_rng(0)
    cards = sample.add_many(
        [
            ([Row(int(rng.integers(1, 90)), interval=int(rng.integers(40, 400)))], {"due": 2000})
            for _ in range(4000)
        ]
    )
    sample.add_busy_month()
    sample.switch_on(**AT_STABILITY)
    days = sample.reschedule().moves.new_due - sample.today
    weekday = sample.view().clock.date.weekday()
    counts = np.bincount((weekday + days[days > 7]) % 7, minlength=7)
    assert counts[6] == 0
    assert counts[5] < 0.7 * counts[:5].mean()
    buttons = AnswerButtons.ready_made(sample.view())
    assert all(
        (weekday + days_of(sample.buttons(card, buttons))[1]) % 7 != 6 for card in cards[:100]
    )


@pytest.mark.parametrize("days_ago", [1, 80])
def test_siblings_are_kept_apart(sample, days_ago):
    siblings = [
        ([Row(days_ago, interval=30)], {"due": 900, "nid": note, "ord": n})
        for note in range(1, 200)
        for n in range(3)
    ]
    sample.add_many(siblings)
    sample.switch_on(**AT_STABILITY)
    sample.reschedule()
    assert not sample.col.db.all("select nid from cards group by nid, due having count() > 1")


def test_what_the_reviewer_saves_a_reschedule_keeps(sample):
    cards = sample.add_studied(300)[:60]
    sample.switch_on()
    buttons = AnswerButtons.ready_made(sample.view())
    for card in cards:
        sample.answer(card, 3, sample.buttons(card, buttons))
    assert sample.reschedule(np.array(cards)).is_empty
