"""Times the solver and the simulator, and compares the simulator's output with Anki's."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
from anki.collection import Collection
from anki.scheduler_pb2 import SimulateFsrsReviewRequest

from learners import read_learners
from ssp_mmc.calibration.calibrate import calibrate
from ssp_mmc.calibration.model_comparison import SAMPLE
from ssp_mmc.calibration.problem import Problem
from ssp_mmc.memory.learner import graded_learner
from ssp_mmc.memory.models.fsrs6 import DEFAULT_PARAMETERS
from ssp_mmc.memory.steps import NO_STEPS
from ssp_mmc.policy.goals.knowledge import SameKnowledge
from ssp_mmc.policy.solver import Bounds, solve, solve_among
from ssp_mmc.research.paper import PAPER_BOUNDS, PAPER_GOAL, paper_learner
from ssp_mmc.research.trade_off import TradeOff
from ssp_mmc.schedulers.anki_fsrs import AnkiFsrs
from ssp_mmc.simulation.cards import REFERENCE_CARDS
from ssp_mmc.simulation.outcome import simulate
from ssp_mmc.simulation.world import DailyLimits, World

from .timing import Row, race, seconds, shown, typical


def solver_rows() -> Iterator[Row]:
    yield (
        "The paper's problem",
        shown(typical(partial(solve, paper_learner(), PAPER_GOAL, PAPER_BOUNDS))),
    )
    goal = SameKnowledge()
    learners = read_learners("typical") + read_learners("struggling")
    choices = [Bounds().choices(learner.model, goal.stability_grid()) for learner in learners]
    for job, times in {
        "One solve, from cold": [
            seconds(partial(solve_among, learner, goal, days, np.ones(1)))
            for learner, days in zip(learners, choices, strict=True)
        ],
        "Learner to calibrated table": [
            seconds(partial(calibrate, Problem(learner), REFERENCE_CARDS)) for learner in learners
        ],
    }.items():
        yield (
            f"{job}: median, 90th percentile and worst of 150 learners",
            ", ".join(map(shown, np.percentile(times, [50, 90, 100]))),
        )


def simulator_rows(folder: Path) -> Iterator[Row]:
    col = Collection(str(folder / "empty.anki2"))
    learner = graded_learner()
    request = SimulateFsrsReviewRequest(
        params=DEFAULT_PARAMETERS,
        desired_retention=0.9,
        deck_size=10_000,
        days_to_simulate=1825,
        new_limit=10,
        review_limit=200,
        max_interval=36500,
        easy_days_percentages=[1] * 7,
        historical_retention=0.9,
        learning_step_count=2,
        relearning_step_count=1,
    )
    # The first limit is Anki's default, which these cards seldom reach. The second always binds.
    for limit in (200, 60):
        request.review_limit = limit
        world = World(learner, REFERENCE_CARDS, 1825, DailyLimits(reviews=limit))
        ours = partial(simulate, world, AnkiFsrs(learner.model, 0.9), knowledge_every=1)
        yield race(
            f"Simulate 10,000 cards for 1,825 days, {limit} reviews a day",
            partial(seconds, ours),
            partial(seconds, partial(col._backend.simulate_fsrs_review, request)),
            7,
        )

    request.review_limit = 9999
    sweep = seconds(partial(col._backend.simulate_fsrs_workload, request))
    for job, cards in {
        "on a sample of 2,500, as the product draws it": REFERENCE_CARDS.resampled(SAMPLE),
        "with all 10,000 cards simulated": REFERENCE_CARDS,
    }.items():
        curve = TradeOff(
            World(learner, cards, 1825),
            partial(AnkiFsrs, learner.model),
            np.arange(70, 100) / 100,
        )
        yield race(
            f"Trade-off over 30 retentions, {job}",
            partial(seconds, partial(getattr, curve, "points")),
            lambda: sweep,
            1,
        )

    # Anki's simulator draws same-day steps at random and uses its own answer times. With no steps,
    # and with Anki's times on both sides, the two simulators agree.
    usual = col._backend.get_optimal_retention_parameters("")
    like_ankis = graded_learner(
        first_shares=usual.first_rating_prob,
        first_seconds=usual.state_rating_costs[:4],
        pass_shares=usual.review_rating_prob,
        review_seconds=usual.state_rating_costs[4:8],
        learning_steps=[NO_STEPS] * 4,
        relearning_steps=NO_STEPS,
    )
    for setting, who, steps in (
        ("each with its defaults", learner, (2, 1)),
        ("no steps, Anki's costs", like_ankis, (0, 0)),
    ):
        request.learning_step_count, request.relearning_step_count = steps
        theirs = col._backend.simulate_fsrs_review(request)
        mine = simulate(
            World(who, REFERENCE_CARDS, 1825), AnkiFsrs(who.model, 0.9), knowledge_every=1
        )
        figures = (
            (mine.knowledge, mine.daily_reviews, mine.daily_minutes),
            (
                theirs.accumulated_knowledge_acquisition,
                theirs.daily_review_count,
                np.divide(theirs.daily_time_cost, 60),
            ),
        )
        yield (
            f"Knowledge, reviews and minutes a day: {setting}",
            *(", ".join(f"{np.mean(daily):.1f}" for daily in side) for side in figures),
        )
    col.close()
