"""Catching up on a backlog: the line on the deck screen, the session, and the waiting cards."""

import json

import numpy as np
import pytest

from living import Life
from sample_collection import AT_STABILITY, Row, SampleCollection, learned
from ssp_mmc.anki_io.session_decks import cards_in, session_decks
from ssp_mmc.cli.main import main
from ssp_mmc.dates.plan import Skip
from ssp_mmc.errors import UserError
from ssp_mmc.operations.catch_up import backlog_of, catch_up_session
from ssp_mmc.operations.decks_behind import DecksBehind
from ssp_mmc.operations.reschedule import plan_reschedule
from ssp_mmc.operations.solve import intervals_of, measure_preset, policy_of
from ssp_mmc.operations.sync import repair
from ssp_mmc.operations.waiting import waiting_cards
from ssp_mmc.report.backlog_view import backlog_line


def add_routine(sample, cards_a_day, **fields):
    """Adds thirteen weeks with this many reviews of eight seconds a day, on cards not due soon."""
    cards = [
        ([*learned(400), Row(300, interval=200), Row(day, interval=900)], {"due": 800} | fields)
        for day in range(1, 92)
        for _ in range(cards_a_day)
    ]
    sample.add_many(cards)


@pytest.fixture
def behind(sample):
    sample.add_studied(500, due=-10)
    sample.switch_on(keeps_up=False)
    return sample


def in_session(sample):
    return cards_in(sample.col, session_decks(sample.col))


def line_of(sample):
    view = sample.view()
    (deck,) = DecksBehind().find(view)
    line = backlog_line(deck, view.clock.date, study=print)
    return " ".join([line.title, *line.sentences, *(button.label for button in line.buttons)])


def test_a_session_has_the_most_urgent_due_cards_in_that_order(behind):
    view = behind.view()
    (group,) = view.all_cards.groups
    urgency = intervals_of(view, group).urgency(np.arange(500))
    session = behind.catch_up(minutes=10)
    assert 9 < session.cards.minutes <= 10
    queued = behind.col.sched.get_queued_cards(fetch_limit=999).cards
    assert [card.card.id for card in queued] == session.cards.reviews.tolist()
    assert set(in_session(behind)) == set(group.cards.id[np.argsort(-urgency)][: session.size])


def test_a_session_is_one_undo_step_and_goes_home_the_next_day(behind):
    before = behind.cards()
    behind.catch_up()
    behind.col.undo()
    assert (behind.cards(), session_decks(behind.col)) == (before, [])
    behind.catch_up()
    behind.catch_up()
    assert len(session_decks(behind.col)) == 1
    behind.pass_a_day()
    repair(behind.col)
    assert (behind.cards(), session_decks(behind.col)) == (before, [])


def test_the_deck_screens_button_gives_the_same_session_as_the_whole_log(sample):
    sample.add_studied(1200, due=-10)
    sample.switch_on()
    (deck,) = DecksBehind().find(sample.view())
    assert len(deck.shortlist) < 1200
    for done in (deck.shortlist[:0], deck.shortlist[:50], deck.shortlist[:-3], deck.shortlist):
        sample.col.sched.suspend_cards(done.tolist())
        expected = catch_up_session(
            sample.view(), "", minutes=deck.backlog.minutes_left
        ).cards.reviews
        assert deck.session(sample.view()).cards.reviews.tolist() == expected.tolist()


def test_no_due_card_is_left_out_for_ever(behind):
    without_history = behind.add([], due=-30)
    relearning = behind.col.find_cards("is:due")[0]
    behind.answer(relearning, 1)
    assert behind.catch_up(minutes=1).cards.reviews[0] == relearning
    assert without_history in behind.catch_up(minutes=900).cards.reviews
    assert len(in_session(behind)) == 501


def test_with_nothing_due_spare_minutes_go_to_the_cards_that_are_nearly_ripe(sample):
    ripe = sample.add_many([([Row(90, interval=100)], {"due": 10})] * 30)
    sample.add_many([([Row(3, interval=100)], {"due": 10})] * 30)
    sample.add_new(5)
    sample.switch_on()
    sample.catch_up(minutes=2)
    assert set() < set(in_session(sample)) <= set(ripe)


@pytest.mark.parametrize(
    ("search", "minutes", "cause"),
    [("tag:absent", 5, "finds no cards"), ('"open', 5, "Invalid search"), ("", 0, "minutes")],
)
def test_bad_requests_get_one_line(behind, search, minutes, cause):
    with pytest.raises(UserError, match=cause):
        catch_up_session(behind.view(), search, minutes=minutes)


def test_the_date_on_the_deck_screen_comes_true(sample):
    sample.add_studied(250, due=-10)
    add_routine(sample, 60)
    sample.switch_on(keeps_up=False)
    assert "250 cards to catch up on" in line_of(sample)
    assert "your usual 9 minutes on a study day will clear" in line_of(sample)
    promised = backlog_of(sample.view(), "").forecast.days
    life = Life(sample)
    for day in range(2 * promised):
        sample.catch_up()
        life.study()
        if not day:
            assert line_of(sample).endswith("Study 10 min more") or sample.catch_up().size < 30
        if sample.due_today() <= 20:
            break
        life.sleep()
    assert day == pytest.approx(promised, abs=3)
    assert not DecksBehind().find(sample.view())


def test_if_the_usual_minutes_never_clear_it_the_line_says_what_would(sample):
    sample.add_studied(2500, due=-10)
    sample.add_new(10)
    sample.options(rev={"perDay": 30})
    sample.switch_on(keeps_up=False)
    line = line_of(sample)
    assert "will not clear them" in line
    assert "minutes a day would clear them by" in line
    assert "no new cards here until fewer cards are due than its limit of 30" in line
    assert not sample.col.sched.deck_due_tree(1).new_count


def test_decks_that_were_given_up_or_put_on_hold_do_not_fill_the_screen(sample):
    for number in range(6):
        deck = sample.col.decks.id(f"Deck {number}")
        sample.add_many([([Row(40 + 100 * number)], {"due": -30, "did": deck})] * 40)
    sample.col.decks.save(sample.col.decks.by_name("Deck 1") | {"reviewLimit": 0})
    sample.switch_on()
    names = [deck.name for deck in DecksBehind().find(sample.view())]
    assert names == ["Deck 0", "Deck 2", "Deck 3", "Deck 4"]


def test_the_command_builds_the_same_session(behind, capsys):
    expected = catch_up_session(behind.view(), "", minutes=7).cards.reviews.tolist()
    before = behind.cards()
    path = str(behind.close())
    assert main(["reschedule", path, "--catch-up", "--minutes-per-day=7", "--apply", "--json"]) == 0
    shown = json.loads(capsys.readouterr().out)
    assert (shown["cards_moved"], shown["catch_up"]["due"]) == (0, 500)
    behind.reopen()
    assert in_session(behind) == sorted(expected)
    behind.roll_back()
    assert behind.cards() == before


def test_a_routine_is_read_from_before_a_long_break_with_its_weekdays(sample):
    study_days = [day for day in range(95, 200) if day % 7 in (0, 5)]
    sample.add_many([([Row(300), Row(day)], {}) for day in study_days])
    view = sample.view()
    is_study_day = measure_preset(view, view.presets[0]).routine.is_study_day
    assert is_study_day.tolist() == [day % 7 in (0, 2) for day in range(91)]


def test_due_now_plans_for_someone_who_keeps_up(behind, capsys):
    def shown(*flags):
        assert main(["reschedule", str(behind.path), "--due-now", "--json", *flags]) == 0
        return json.loads(capsys.readouterr().out)

    behind.close()
    assert shown() == shown("--keeps-up") != shown("--no-keeps-up")
    behind.reopen()


def test_three_days_of_twenty_new_cards_are_a_pace_of_twenty(sample):
    sample.add_many([(learned(day), {}) for day in (1, 2, 3) for _ in range(20)])
    view = sample.view()
    assert policy_of(view, view.presets[0]).forecast.after.new_per_day == pytest.approx(20, abs=0.5)


@pytest.mark.every_model
def test_no_date_moves_in_a_preset_that_keeps_ankis_intervals(real):
    sample = SampleCollection(real("long", fsrs=False))
    before = sample.cards()
    sample.switch_on_as_recommended()
    view = sample.view()
    assert policy_of(view, view.presets.enabled[0]).scheduler.is_ankis
    assert sample.cards() == before
    assert plan_reschedule(view, wait_for_room=False).skipped[Skip.KEEPS_ANKIS_INTERVALS] > 5000


@pytest.fixture
def crowded(sample):
    """All 300 cards want to come sooner, but a day has room for only three more."""
    sample.add_many([([Row(60, interval=30)], {"due": 900, "ivl": 960})] * 300)
    sample.add_many([([Row(day, interval=1) for day in range(30, 0, -1)], {"queue": -1})] * 30)
    sample.switch_on(**AT_STABILITY)
    return sample


def make_room(sample):
    sample.add_busy_month()
    return sample.move_waiting_cards()


def test_waiting_cards_move_by_themselves_and_roll_back_with_their_reschedule(crowded):
    before = crowded.cards()
    waiting = len(crowded.reschedule().waiting)
    assert len(waiting_cards(crowded.view())) == waiting > 250
    assert crowded.reschedule().is_empty
    assert crowded.move_waiting_cards() == 0
    assert make_room(crowded) > 250
    crowded.roll_back()
    assert crowded.cards()[: len(before)] == before
    assert crowded.move_waiting_cards() == 0


@pytest.mark.parametrize("undoing", ["never asked", "roll back", "stop"])
def test_no_card_moves_by_itself_unless_a_reschedule_still_holds(crowded, undoing):
    if undoing != "never asked":
        crowded.reschedule()
    if undoing == "roll back":
        crowded.roll_back()
    if undoing == "stop":
        crowded.stop()
        crowded.switch_on()
    assert make_room(crowded) == 0


def test_a_card_stops_waiting_once_the_user_gives_it_another_date(crowded):
    crowded.reschedule()
    delayed = crowded.delay(5).moves.card_id
    assert not np.isin(delayed, waiting_cards(crowded.view())).any()
    assert 100 < make_room(crowded) <= 150
