"""Logs as people really keep them."""

import json
from datetime import date, timedelta

import numpy as np
import pytest

from real_anki import LOGS
from sample_collection import Row, SampleCollection, learned, random_history
from ssp_mmc import load_policy
from ssp_mmc.cli.main import main
from ssp_mmc.memory.grade_check import GradeDoubt, check_grades
from ssp_mmc.memory.revlog import LEARN
from ssp_mmc.operations.answer import AnswerButtons
from ssp_mmc.operations.catch_up import backlog_of
from ssp_mmc.operations.costly_cards import find_costly_cards
from ssp_mmc.operations.solve import intervals_of, measure_preset, policies_of, policy_of
from ssp_mmc.report.log_view import log_findings
from ssp_mmc.simulation.run import Run

HARD_FOR_AGAIN = "update revlog set ease = 2 where ease = 1"
NEVER_AGAIN = "update revlog set ease = 3 where ease < 3"


def policy(sample):
    view = sample.view()
    return policy_of(view, view.presets[0])


def findings(sample):
    return " ".join(log_findings(policy(sample)))


def passing_days(states):
    return [own.normal.review.scheduled_days for own in (states.hard, states.good, states.easy)]


@pytest.mark.parametrize("log", LOGS)
def test_hard_for_again_is_noticed_and_no_real_log_is_accused(real, log):
    sample = SampleCollection(real(log))
    (group,) = sample.view().all_cards.groups
    assert check_grades(group.histories) is None
    assert not group.times.logged.is_often_capped
    assert not group.times.logged.made_up_ms

    sample.col.db.execute(HARD_FOR_AGAIN)
    (group,) = sample.view().all_cards.groups
    assert check_grades(group.histories) == GradeDoubt.HARD_FOR_AGAIN


@pytest.mark.parametrize("fsrs", [True, False])
@pytest.mark.parametrize("habit", [HARD_FOR_AGAIN, NEVER_AGAIN])
def test_without_lapses_ankis_intervals_stay_and_the_user_is_told(tmp_path, capsys, fsrs, habit):
    sample = SampleCollection(tmp_path / "c.anki2", fsrs)
    cards = sample.add_studied(200)
    sample.col.db.execute(habit)
    sample.switch_on(balance=-1)
    assert not policies_of(sample.view(), sample.view().presets[0]).favours_fewer_steps
    assert sample.reschedule().is_empty
    for card in cards[:20]:
        ankis = sample.col._backend.get_scheduling_states(card)
        assert passing_days(sample.buttons(card)) == passing_days(ankis)

    assert main(["reschedule", str(sample.close())]) == 0
    assert "You hardly ever press Again" in capsys.readouterr().out


def test_compare_says_what_it_found(sample, capsys):
    sample.add_studied(150)
    sample.col.db.execute(HARD_FOR_AGAIN)
    command = ["compare", str(sample.close()), "--days", "60"]
    assert main(command) == 0
    assert "Hard may mean that you forgot" in capsys.readouterr().out
    assert main([*command, "--json", "--hard-means", "forgot"]) == 0
    assert json.loads(capsys.readouterr().out)["forecast"]["log"]["grades"] is None


@pytest.mark.parametrize("fsrs", [True, False])
def test_hard_is_read_as_forgotten_once_the_user_says_so(tmp_path, fsrs):
    sample = SampleCollection(tmp_path / "c.anki2", fsrs)
    cards = sample.add_studied(300)
    sample.col.db.execute("update revlog set ease = 3 where ease = 2")
    (honest,) = sample.view().all_cards.groups
    sample.col.db.execute(HARD_FOR_AGAIN)
    log = sample.table("revlog")
    sample.switch_on(hard_means="forgot")

    model = policy(sample).learner.model
    (group,) = sample.view().all_cards.groups
    assert np.array_equal(group.state(model), honest.state(model))
    buttons = AnswerButtons.ready_made(sample.view())
    mature = [card for card in cards if sample.col.get_card(card).ivl > 30]
    for card in mature[:20]:
        assert passing_days(sample.buttons(card, buttons))[0] < sample.col.get_card(card).ivl / 2

    # Under Anki, forgotten cards are never relearned.
    forecast = policy(sample).forecast
    assert forecast.after.knowledge > forecast.now.knowledge
    sample.reschedule()
    assert sample.table("revlog") == log

    tracked = load_policy(sample.close()).new_cards(2)
    tracked.answer([0, 1], 0, 3, 8)
    tracked.answer([0, 1], 9, [1, 2], 8)
    assert len(set(tracked.intervals([0, 1]))) == 1


def test_the_log_is_trusted_once_the_user_vouches_for_it(sample):
    sample.add_studied(200)
    sample.col.db.execute(HARD_FOR_AGAIN)
    sample.switch_on(hard_means="remembered", balance=0.3)
    assert not policy(sample).scheduler.is_ankis
    assert not findings(sample)


@pytest.mark.parametrize("loss", ["ignored", "no rows"])
def test_cards_without_usable_rows_count_as_studied(real, loss):
    def plan():
        sample.switch_on()
        view = sample.view()
        studied = measure_preset(view, view.presets[0]).cards.studied
        return studied, *sample.plan_exam(30, minutes=30).exams.values()

    sample = SampleCollection(real("maths"))
    studied, whole = plan()
    if loss == "ignored":
        sample.options(ignoreRevlogsBeforeDate=str(date.today() - timedelta(14)))
    else:
        sample.col.db.execute("delete from revlog where cid % 10")
    still_studied, forecast = plan()
    assert still_studied == studied
    assert (forecast.new_cards, forecast.unseen) == (whole.new_cards, whole.unseen)
    assert forecast.recall > 0.7
    view = sample.view()
    own = intervals_of(view, view.all_cards.groups[0])
    rows = np.flatnonzero(own.group.is_guessed & own.group.cards.is_review)
    assert len(rows) > 4000
    on_due_day = own.policy.learner.model.recall(own.state.at(rows), own.group.cards.interval[rows])
    assert np.median(on_due_day) == pytest.approx(0.9, abs=0.001)


def add_timed_cards(sample, own_seconds, rng, cap_ms=np.inf):
    """Adds overdue cards whose answers follow one another as in a real session.

    Each card takes its own time, give or take a fifth.
    """
    answers = rng.integers(1, 6, len(own_seconds))
    pasts = [
        [
            Row(
                20 + 4 * back,
                1 if rng.random() < 0.1 else 3,
                LEARN if back == count - 1 else 1,
                taken_ms=int(1000 * seconds * rng.lognormal(-0.02, 0.2)),
            )
            for back in reversed(range(count))
        ]
        for seconds, count in zip(own_seconds, answers, strict=True)
    ]
    cards = sample.add_many([(rows, {"due": -10}) for rows in pasts])

    db = sample.col.db
    clock = {}
    log = db.all("select id, time from revlog")
    for row in rng.permutation(len(log)):
        time_ms, taken_ms = log[row]
        day = (1000 * sample.col.sched.day_cutoff - time_ms) // 86_400_000
        start = 1000 * sample.col.sched.day_cutoff - (day + 1) * 86_400_000 + 60_000
        clock[day] = clock.get(day, start) + taken_ms + 30
        log[row] = clock[day], int(min(taken_ms, cap_ms)), time_ms
    db.executemany("update or ignore revlog set id = ?, time = ? where id = ?", log)
    return dict(zip(cards, own_seconds, strict=True))


def real_minutes(session, own_seconds):
    return sum(own_seconds[card] for card in session.cards.reviews.tolist()) / 60


@pytest.mark.parametrize(
    "seed", [*range(6), *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(6, 30))]
)
def test_a_session_takes_its_minutes_by_the_cards_own_times(sample, seed):
    rng = np.random.default_rng(seed)
    quick = rng.choice([4, 8, 20])
    slow = rng.choice([120, 300])
    is_slow = rng.random(500) < (0.03, 0.1, 0.3, 0.9, 0.05, 0.6)[seed % 6]
    seconds = np.where(is_slow, slow, quick) * rng.lognormal(0, 0.2, 500)
    own_seconds = add_timed_cards(sample, seconds, rng, cap_ms=rng.choice([60_000, np.inf]))
    # Without same-day steps, a card's own time is all that it takes.
    sample.col.set_config("fsrs", False)
    sample.options(lapse={"delays": []})
    sample.switch_on()

    for search in ("", f"cid:{','.join(map(str, np.array(list(own_seconds))[is_slow]))}"):
        session = sample.catch_up(search, minutes=30)
        is_whole = session.size == len(sample.col.find_cards(search))
        assert 0.75 * 30 * (not is_whole) <= real_minutes(session, own_seconds) <= 1.25 * 30


def test_long_cards_count_at_their_own_time_in_the_forecast(sample):
    rng = np.random.default_rng(0)
    add_timed_cards(sample, np.where(np.arange(500) % 20, 8, 300), rng)
    sample.options(lapse={"delays": []})
    sample.col.set_config("fsrs", False)
    sample.switch_on(new_per_day=0)
    now = policy(sample).forecast.now
    assert 60 * now.minutes / now.reviews == pytest.approx(0.95 * 8 + 0.05 * 300, rel=0.25)


@pytest.mark.parametrize("has_gaps", [True, False])
def test_capped_times_are_read_from_the_gaps_or_the_user_is_told(sample, has_gaps):
    rng = np.random.default_rng(0)
    if has_gaps:
        add_timed_cards(sample, np.full(300, 110), rng, cap_ms=60_000)
    else:
        sample.add_studied(300)
        sample.col.db.execute("update revlog set time = 60000 where id % 10")
    sample.switch_on()
    assert ("gaps between answers" if has_gaps else "longer than shown") in findings(sample)


def test_made_up_times_count_as_untimed(sample):
    sample.add_studied(400, due=-5)
    sample.col.db.execute("update revlog set time = 1000")
    sample.switch_on()
    assert "100% of your answers have no real time" in findings(sample)
    assert 15 < sample.catch_up(minutes=5).size < 45
    assert backlog_of(sample.view(), "").forecast.usual_minutes >= 5


def test_the_costliest_cards_are_those_that_will_take_longest(sample):
    sample.add_studied(300)
    leech, quick_leech = (
        sample.add([*learned(9), *(Row(day, 1, taken_ms=ms + day) for day in range(8, 0, -1))])
        for ms in (90_000, 25_000)
    )
    long_but_known = sample.add([Row(day, 4, interval=900, taken_ms=200_001) for day in (400, 1)])
    sample.switch_on()
    found = find_costly_cards(sample.view()).ids
    assert found[:2] == [leech, quick_leech]
    assert long_but_known not in found


def odd_log(rng):
    """Returns the histories of 300 cards, with some of the oddities that real logs have."""
    gaps = [(1, 4000, 1, 900), (1, 1, 1, 1), (900, 900, 900), (1, 3, 9, 27)][rng.integers(4)]
    days = np.cumsum([1, *gaps[::-1]])[::-1].tolist()
    grades = rng.dirichlet(np.full(4, 0.7))
    cards = []
    for _ in range(300):
        rows = [
            Row(
                day,
                1 + int(rng.choice(4, p=grades)),
                taken_ms=int(rng.choice([0, 1000, 9001, 3e6])),
            )
            for day in days[1:]
        ]
        cards.append(random_history(rng) if rng.random() < 0.2 else [*learned(days[0]), *rows])
    cards.append([Row(day, 1 + 2 * (day % 5 > 0)) for day in range(rng.choice([1, 4000]), 0, -1)])
    return [(rows, {"due": int(rng.integers(-50, 50))}) for rows in cards]


@pytest.fixture
def count_work(monkeypatch):
    """Counts simulated reviews, which unlike seconds are the same on every machine."""
    work = []
    answer = Run.answer

    def counted(run, cards, **options):
        work.append(cards.size + 1500)  # A round costs as much as this many more reviews.
        return answer(run, cards, **options)

    monkeypatch.setattr(Run, "answer", counted)
    monkeypatch.setattr("in_anki.quick_votes._once", lambda _inputs, compute: compute().to_json())
    return work


@pytest.mark.parametrize(
    "seed", [*range(4), *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(4, 30))]
)
def test_an_odd_log_gives_a_quick_vote_and_intervals_within_the_limits(tmp_path, count_work, seed):
    usual = SampleCollection(tmp_path / "usual.anki2")
    usual.add_studied(300)
    usual.switch_on()
    usual_work = sum(count_work)

    count_work.clear()
    rng = np.random.default_rng(seed)
    sample = SampleCollection(tmp_path / "odd.anki2", fsrs=bool(seed % 2))
    maximum = int(rng.choice([30, 36500]))
    sample.options(rev={"maxIvl": maximum})
    sample.add_many(odd_log(rng))
    sample.switch_on()
    assert sum(count_work) < 3 * usual_work

    view = sample.view()
    own = intervals_of(view, view.all_cards.groups[0])
    assert ((own.interval >= 1) & (own.interval <= maximum)).all()
    if not own.policy.scheduler.is_ankis:
        fsrs = own.policy.problem.fsrs
        by_fsrs = np.maximum(np.rint(fsrs.days_until(own.group.state(fsrs), 0.9)), 1)
        assert (own.interval <= 3 * by_fsrs).all()
        assert (own.interval <= np.maximum(5 * own.facts.longest_recalled, 60)).all()
