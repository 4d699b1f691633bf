"""Situations that have broken other schedulers, each on a real collection. T is today."""

import sys
import time
from dataclasses import replace
from datetime import date, datetime, timedelta

import numpy as np
import pytest

from sample_collection import AT_STABILITY, Row, learned, reset
from ssp_mmc.cards.clock import Clock
from ssp_mmc.dates.buttons import button_days
from ssp_mmc.dates.placement import LOAD_DAYS
from ssp_mmc.dates.plan import Skip
from ssp_mmc.memory.model import GRADES, State
from ssp_mmc.memory.models.fsrs6 import DEFAULT_PARAMETERS
from ssp_mmc.memory.revlog import FILTERED, LEARN, MANUAL, RESCHEDULED
from ssp_mmc.operations.solve import measure_preset, policy_of
from ssp_mmc.operations.states import card_states
from ssp_mmc.schedulers.card_facts import CardFacts, LastAnswer


@pytest.fixture
def on(sample):
    sample.switch_on(**AT_STABILITY)
    return sample


def state_of(sample, card):
    view = sample.view()
    return [column[0] for column in card_states(view, np.array([card]))[1:]]


def test_filtered_deck_keeps_its_order_and_the_home_preset_applies(sample):
    home = sample.add_deck("home", rev={"maxIvl": 20})
    card = sample.add([Row(1, interval=100)], due=99, did=home)
    filtered = sample.col.sched.get_or_create_filtered_deck(0)
    filtered.name = "cram"
    filtered.config.search_terms[0].search = "deck:home"
    cram = sample.col.sched.add_or_update_filtered_deck(filtered).id
    position = sample.col.get_card(card).due
    sample.switch_on(**AT_STABILITY)
    sample.reschedule()
    assert (sample.col.get_card(card).did, sample.col.get_card(card).due) == (cram, position)
    assert (
        sample.buttons(card).good.filtered.rescheduling.original_state.review.scheduled_days <= 20
    )
    sample.col.sched.empty_filtered_deck(cram)
    assert sample.due(card) == 19


@pytest.mark.parametrize(("factor", "last_review"), [(0, -20), (2500, -2)])
def test_a_preview_is_no_review(on, factor, last_review):
    card = on.add([Row(20, interval=40), Row(2, 3, FILTERED, 40, factor)], due=500)
    on.reschedule()
    assert on.due(card) - on.col.get_card(card).ivl == last_review


def test_dates_count_from_the_last_real_review(on):
    card = on.add([Row(1, interval=5)], due=2, ivl=40)
    on.reschedule()
    assert (on.due(card), on.col.get_card(card).ivl) == (4, 5)


def test_learning_cards_are_left_alone_and_never_counted_as_a_day(on):
    on.add([Row(0, 1, LEARN, -60)], type=1, queue=1, due=int(time.time()), ivl=0)
    on.add([Row(9), Row(0, 1, interval=-600)], type=3, queue=1, due=int(time.time()))
    before = on.cards()
    plan = on.reschedule()
    assert (plan.skipped, plan.due_before.sum(), on.cards()) == ({Skip.LEARNING: 2}, 0, before)


def test_a_date_set_by_hand_is_kept_unless_overridden(on):
    plain, card = (on.add([Row(3, interval=30)], due=27) for _ in range(2))
    on.col.sched.set_due_date([card], "200")
    assert state_of(on, card) == state_of(on, plain)
    assert on.reschedule().skipped == {Skip.SET_BY_HAND: 1}
    assert on.due(card) == 200
    on.reschedule(override_manual=True)
    assert on.due(card) == pytest.approx(27, abs=3)


def test_a_card_that_anki_rescheduled_moves_as_usual(on):
    card = on.add([Row(3, interval=30), Row(1, 0, RESCHEDULED, 90)], due=87)
    on.reschedule()
    assert on.due(card) == 27


def test_only_what_follows_a_reset_counts(on):
    again = [*learned(30), Row(20)]
    assert state_of(on, on.add([*learned(90), Row(80, 1), reset(50), *again])) == state_of(
        on, on.add(again)
    )


def test_learning_again_without_a_reset_row_starts_anew(on):
    again = [Row(30, 3, LEARN, 1), Row(20)]
    card = on.add([Row(90, 1, LEARN, 1), Row(80, 1), Row(70), *again])
    assert state_of(on, card) == state_of(on, on.add(again))


def test_cards_without_usable_rows_are_skipped_and_the_rest_complete(on):
    on.add([], data="")
    on.add([Row(5, 0, MANUAL)], data="")
    card = on.add([Row(3, interval=30)], due=90, data="")
    assert on.reschedule().skipped == {Skip.NO_HISTORY: 2}
    assert on.due(card) == 27


def test_a_truncated_history_does_not_drift(sample):
    sample.add([Row(40, interval=30), Row(10, interval=75)], due=600)
    sample.switch_on()
    assert [len(sample.reschedule().moves) for _ in range(5)] == [1, 0, 0, 0, 0]


def test_impossible_dates_give_no_negative_time(on):
    far = on.add([Row(0, interval=5)], due=100)
    future = on.add([Row(-3, interval=5)], due=100)
    assert state_of(on, far)[2] == state_of(on, future)[2] == 1
    on.reschedule()
    assert {on.due(far), on.due(future)} <= {4, 5, 6}


def test_the_state_follows_the_new_preset(on):
    card = on.add([*learned(30), Row(25)])
    before = state_of(on, card)[1]
    on.col.set_deck(
        [card], on.add_deck("other", fsrsParams6=[0.2, 1, 9, 20, *DEFAULT_PARAMETERS[4:]])
    )
    assert state_of(on, card)[1] == pytest.approx(
        on.col.compute_memory_state(card).stability, rel=1e-3
    )
    assert state_of(on, card)[1] > 1.2 * before


def test_an_authors_rows_affect_neither_state_nor_costs(sample):
    own = [*learned(30), Row(20), Row(10, 1)]
    authors = [
        Row(400, 1, LEARN, -60, 0, 55_000),
        Row(399, 1, taken_ms=55_000),
        Row(390, taken_ms=55_000),
    ]
    since = str(date.today() - timedelta(100))
    decks = [sample.add_deck(name, ignoreRevlogsBeforeDate=since) for name in "ab"]
    plain = sample.add_many([(own, {"did": decks[0]})] * 30)[0]
    shared = sample.add_many(
        [(authors + own, {"did": decks[1]})] * 30 + [(authors[:1], {"did": decks[1]})] * 30
    )[0]
    view = sample.view()
    first, second = (measure_preset(view, view.presets.of_deck(deck)).habits for deck in decks)
    assert state_of(sample, plain) == state_of(sample, shared)
    assert first == second


@pytest.fixture
def berlin(monkeypatch):
    def timestamp(*moment):
        return int(datetime(*moment).timestamp())

    if sys.platform == "win32":
        if (time.timezone, time.altzone) != (-3600, -7200):
            pytest.skip("Windows has one time zone for all processes, and it is not Berlin's")
        yield timestamp
        return
    monkeypatch.setenv("TZ", "CET-1CEST,M3.5.0,M10.5.0/3")
    time.tzset()
    yield timestamp
    monkeypatch.undo()
    time.tzset()


def test_a_day_runs_from_rollover_to_rollover_across_clock_changes(berlin):
    answers = np.array(
        [
            berlin(2026, 7, 1, 4, 30),
            berlin(2026, 7, 1, 23),
            berlin(2026, 7, 2, 1),
            berlin(2026, 7, 2, 3, 30),
        ]
    )
    for tomorrow in (date(2026, 10, 20), date(2026, 10, 25), date(2026, 10, 30), date(2027, 4, 2)):
        clock = Clock(0, berlin(*tomorrow.timetuple()[:3], 4))
        assert clock.date == tomorrow - timedelta(1)
        assert {clock.date + timedelta(int(day)) for day in clock.day_of(answers * 1000)} == {
            date(2026, 7, 1)
        }


def test_overdue_cards_are_spread_most_urgent_first(on):
    ages = np.random.default_rng(0).integers(50, 70, 1000)
    cards = on.add_many([([Row(int(age), interval=30)], {"due": 40, "ivl": 100}) for age in ages])
    plan = on.reschedule()
    due = np.array([on.due(card) for card in cards])
    assert on.due_today() == plan.due_after[0] == 0
    assert np.bincount(due, minlength=60).tolist() == plan.due_after.tolist()
    # 1,000 reviews in a month leave room for three more a day; the others wait.
    assert np.bincount(due)[1:40].tolist() == [3] * 39
    assert len(plan.waiting) == 1000 - 3
    assert (np.diff(due[np.lexsort((due, -ages))]) >= 0).all()


def test_overdue_cards_can_be_made_due_at_once(on):
    on.add_many([([Row(60, interval=30)], {"due": 40})] * 10)
    on.reschedule(wait_for_room=False)
    assert on.due_today() == 10


def test_an_empty_day_stays_empty_and_a_second_run_writes_nothing(sample):
    sample.add_studied(400, due=30)
    sample.switch_on()
    sample.reschedule()
    written = sample.table("cards"), sample.col.mod
    assert sample.reschedule().is_empty
    assert (sample.due_today(), (sample.table("cards"), sample.col.mod)) == (0, written)


def test_buried_cards_move_and_count_but_suspended_ones_do_neither(on):
    buried, suspended = (on.add([Row(3, interval=30)], due=50, queue=queue) for queue in (-3, -1))
    plan = on.reschedule()
    assert (on.due(buried), on.col.get_card(buried).queue, on.due(suspended)) == (27, -3, 50)
    assert (plan.due_before.sum(), plan.skipped) == (1, {Skip.SUSPENDED: 1})


@pytest.mark.parametrize("maximum", [1, 365])
@pytest.mark.parametrize("goal", ["knowledge", "target"])
def test_buttons_keep_order_and_maximum_in_every_cell(sample, maximum, goal):
    sample.options(rev={"maxIvl": maximum})
    sample.switch_on(goal=goal, target_stability=5, balance=0.1)
    view = sample.view()
    policy = policy_of(view, view.presets[0])
    model = policy.learner.model
    load = np.random.default_rng(0).random(LOAD_DAYS)
    for difficulty in policy.matrix.difficulties:
        for seed, stability in enumerate(policy.matrix.stabilities):
            state = State(np.full(4, difficulty), np.full(4, stability))
            waited = policy.interval(state)
            after = model.next_state(state, days=waited, grade=GRADES)
            answer = LastAnswer(
                GRADES, waited, GRADES, lambda rows, after=after: {model: after.at(0 * rows + 2)}
            )
            answered = replace(CardFacts.usual(4, {model: after}), answer=answer)
            days = button_days(
                policy.scheduler.intervals(answered),
                {},
                limit=policy.scheduler.limits(answered),
                last_interval=int(waited[0]),
                load=load,
                week=np.ones(7),
                seconds=1,
                seed=seed,
                sibling_days=np.zeros(0, int),
            )
            assert 1 <= days[1] <= days[2] <= days[3] <= days[4] <= maximum
            assert days[2] < days[3] < days[4] or not 3 <= days[3] < maximum


def test_graduating_is_not_shorter_than_hard(sample):
    sample.options(new={"delays": [1440, 4 * 1440]})
    sample.switch_on(**AT_STABILITY)
    card = sample.add(
        [Row(2, 1, LEARN, 1, 0), Row(1, 2, LEARN, 1, 0)], type=1, queue=3, due=sample.today, ivl=0
    )
    sample.col.db.execute("update cards set left = 1")
    states = sample.buttons(card)
    assert states.hard.normal.learning.scheduled_secs == 4 * 86_400
    assert 4 <= states.good.normal.review.scheduled_days <= states.easy.normal.review.scheduled_days


def test_one_undo_takes_back_an_answer(on):
    card = on.add([Row(10, interval=10)], due=0)
    before = on.cards(), on.table("revlog")
    on.answer(card, 3, on.buttons(card))
    assert on.cards() != before[0]
    on.col.undo()
    assert (on.cards(), on.table("revlog")) == before


def test_odd_answer_times_and_no_lapses_still_give_a_sensible_policy(sample):
    times = np.random.default_rng(0).choice(
        [0, 3_600_000, 5000, 9000], (200, 6), p=[0.2, 0.05, 0.4, 0.35]
    )
    sample.add_many(
        [([Row(100 - 15 * n, taken_ms=int(ms)) for n, ms in enumerate(card)], {}) for card in times]
    )
    policy = policy_of(sample.view(), sample.view().presets[0])
    assert 5 < policy.learner.success_cost < policy.learner.failure_cost < 40
    assert policy.chosen.reached
