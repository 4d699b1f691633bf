"""What holds for any reschedule."""

import numpy as np
import pytest

from shelf import AT_STABILITY, Row, Shelf
from ssp_mmc.collection.answering import Answering
from ssp_mmc.collection.configuring import switch_off
from ssp_mmc.collection.rescheduling import plan_hand_back, plan_reschedule
from ssp_mmc.collection.writing import apply_plan
from ssp_mmc.planning.placement import fuzz_window
from ssp_mmc.planning.plan import Skip


def days_of(states):
    return [s.normal.review.scheduled_days for s in (states.hard, states.good, states.easy)]


@pytest.mark.parametrize(("seed", "fsrs", "maximum"), [(0, True, 36500), (1, False, 180)])
def test_properties_over_ten_thousand_random_cards(tmp_path, seed, fsrs, maximum):
    shelf = Shelf(tmp_path / "c.anki2", fsrs)
    shelf.options(rev={"maxIvl": maximum}, easyDaysPercentages=[1, 1, 0.5, 1, 1, 1, 0])
    other = shelf.add_deck(
        "other", rev={"maxIvl": maximum}, easyDaysPercentages=[0, 0, 1, 1, 1, 1, 1]
    )
    cards = shelf.add_studied(8000, seed) + shelf.add_studied(2000, seed + 9, did=other)
    shelf.switch_on()
    before = shelf.cards()
    log = shelf.table("revlog")
    today = shelf.due_today()
    schema = shelf.table("col", "scm")

    plan = shelf.reschedule()
    assert len(plan.moves) > 3000
    assert ((plan.moves.new_interval >= 1) & (plan.moves.new_interval <= maximum)).all()
    assert (plan.moves.new_due > shelf.today).all()
    assert shelf.due_today() <= today
    assert shelf.reschedule().is_empty

    answering = Answering.ready_made(shelf.study())
    for card in cards:
        hard, good, easy = days_of(shelf.buttons(card, answering))
        assert 1 <= hard <= good <= easy <= maximum

    shelf.roll_back()
    assert shelf.cards() == before
    assert (shelf.table("revlog"), shelf.table("col", "scm")) == (log, schema)
    assert plan_reschedule(shelf.study()).moves.new_due.tolist() == plan.moves.new_due.tolist()


def test_nothing_moves_until_the_preset_is_switched_on(shelf):
    card = shelf.add([Row(3, interval=30)], due=500)
    assert shelf.reschedule().skipped == {Skip.PRESET_OFF: 1}
    assert shelf.buttons(card) == shelf.col._backend.get_scheduling_states(card)


def test_only_the_chosen_cards_move(shelf):
    cards = shelf.add_studied(50, due=3000)
    shelf.switch_on()
    assert shelf.reschedule(np.array(cards[:7])).moves.card_id.tolist() == cards[:7]


def test_fuzz_is_ankis(shelf):
    cards = shelf.add_new(300)
    for interval in (1, 2, 3, 7, 17, 37, 400):
        deltas = [shelf.col.fuzz_delta(card, interval) for card in cards]
        low, high = fuzz_window(np.array(interval), 1, 36500)
        assert (low, high) == (interval + min(deltas), interval + max(deltas))


def test_load_is_balanced_by_minutes_without_lengthening_intervals(shelf):
    shelf.add_many([([Row(1, interval=60)], {"due": 900})] * 1100)
    shelf.switch_on(**AT_STABILITY)
    intervals = shelf.reschedule().moves.new_interval
    counts = np.unique(intervals, return_counts=True)[1]
    assert len(counts) == 11
    assert counts.max() < 1.5 * counts.min()
    assert intervals.mean() == pytest.approx(60, rel=0.01)


def test_a_day_of_slow_cards_gets_fewer_others(shelf):
    def history(taken_ms):
        return [
            Row(12, interval=4, taken_ms=taken_ms),
            *(Row(day, 2, taken_ms=taken_ms) for day in (9, 6, 3)),
        ]

    for day in range(20, 40):
        slow = day % 2 == 0
        for card in shelf.add_many([(history(40_000 if slow else 4000), {})] * 10):
            shelf.col.sched.set_due_date([card], str(day))
    shelf.add_many([([Row(1, interval=31)], {"due": 900})] * 100)
    shelf.switch_on(**AT_STABILITY)
    assert (
        (shelf.reschedule().moves.new_due - shelf.today) % 2 == 1
    ).mean() > 0.75  # by count it would be half


def test_easy_days_hold_in_rescheduling_and_in_the_reviewer(shelf):
    shelf.options(easyDaysPercentages=[1, 1, 1, 1, 1, 0.5, 0])
    rng = np.random.default_rng(0)
    cards = shelf.add_many(
        [
            ([Row(int(rng.integers(1, 90)), interval=int(rng.integers(40, 400)))], {"due": 2000})
            for _ in range(4000)
        ]
    )
    shelf.switch_on(**AT_STABILITY)
    days = shelf.reschedule().moves.new_due - shelf.today
    weekday = shelf.study().clock.date.weekday()
    counts = np.bincount((weekday + days[days > 7]) % 7, minlength=7)
    assert counts[6] == 0
    assert counts[5] < 0.7 * counts[:5].mean()
    answering = Answering.ready_made(shelf.study())
    assert all(
        (weekday + days_of(shelf.buttons(card, answering))[1]) % 7 != 6 for card in cards[:100]
    )


@pytest.mark.parametrize("days_ago", [1, 80])
def test_siblings_are_kept_apart(shelf, days_ago):
    siblings = [
        ([Row(days_ago, interval=30)], {"due": 900, "nid": note, "ord": n})
        for note in range(1, 200)
        for n in range(3)
    ]
    shelf.add_many(siblings)
    shelf.switch_on(**AT_STABILITY)
    shelf.reschedule()
    assert not shelf.col.db.all("select nid from cards group by nid, due having count() > 1")


def test_what_the_reviewer_saves_a_reschedule_keeps(shelf):
    cards = shelf.add_studied(300)[:60]
    shelf.switch_on(per_card_cost=False)
    answering = Answering.ready_made(shelf.study())
    for card in cards:
        shelf.answer(card, 3, shelf.buttons(card, answering))
    assert shelf.reschedule(np.array(cards)).is_empty


@pytest.mark.parametrize("fsrs", [True, False])
def test_stopping_hands_cards_back_to_anki(tmp_path, fsrs):
    shelf = Shelf(tmp_path / "c.anki2", fsrs)
    untouched, answered = (shelf.add([Row(40, interval=100)], due=due) for due in (60, 0))
    shelf.switch_on(balance=1)
    shelf.reschedule()
    shelf.answer(answered, 3, shelf.buttons(answered))
    preset = shelf.study().presets[0]
    plan = plan_hand_back(shelf.study(), preset)
    switch_off(shelf.col, preset)
    apply_plan(shelf.col, plan)
    assert shelf.due(untouched) == pytest.approx(60, abs=7)
    assert shelf.due(answered) == pytest.approx(
        shelf.col.compute_memory_state(answered).stability if fsrs else 100, rel=0.08
    )
    assert not shelf.study().presets[0].settings.enabled
