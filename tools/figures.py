"""Measures those figures in docs/method.md that do not come from the referee.

The referee is an independent simulator. It lives in ../shared, with the data that this script
needs.
"""

import tempfile
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from pathlib import Path

import numpy as np
from anki.collection import Collection

from anki_optimizer import held_out_losses
from learners import learner_lines, read_learners, shared_module
from real_anki import LOGS, real_collection
from ssp_mmc.calibration.calibrate import calibrate
from ssp_mmc.calibration.model_comparison import SAMPLE
from ssp_mmc.calibration.problem import Problem
from ssp_mmc.errors import UserError
from ssp_mmc.memory.answer_times import TimeSpread, measure_answer_times, measure_spread
from ssp_mmc.memory.arrays import select
from ssp_mmc.memory.history import find_histories
from ssp_mmc.memory.learner import Learner
from ssp_mmc.memory.models.fsrs6 import Fsrs6
from ssp_mmc.operations.collection import CollectionView
from ssp_mmc.operations.solve import measure_preset
from ssp_mmc.policy.goals.target import ReachTarget
from ssp_mmc.policy.solver import solve
from ssp_mmc.research.comparison import compare_for_exam
from ssp_mmc.research.trade_off import TradeOff, repeated_scores
from ssp_mmc.schedulers.anki_fsrs import AnkiFsrs
from ssp_mmc.schedulers.ssp_mmc import SspMmc
from ssp_mmc.sessions.exam_scheduler import ExamScheduler
from ssp_mmc.settings import Settings
from ssp_mmc.simulation.cards import REFERENCE_CARDS, SimulatedCards
from ssp_mmc.simulation.outcome import simulate
from ssp_mmc.simulation.world import DailyLimits, World


def later_time_errors(col: Collection) -> tuple[float, float]:
    """Fits answer times to the first half of the log, and tests them on the second half.

    Returns two mean squared errors in log seconds: with an estimate for each card, and with only
    the preset's usual times.
    """
    snapshot = CollectionView(col).all_cards
    log = snapshot.log
    cutoff = snapshot.clock.cutoff
    middle = np.median(log.time_ms)
    early = find_histories(select(log, log.time_ms < middle), cutoff)
    whole = find_histories(log, cutoff)
    times = measure_answer_times(early)
    believed = measure_spread(early, times).belief(times.evidence(early))[0]
    rows, tally = times.tally(whole)
    slowness = tally.slowness
    later = (whole.time_ms[rows] >= middle) & (early.length[whole.card[rows]] > 0)
    return float(np.mean((slowness - believed[whole.card[rows]])[later] ** 2)), float(
        np.mean(slowness[later] ** 2)
    )


def _ours(problem: Problem) -> SspMmc:
    return calibrate(problem, REFERENCE_CARDS).with_present_steps.solved


def _saving(world: World, problem: Problem) -> float:
    """Returns the percentage of time that we save over FSRS at a fixed desired retention.

    Both schedulers use the same memory model, and the retention is tuned until both give the same
    knowledge.
    """
    model = problem.learner.model
    world = world.sampled(SAMPLE)
    rival = TradeOff(world, lambda missed: AnkiFsrs(model, 1 - missed), np.geomspace(0.03, 0.3, 9))
    saving = rival.saving(repeated_scores(world, _ours(problem)))
    return 100 * saving.share if saving else np.nan


def per_card_savings(learner: Learner) -> tuple[float, ...]:
    varied = replace(learner, spread=TimeSpread(0.55, 0.6))
    world = Problem(varied).world(REFERENCE_CARDS)
    on, off = (
        _saving(world, Problem(varied, Settings(per_card_cost=flag))) for flag in (True, False)
    )
    return on, off, on - off


def wrong_parameter_saving(learner: Learner) -> tuple[float, ...]:
    return (_saving(Problem(learner).world(REFERENCE_CARDS), Problem(learner.under(Fsrs6()))),)


def exam_ratios(learner: Learner) -> tuple[float, ...]:
    comparison = compare_for_exam(
        Problem(learner),
        World(learner, SimulatedCards.of_new(2000, per_day=25), 120, DailyLimits(minutes=25)),
    )
    ours, fsrs, by_hand = (
        1 - comparison.outcomes[key].final_recall for key in ("ssp-mmc", "fsrs", "final-pass")
    )
    return ours / fsrs, ours / by_hand, comparison.figures("ssp-mmc")["peak_minutes"]


def exam_under_each_model(col: Collection) -> list[list[float]]:
    """Returns how much is forgotten on exam day with our plan, as a multiple of FSRS at 90%.

    There is a row for each exam, and a column for each memory model that simulates the learner.
    """
    view = CollectionView(col)
    preset = view.busiest_preset()
    measured = measure_preset(view, preset)
    problem = measured.problem(preset)
    fsrs = AnkiFsrs(problem.fsrs, 0.9)
    own = World(problem.learner, replace(measured.cards, new_cards=0), 30).sampled(SAMPLE)
    new = World(problem.learner, SimulatedCards.of_new(2000, per_day=25), 120)
    usual = simulate(own, fsrs).score.minutes

    def ratio(world: World) -> float:
        ours = simulate(world, ExamScheduler(problem.learner, world.days))
        return (1 - ours.final_recall) / (1 - simulate(world, fsrs).final_recall)

    exams = [
        replace(world, limits=DailyLimits(minutes=minutes, new_first=True))
        for world, minutes in ((new, 25), (own, 45), (own, 2 * usual), (own, usual))
    ]
    return [[ratio(exam.under(model)) for model in problem.voters] for exam in exams]


def pass_rates(learner: Learner) -> tuple[float, ...]:
    forecast = calibrate(Problem(learner), REFERENCE_CARDS).with_present_steps.forecast
    return forecast.now.pass_rate, forecast.after.pass_rate


def is_target_unreachable(learner: Learner) -> bool:
    try:
        solve(learner, ReachTarget(365))
    except UserError:
        return True
    return False


def referee_gaps(line: str, learner: Learner) -> tuple[float, ...]:
    referee = shared_module("referee")
    theirs = referee.score_baseline(referee.parse_learner(line), "fsrs:0.9", decks=4)
    ours = simulate(
        World(learner, REFERENCE_CARDS.resampled(20_000), 1825), AnkiFsrs(learner.model, 0.9)
    ).score
    return 100 * abs(ours.knowledge / theirs.knowledge - 1), 100 * abs(
        ours.minutes / theirs.minutes - 1
    )


def main() -> None:
    typical = read_learners("typical")
    studies: list[tuple[str, Callable[..., tuple[float, ...]], list[list]]] = [
        ("Pass rate under FSRS at 90%, and ours", pass_rates, [typical]),
        ("% saved with per-card cost, without, and the gain", per_card_savings, [typical]),
        ("% saved with default parameters on both sides", wrong_parameter_saving, [typical]),
        ("Exam: forgotten against FSRS, against a final pass; longest day", exam_ratios, [typical]),
        (
            "% gap to the referee in knowledge and in minutes",
            referee_gaps,
            [learner_lines("typical"), typical],
        ),
    ]
    with ProcessPoolExecutor() as pool:
        for title, measure, inputs in studies:
            found = np.array(list(pool.map(measure, *inputs)))
            print(f"{title} ({np.isnan(found).any(axis=1).sum()} not comparable)")
            for share in (0, 10, 50, 90, 100):
                print(f"  p{share:<3}", np.nanpercentile(found, share, axis=0).round(3), flush=True)
        print(
            "Unreachable targets:",
            sum(pool.map(is_target_unreachable, typical + read_learners("struggling"))),
        )
    losses = []
    exams = []
    for log in LOGS:
        with tempfile.TemporaryDirectory() as folder:
            col = Collection(str(real_collection(log, Path(folder, "c.anki2"), "--fsrs")))
            losses.append(held_out_losses(col))
            exams.append(exam_under_each_model(col))
            print(
                f"{log}: error in later answer times, per card and by preset",
                np.round(later_time_errors(col), 3),
            )
            col.close()
    print("Forgotten at four exams under FSRS-6, FSRS-7 and SBD", np.median(exams, axis=0))
    ratios = np.array(losses)[:, 1:] / np.array(losses)[:, :1]
    print(
        "Median log loss of Anki's FSRS-6, and our FSRS-6, FSRS-7 and SBD",
        np.median(losses, axis=0),
    )
    print(
        "Median ratio to Anki's",
        np.median(ratios, axis=0),
        "and logs won",
        (ratios < 1).sum(axis=0),
    )


if __name__ == "__main__":
    main()
