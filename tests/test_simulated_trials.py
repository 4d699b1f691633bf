"""Many trials on real people's cards, in which the true saving is known."""

from dataclasses import replace

import numpy as np
import pytest

from sample_collection import SampleCollection
from ssp_mmc.cards.halves import is_in_our_half, matched_seed
from ssp_mmc.memory.answer_times import Evidence
from ssp_mmc.operations.solve import intervals_of, measure_for_policy
from ssp_mmc.operations.trial_plan import plan_trial
from ssp_mmc.results.trial_costs import ANKIS, OURS, NewCards, TrialCosts, trial_worlds
from ssp_mmc.results.trial_halves import cards_at_the_start
from ssp_mmc.results.trial_saving import measured_saving
from ssp_mmc.settings import TRIAL_DAYS
from ssp_mmc.simulation.answer_log import AnswerLog
from ssp_mmc.simulation.run import Reviews, Run
from ssp_mmc.simulation.study import study_to_the_end

pytestmark = pytest.mark.every_model


class IndependentRun(Run):
    """The simulator evens out the luck of similar cards, which would flatter a trial."""

    def _even_draws(self, cards):
        return self.luck.random(cards.size)


class Trials:
    """The learner keeps up, at their own pace of new cards, and obeys each model in turn."""

    def __init__(self, sample):
        sample.switch_on()
        view = sample.view()
        sample.switch_on(former_steps=view.presets[0].steps)
        view = sample.view()
        own = intervals_of(view, view.all_cards.groups[0])
        self.policy = own.policy
        self.preview = plan_trial(view)

        studied = cards_at_the_start(own, own.group)
        pace = measure_for_policy(view, own.group.preset, own.policy).cards.new_per_day
        self.cards = studied.with_new(per_day=pace, days=TRIAL_DAYS - 1)
        self.costs = TrialCosts(own.policy, studied)
        self.of_studied = [self.costs.of_studied(day + 1) for day in range(TRIAL_DAYS)]

    def run(self, seed, are_halves_alike=False):
        """Returns the stated saving on each day, and the true saving over all the days."""
        rng = np.random.default_rng([seed, are_halves_alike])
        halves = (ANKIS, ANKIS) if are_halves_alike else (OURS, ANKIS)
        (our_seconds, our_new), (ankis_seconds, ankis_new) = (
            self._live(half, seed, rng) for half in halves
        )

        cards = self.cards
        notes = 1_700_000_000_000 + np.arange(cards.size)
        at_the_start = np.pad(self.of_studied[-1], ((0, 0), (0, cards.new_cards)))
        is_new = np.arange(cards.size) >= cards.studied
        is_ours = is_in_our_half(notes, matched_seed(notes, np.vstack([at_the_start, is_new]), rng))
        new = NewCards(
            *(np.where(is_ours[is_new], *both) for both in zip(our_new, ankis_new, strict=True))
        )

        stated = []
        for day in range(TRIAL_DAYS):
            of_new = self.costs.of_new(new, day + 1) * (new.day <= day)
            expected = np.hstack([self.of_studied[day], of_new])
            seconds = np.where(is_ours, our_seconds[:, day], ankis_seconds[:, day])
            stated.append(measured_saving(seconds, expected, is_ours, days=day + 1))
        return stated, 1 - our_seconds[:, -1].sum() / ankis_seconds[:, -1].sum()

    def _live(self, half, seed, rng):
        """Returns each card's seconds up to each day, and the first answers to the new cards."""
        policy = self.policy
        world = trial_worlds(policy, self.cards)[half].under(policy.problem.voters[seed % 3])
        scheduler = (policy.scheduler, policy.problem.present_scheduler())[half]
        log = AnswerLog()
        run = IndependentRun(replace(world, seed=seed), scheduler, log)
        run.luck = rng
        study_to_the_end(run)
        answers = Reviews(*map(np.concatenate, zip(*log.parts, strict=True)))

        spread = policy.learner.spread
        noise = rng.normal(0, spread.noise, len(answers.card))
        seconds = answers.seconds * np.exp(noise - spread.noise**2 / 2)
        by_day = np.zeros((self.cards.size, TRIAL_DAYS))
        np.add.at(by_day, (answers.card, answers.day.astype(int)), seconds)

        # The first answer has its own noise, which the rest of the first day does not share.
        first = log.parts[-1]
        slowness = run.slowness[first.card] + rng.normal(0, spread.noise, len(first.card))
        first_seconds = np.exp(np.take(policy.times.usual_log_seconds, first.grade - 1) + slowness)
        mean_first = first_seconds * np.exp(
            run.slowness[first.card] - slowness + spread.noise**2 / 2
        )
        steps = np.maximum(1 - mean_first / first.seconds, 0)
        day = first.day.astype(int)
        by_day[first.card, day] = first_seconds + steps * by_day[first.card, day]
        time_factor = spread.expected_time_factor(Evidence(slowness, np.ones(len(day))))
        return by_day.cumsum(axis=1), NewCards(day, first.grade, first_seconds, time_factor)


def figures(trials, count):
    """Returns the shares of trials that cover the truth, find a saving, and claim a false one."""
    runs = [trials.run(seed) for seed in range(count)]
    covered = np.mean([stated[-1].low <= true <= stated[-1].high for stated, true in runs])
    found = np.mean([any(own and own.low > 0 for own in stated) for stated, _true in runs])
    alike = [trials.run(seed, are_halves_alike=True)[0] for seed in range(count)]
    claimed = np.mean(
        [any(own and not own.low <= 0 <= own.high for own in stated) for stated in alike]
    )

    reach = np.median([(stated[-1].high - stated[-1].low) / 2 for stated, _true in runs])
    print(
        f"covered {covered:.1%}, found {found:.1%}, falsely claimed {claimed:.1%}; "
        f"true saving {np.mean([true for _stated, true in runs]):.1%} "
        f"(preview {trials.preview.saving:.1%}), "
        f"reach {reach:.1%} (preview {trials.preview.reach:.1%})"
    )
    # The preview is too cautious where most cards will be new.
    assert 0.5 < reach / trials.preview.reach < 1.35
    return covered, found, claimed


def test_a_few_trials_on_a_made_up_collection(sample):
    sample.add_studied(600)
    covered, _found, claimed = figures(Trials(sample), 20)
    assert covered >= 0.8
    assert claimed <= 0.2


@pytest.mark.slow
@pytest.mark.parametrize("log", ["exam-year", "long", "one-month"])
def test_trials_cover_the_truth_find_the_saving_and_seldom_invent_one(real, log):
    covered, found, claimed = figures(Trials(SampleCollection(real(log))), 200)
    assert covered >= 0.9
    assert claimed <= 0.07
    assert found >= 0.8
