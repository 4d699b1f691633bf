from dataclasses import replace

import numpy as np
import pytest

from learners import learner_lines, shared_module
from sample_collection import Row, SampleCollection
from ssp_mmc.calibration.calibrate import calibrate
from ssp_mmc.calibration.problem import Baseline, Problem
from ssp_mmc.dates.placement import fuzz_window
from ssp_mmc.memory.learner import graded_learner
from ssp_mmc.memory.model import GRADES
from ssp_mmc.memory.models.fsrs6 import DEFAULT_PARAMETERS, Fsrs6
from ssp_mmc.memory.models.fsrs7 import Fsrs7
from ssp_mmc.memory.models.sbd import Sbd
from ssp_mmc.research import classics
from ssp_mmc.research.comparison import compare, compare_as_in_paper
from ssp_mmc.research.paper import paper_world
from ssp_mmc.schedulers.anki_fsrs import AnkiFsrs
from ssp_mmc.schedulers.anki_sm2 import AnkiSm2, Sm2Options
from ssp_mmc.schedulers.card_facts import CardFacts, LastAnswer
from ssp_mmc.simulation.cards import REFERENCE_CARDS, SimulatedCards
from ssp_mmc.simulation.outcome import simulate
from ssp_mmc.simulation.totals import FIRST_YEAR, WHOLE_RUN, simulate_copies
from ssp_mmc.simulation.world import DailyLimits, World

LEARNER = graded_learner()
AT_90 = AnkiFsrs(LEARNER.model, 0.9)
WORLD = World(LEARNER, SimulatedCards.of_new(3000, per_day=20), 300)


def test_the_papers_results():
    comparison = compare_as_in_paper(paper_world())
    days = {key: comparison.figures(key)["days_to_master"] for key in comparison.outcomes}
    assert days["ssp-mmc"] <= 480
    assert days["threshold"] == pytest.approx(533, rel=0.03)
    assert days["paper-anki"] == pytest.approx(569, rel=0.03)


@pytest.mark.parametrize("place", [0, 2, 3])
@pytest.mark.parametrize("name", ["fsrs:0.9", "sm2"])
def test_agrees_with_the_referee(learners, place, name):
    referee = shared_module("referee")
    learner = learners[place]
    theirs = referee.score_baseline(referee.parse_learner(learner_lines("typical")[place]), name)
    scheduler = AnkiSm2() if name == "sm2" else AnkiFsrs(learner.model, 0.9)
    ours = simulate(World(learner, REFERENCE_CARDS.resampled(20_000), 1825), scheduler).score
    assert (ours.knowledge, ours.minutes, ours.pass_rate) == pytest.approx(theirs, rel=0.02)


def test_a_seed_repeats_and_another_differs():
    assert simulate(WORLD, AT_90).score == simulate(WORLD, AT_90).score
    assert simulate(WORLD, AT_90).score != simulate(replace(WORLD, seed=1), AT_90).score


def test_a_limit_that_never_binds_changes_nothing():
    roomy = simulate(replace(WORLD, limits=DailyLimits(minutes=1000)), AT_90).score
    assert roomy == pytest.approx(simulate(WORLD, AT_90).score, rel=0.03)


@pytest.mark.parametrize("seed", range(6))
def test_limits_hold_and_daily_figures_add_up(seed):
    rng = np.random.default_rng(seed)
    limits = DailyLimits(
        minutes=rng.uniform(3, 15), reviews=int(rng.integers(20, 80)), new_first=bool(seed % 2)
    )
    outcome = simulate(replace(WORLD, limits=limits, seed=seed), AT_90, target=0, knowledge_every=1)
    assert outcome.daily_expected_minutes.max() <= limits.minutes + 1e-9
    assert outcome.daily_reviews.max() <= limits.reviews
    assert outcome.daily_new.max() <= 20
    assert outcome.daily_minutes.mean() == pytest.approx(outcome.score.minutes)
    assert outcome.knowledge.mean() == pytest.approx(outcome.score.knowledge, rel=0.002)
    assert outcome.daily_mastered[-1] == outcome.daily_new.sum()


def test_a_backlog_lowers_the_pass_rate():
    swamped = simulate(replace(WORLD, limits=DailyLimits(minutes=9, new_first=True)), AT_90)
    assert swamped.score.pass_rate < simulate(WORLD, AT_90).score.pass_rate - 0.05


def test_an_optimistic_scheduler_gets_more_lapses():
    hopeful = Fsrs6((*(10 * np.array(DEFAULT_PARAMETERS[:4])), *DEFAULT_PARAMETERS[4:]))
    pass_rate = simulate(WORLD, AnkiFsrs(hopeful, 0.9)).score.pass_rate
    assert pass_rate < simulate(WORLD, AT_90).score.pass_rate - 0.02


def test_copies_side_by_side_add_up_like_single_runs():
    world = replace(WORLD, days=500, suspend_at=4)
    stretches = (0.5, 1, 2)
    totals = simulate_copies(world, replace(AT_90, stretch=stretches), 3)
    for copy, stretch in enumerate(stretches):
        for period, days in ((FIRST_YEAR, 365), (WHOLE_RUN, 500)):
            alone = simulate(replace(world, days=days), replace(AT_90, stretch=[stretch])).score
            assert totals.seconds[copy, period] / 60 / days == pytest.approx(
                alone.minutes, rel=0.03
            )
            assert totals.forgotten_days[copy, period] / days == pytest.approx(
                alone.forgotten, rel=0.1
            )


def intervals(scheduler, grades, late=0):
    cards = CardFacts.of_new(1, {})
    days = [scheduler.start(cards)[0]]
    for grade in np.array(grades)[:, None]:
        answer = LastAnswer(grade, days=np.rint([days[-1] + late]), button=grade)
        days.append(scheduler.intervals(replace(cards, answer=answer))[0])
    return np.round(days, 2).tolist()


def test_the_classics_follow_their_rules():
    assert intervals(classics.sm0(), [3, 1, 3, 3, 3, 1]) == [1, 7, 16, 35, 70, 140, 1]
    assert intervals(classics.leitner(), [3, 3, 1]) == [1, 2, 4, 1]
    assert intervals(classics.fixed_table(), [3, 3, 3]) == [1, 3, 7, 14]
    assert intervals(classics.OriginalSm2(), [3, 3, 4, 1, 3, 2]) == [1, 6, 15, 39, 1, 6, 14.76]
    assert intervals(classics.PaperAnki(), [3, 3, 3, 1, 3, 3]) == [1, 1, 2.5, 6.25, 1, 1, 2.35]


def test_sm4_learns_from_late_passes_only():
    assert intervals(classics.Sm4(), [3, 3, 1, 3]) == [1, 6, 15, 1, 6]
    assert intervals(classics.Sm4(), [3, 3, 1, 3], late=5) == [1, 6, 15, 2, 7]


def test_our_sm2_is_ankis_to_within_its_fuzz(tmp_path):
    sample = SampleCollection(tmp_path / "c.anki2", fsrs=False)
    rng = np.random.default_rng(0)
    sample.options(
        rev={"ease4": 1.5, "hardFactor": 1.1, "ivlFct": 0.9, "maxIvl": 400},
        lapse={"mult": 0.3, "minInt": 2, "delays": []},
        new={"ints": [2, 6, 0], "delays": []},
    )
    options = sample.view().presets[0].baseline.options
    for _ in range(150):
        planned = int(rng.integers(20, 300))
        late = int(rng.choice([0, 3, 40]))
        factor = int(rng.integers(1600, 3000))
        card = sample.add([Row(planned + late, interval=planned)], due=-late, factor=factor)
        states = sample.col._backend.get_scheduling_states(card)
        theirs = np.array(
            [
                s.normal.review.scheduled_days
                for s in (states.again, states.hard, states.good, states.easy)
            ]
        )
        ours = options.next_interval(
            planned=planned, waited=planned + late, ease=factor / 1000, grade=GRADES
        )
        low, high = fuzz_window(ours, 1, 400)
        assert ((low - 1 <= theirs) & (theirs <= high + 1)).all()
    states = sample.col._backend.get_scheduling_states(sample.add_new(1)[0])
    assert states.good.normal.review.scheduled_days == options.first_interval(np.array(3)) == 2


@pytest.mark.parametrize(
    "limits",
    [
        DailyLimits(reviews=60),
        DailyLimits(reviews=9999, minutes_by_day=(20, 0, 35, 5, 0), new_first=True),
        DailyLimits(reviews=200, minutes_by_day=(np.inf, 0, 0, np.inf), new_first=True),
        DailyLimits(minutes=12),
        DailyLimits(minutes=28, new_first=True),
    ],
)
def test_several_days_at_once_give_the_totals_of_single_days(limits):
    quick, exact = (
        simulate_copies(replace(WORLD, limits=limits, has_single_days=single), AT_90, 8)
        for single in (False, True)
    )
    for total in ("seconds", "forgotten_days", "new_cards"):
        mean_of = [getattr(totals, total).mean(axis=0) for totals in (quick, exact)]
        assert mean_of[0] == pytest.approx(mean_of[1], rel=0.03), total


@pytest.mark.parametrize("model", [Fsrs6(), Fsrs7(), Sbd()])
def test_single_precision_stays_single_and_agrees_with_double(model):
    rng = np.random.default_rng(0)
    double = model.first_state(rng.choice(GRADES, 500))
    single = double.single()
    for _ in range(8):
        days = rng.integers(0, 200, 500) + 0.01
        grade = rng.choice(GRADES, 500)
        double = model.next_state(double, days=days, grade=grade)
        single = model.next_state(single, days=days.astype(np.float32), grade=grade)
    area = model.recalled_days(single, days.astype(np.float32))
    assert {part.dtype for part in (*single, area)} == {np.dtype(np.float32)}
    assert area == pytest.approx(model.recalled_days(double, days), rel=1e-3, abs=0.01)


def test_with_a_maximum_interval_of_one_day_no_scheduler_wins():
    problem = Problem(LEARNER, baseline=Baseline(options=Sm2Options(max_interval=1)), days=60)
    cards = SimulatedCards.of_new(300, per_day=5)
    comparison = compare(calibrate(problem, cards), problem.world(cards))
    for saving in comparison.savings.values():
        assert saving.share == pytest.approx(0, abs=0.01)
