"""Intervals and workloads that a person would accept, on real people's collections."""

from datetime import timedelta

import numpy as np
import pytest

from living import Life
from real_anki import LOGS
from sample_collection import Row, SampleCollection, learned
from ssp_mmc.anki_io.tables import DUE, HOME_DECK
from ssp_mmc.memory.arrays import select
from ssp_mmc.memory.model import state_with_stability
from ssp_mmc.memory.revlog import DAY_SECONDS, LEARN
from ssp_mmc.operations.answer import AnswerButtons
from ssp_mmc.operations.backlog import plan_break
from ssp_mmc.operations.collection import CollectionView
from ssp_mmc.operations.look_up import look_up_cards
from ssp_mmc.operations.reschedule import plan_reschedule
from ssp_mmc.operations.solve import intervals_of, policy_of
from ssp_mmc.report.card_view import card_section
from ssp_mmc.report.page import as_text
from ssp_mmc.report.plan_view import plan_sections
from ssp_mmc.settings import Priority, Settings

pytestmark = pytest.mark.every_model

DAYS = 365


def days_of(states):
    buttons = (states.hard, states.good, states.easy)
    normals = (
        s.filtered.rescheduling.original_state if s.HasField("filtered") else s.normal
        for s in buttons
    )
    return [normal.review for normal in normals]


def longest_gaps_recalled(sample):
    """From the log alone. Where a card's past is missing, its first interval counts."""
    cutoff = sample.col.sched.day_cutoff
    longest = {}
    previous = {}
    query = "select cid, id / 1000, ease, ivl, type from revlog where ease > 0 order by id"
    for card, seconds, grade, interval, kind in sample.col.db.all(query):
        age = (cutoff - seconds) // DAY_SECONDS
        gap = previous[card] - age if card in previous else interval * (kind != LEARN)
        longest[card] = max(longest.get(card, 0), gap * (grade > 1 or card not in previous))
        previous[card] = age
    return longest, previous


def due_by_deck(sample):
    """For each deck with its subdecks, the cards due on each day."""
    query = f"select {HOME_DECK}, {DUE} from cards where type = 2 and queue != -1"
    deck, due = np.transpose(sample.col.db.all(query))
    day = np.clip(due - sample.today, 0, DAYS)
    return {
        own.id: np.bincount(
            day[np.isin(deck, sample.col.decks.deck_and_child_ids(own.id))], minlength=DAYS + 1
        )[:DAYS]
        for own in sample.col.decks.all_names_and_ids(include_filtered=False)
    }


def close_siblings(sample):
    query = """
        with c as (select id, nid, max(iif(odid, odue, due), ?) as day from cards
            where type = 2 and queue != -1)
        select count() from c as a join c as b on a.nid = b.nid and a.id < b.id
        where abs(a.day - b.day) <= 2"""
    return sample.col.db.scalar(query, sample.today)


def usual_seconds(sample):
    query = "select sum(time) from revlog where id > (select max(id) from revlog) - ?"
    return sample.col.db.scalar(query, 30 * DAY_SECONDS * 1000) / 1000 / 30


def check_reschedule(sample):
    before = due_by_deck(sample)
    siblings = close_siblings(sample)
    plan = sample.reschedule()
    longest, _ages = longest_gaps_recalled(sample)
    for deck, after in due_by_deck(sample).items():
        limit = sample.col.decks.config_dict_for_deck_id(deck)["rev"]["perDay"]
        assert (after <= np.maximum(before[deck], limit)).all()
        assert after[0] <= before[deck][0]
        if before[deck][0] > limit:
            assert (np.cumsum(after) <= np.cumsum(before[deck])).all()
    added = 60 * (plan.workload.minutes[1] - plan.workload.minutes[0])
    is_one_card = plan.workload.cards[1] - plan.workload.cards[0] <= 1
    assert ((added <= 0.15 * usual_seconds(sample)) | is_one_card).all()
    assert close_siblings(sample) <= siblings
    moves = select(plan.moves, plan.moves.new_due > np.maximum(plan.moves.old_due, sample.today))
    evidence = np.array([longest[card] for card in moves.card_id.tolist()])
    assert (moves.new_interval <= np.maximum(5 * evidence, 60)).all()
    view = sample.view()
    for group in view.all_cards.groups:
        if not (policy := policy_of(view, group.preset)).scheduler.is_ankis:
            fsrs = policy.problem.fsrs
            days = fsrs.days_until(group.state(fsrs), group.preset.baseline.retention)
            own = select(moves, np.isin(moves.card_id, group.cards.id))
            limit = 3 * np.maximum(np.rint(days[group.cards.id.searchsorted(own.card_id)]), 1)
            assert (own.new_interval <= limit).all()
    assert sample.reschedule().is_empty


def check_buttons(sample, rng):
    buttons = AnswerButtons.ready_made(sample.view())
    longest, ages = longest_gaps_recalled(sample)
    reviews = list(sample.col.find_cards("is:review -is:learn -is:suspended -deck:filtered"))
    cards = rng.choice(reviews, 150, replace=False).tolist()
    for card_id in cards:
        card = sample.col.get_card(card_id)
        preset = buttons.view.presets.of_deck(card.did)
        policy = buttons.policies[preset.key]
        shown = days_of(sample.buttons(card_id, buttons))
        hard, good, easy = (state.scheduled_days for state in shown)
        if policy.scheduler.is_ankis:
            assert shown == days_of(sample.col._backend.get_scheduling_states(card_id))
            continue
        assert hard < good < easy or (good < 3 and hard <= good <= easy)
        assert easy <= max(5 * longest[card_id], 5 * ages[card_id], 60)
        for state in shown if preset.baseline.is_fsrs else ():
            stability = state_with_stability(state.memory_state.stability)
            ankis = preset.baseline.fsrs.days_until(stability, preset.baseline.retention)
            assert state.scheduled_days <= 3 * max(round(1.02 * float(ankis)), 1)
    for card_id in cards[:60]:
        sample.answer(card_id, int(rng.integers(2, 5)), sample.buttons(card_id, buttons))
    answered = np.sort(cards[:60])
    assert plan_reschedule(CollectionView(sample.col, accept_stale=True), answered).is_empty


@pytest.mark.parametrize("fsrs", [True, pytest.param(False, marks=pytest.mark.slow)])
@pytest.mark.parametrize("log", [*LOGS, "student"])
def test_limits_order_and_no_surge(real, student, log, fsrs):
    sample = student(fsrs=fsrs) if log == "student" else SampleCollection(real(log, fsrs))
    sample.switch_on()
    check_reschedule(sample)
    check_buttons(sample, np.random.default_rng(0))


@pytest.mark.parametrize("fsrs", [True, False])
def test_limits_order_and_no_surge_in_made_up_decks(tmp_path, fsrs):
    """This needs no real log. One deck is behind, one is at its limit, and one has room."""
    sample = SampleCollection(tmp_path / "c.anki2", fsrs)
    behind = sample.add_deck("Behind", rev={"perDay": 30})
    sample.add_studied(600, seed=1, did=behind)
    sample.add_studied(100, seed=2, did=behind, due=-20)
    full = sample.col.decks.id("Default::Full")
    sample.col.decks.save(sample.col.decks.get(full) | {"reviewLimit": 12})
    sample.add_studied(300, seed=3, did=full, due=40)
    sample.add_studied(900, seed=4)
    sample.switch_on()
    before = sample.cards()
    check_reschedule(sample)
    assert sum(old != new for old, new in zip(before, sample.cards(), strict=True)) > 200
    check_buttons(sample, np.random.default_rng(0))


@pytest.mark.slow
def test_a_month_in_the_student_is_never_much_busier(student):
    counts = []
    for has_add_on in (False, True):
        sample = student(str(has_add_on))
        life = Life(sample)
        decks = [sample.col.decks.id(name) for name in ("Step1", "Pharm", "Japanese")]
        if has_add_on:
            sample.switch_on()
            sample.reschedule()
        days = []
        for _ in range(30):
            due = due_by_deck(sample)
            days.append([due[deck][0] for deck in decks])
            life.study(decks, "prop:due<=0 or is:learn or (is:new -is:suspended)")
            life.sleep()
        counts.append(np.array(days))
    without, with_ours = counts
    print("Highest ratio in each deck:", (with_ours / without).max(axis=0))
    assert (with_ours <= 1.15 * without).all()


@pytest.fixture
def on(sample):
    sample.add_studied(300)
    sample.switch_on()
    return sample


def test_a_card_that_failed_for_the_fourth_time_comes_back_soon(on):
    lapses = [Row(day, 1, interval=1) for day in (40, 25, 12)]
    card = on.add([*learned(60), *lapses, Row(6, interval=5)], due=0)
    on.answer(card, 1)
    ours, ankis = (
        states.good.normal.review.scheduled_days
        for states in (on.buttons(card), on.col._backend.get_scheduling_states(card))
    )
    assert ours <= 3 * ankis


def test_fuzz_never_shortens_a_pass(sample):
    sample.options(desiredRetention=0.97)
    sample.add_studied(300)
    often_failed = [*learned(300), *(Row(day, 1, interval=1) for day in range(290, 260, -5))]
    passes = [Row(day, interval=20) for day in range(250, 30, -12)]
    cards = sample.add_many(
        [([*often_failed, *passes, Row(last, interval=last)], {"due": 0}) for last in range(3, 33)]
        * 8
    )
    sample.switch_on()
    buttons = AnswerButtons.ready_made(sample.view())
    for card in cards:
        sample.answer(card, 3, sample.buttons(card, buttons))
    view = CollectionView(sample.col, accept_stale=True)
    group = view.cards(np.array(cards)).groups[0]
    last = group.histories.last(group.histories.elapsed)
    is_not_shorter = intervals_of(view, group).interval >= last
    assert is_not_shorter.sum() > 50
    assert (group.cards.interval >= last)[is_not_shorter].all()


def test_a_new_card_with_old_log_rows_is_as_one_never_seen(on):
    (fresh,) = on.add_new(1)
    again = on.add([*learned(200), Row(190), Row(150)], type=0, queue=0, ivl=0, reps=0)
    easy = [on.buttons(card).easy.normal.review.scheduled_days for card in (fresh, again)]
    assert easy[1] == pytest.approx(easy[0], rel=0.35)


def test_limits_widen_with_the_users_choices_and_spare_retired_cards(on):
    def longest(**settings):
        on.switch_on(**vars(Settings(enabled=True, keeps_up=True, **settings)))
        view = on.view()
        return intervals_of(view, view.all_cards.groups[0]).limit

    usual = longest()
    assert (longest(balance=-1) > 2 * usual).all()
    assert (longest(priorities=(Priority("deck:*", 0.2),)) >= 2 * usual).all()
    assert longest(retire_mastered=True, target_stability=30).max() == 36500 > usual.max()


def test_a_break_holds_for_later_answers_and_reschedules(on):
    def in_the_break():
        return on.col.find_cards("prop:due>=5 prop:due<=25 is:review -is:learn")

    today = on.view().clock.date
    on.apply(plan_break(on.view(), "", first=today + timedelta(5), last=today + timedelta(25)))
    buttons = AnswerButtons.ready_made(on.view())
    for number, card in enumerate(on.col.find_cards("is:due")):
        on.answer(card, 2 + number % 3, on.buttons(card, buttons))
    assert len(on.reschedule().moves)
    assert not in_the_break()


def test_the_preview_speaks_of_the_chosen_cards(on):
    few = np.array(on.col.find_cards("prop:due>3")[:40])
    plan = plan_reschedule(on.view(), np.sort(few))
    text = as_text(plan_sections(plan))
    assert plan.workload.cards[0].sum() <= 40 < plan.due_before.sum()
    assert all(words in text for words in ("coming week", "coming month", "biggest moves"))
    assert "you will forget roughly" in as_text(plan_sections(on.spread(20)))


def test_card_info_names_the_limit(on):
    card = on.add([Row(9, 4, LEARN, 4), Row(5, 4, interval=12), Row(1, 4, interval=40)])
    details = look_up_cards(on.view(), [card])[card]
    assert details.interval == 60
    assert "To be safe, a card never waits" in as_text([card_section(details)])
