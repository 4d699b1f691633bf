"""Estimates what the add-on has caused in each preset, from what the user has really got."""

import numpy as np

from ..anki_io.queries import our_last_intervals, read_intervals_before
from ..calibration.calibrated_policy import CalibratedPolicy
from ..calibration.problem import Problem
from ..cards.intervals import CardIntervals
from ..cards.past import IntervalsBefore, ankis_due_days, cards_as_of
from ..cards.snapshot import PresetCards
from ..memory.arrays import Array
from ..memory.revlog import DAY_SECONDS
from ..results.effect import Effect
from ..results.real_days import RealDays
from ..results.twin_lives import Treatment, estimate_effect
from ..simulation.world import YEAR
from ..storage.first_dates import load_first_dates
from ..storage.journal import read_journal
from ..storage.session_days import session_days
from .collection import CollectionView
from .solve import intervals_of, measure_for_policy

# Only a card whose two intervals differ by this factor shows which of them it got.
_CLEARLY_DIFFERENT = 1.4
# Times are measured from this long before the start too, when the user still had their own steps.
_TIMED_DAYS_BEFORE = 90


def effects_by_preset(view: CollectionView) -> dict[str, Effect]:
    """Returns the effect by `Preset.key`, for each preset that was on and studied before today."""
    groups = [own for own in view.all_cards.groups if own.preset.is_on and not own.preset.fault]
    if not groups:
        return {}
    intervals = read_intervals_before(view.col, min(map(_start_ms, groups)))
    effects = {group.preset.key: _effect(view, group, intervals) for group in groups}
    return {key: effect for key, effect in effects.items() if effect}


def total_effect(view: CollectionView) -> Effect | None:
    effects = list(effects_by_preset(view).values())
    return Effect.together(effects) if effects else None


def _start_ms(group: PresetCards) -> int:
    a_year_ago_ms = 1000 * (group.clock.morning - YEAR * DAY_SECONDS)
    return max(group.preset.switched_ms[-1], a_year_ago_ms)


def _effect(view: CollectionView, group: PresetCards, intervals: IntervalsBefore) -> Effect | None:
    start_ms = _start_ms(group)
    real = RealDays(
        group=group,
        start_ms=start_ms,
        intervals=intervals,
        ankis_limits=view.ankis_limits(group.rows),
    )
    if not real.minutes.any():
        return None

    own = intervals_of(view, group)
    start = cards_as_of(group, start_ms, real.intervals)
    noted_days = session_days(view.col).union(read_journal(view.folder).catch_up_days)
    catch_up_days = (day - start.clock.today for day in noted_days)
    got = Treatment(
        ankis_due=ankis_due_days(start, _ankis_intervals(view, start, own.policy)),
        our_intervals=_share_with_our_intervals(view, own, start_ms),
        fewer_steps=_share_with_fewer_steps(real),
        session_days=frozenset(day for day in catch_up_days if 0 <= day < real.days),
    )
    problem = _with_recent_times(view, own, start_ms)
    return estimate_effect(real, start, own.policy, problem, got, own.priority)


def _with_recent_times(view: CollectionView, own: CardIntervals, start_ms: int) -> Problem:
    """Gives the learner the answer times of these days, as people's speed changes over years."""
    preset = own.group.preset
    since_ms = start_ms - 1000 * _TIMED_DAYS_BEFORE * DAY_SECONDS
    return measure_for_policy(view, preset, own.policy, timed_since_ms=since_ms).problem(preset)


def _ankis_intervals(view: CollectionView, start: PresetCards, policy: CalibratedPolicy) -> Array:
    """Returns the intervals that the cards would have had at the start, without us."""
    if policy.scheduler.is_ankis:
        return start.cards.interval
    intervals = start.intervals_under(policy.problem.present_scheduler())

    # Another add-on may have moved cards before us, which only the noted dates show.
    noted = load_first_dates(view.folder, created=view.col.crt)
    _ids, rows, entries = np.intersect1d(start.cards.id, noted.id, return_indices=True)
    holds = start.histories.last(start.histories.time_ms)[rows] <= noted.logged_ms[entries]
    intervals[rows[holds]] = noted.interval[entries[holds]]
    return np.where(np.isnan(intervals), start.cards.interval, intervals)


def _share_with_our_intervals(view: CollectionView, own: CardIntervals, start_ms: int) -> float:
    """Goes by the cards' last answers, which may have been given without the add-on."""
    if own.policy.scheduler.is_ankis:
        return 0.0
    group = own.group
    cards = group.cards
    ankis = own.policy.problem.present_scheduler().would_give(own.facts)
    ours = own.policy.scheduler.intervals(own.facts.at(np.flatnonzero(group.has_state)))
    gap = np.zeros(len(ankis))
    gap[group.has_state] = np.log(ours / np.maximum(ankis[group.has_state], 1))

    was_answered = cards.is_review & (group.histories.last(group.histories.time_ms) >= start_ms)
    is_telling = was_answered & (np.abs(gap) > np.log(_CLEARLY_DIFFERENT))
    rows = np.flatnonzero(is_telling if is_telling.any() else was_answered)
    is_ours = our_last_intervals(view.col, cards.id[rows]) == cards.interval[rows]
    is_ours |= cards.interval[rows] != group.logged_interval[rows]
    if group.preset.settings.on_phones:
        real_gap = np.log(np.maximum(cards.interval[rows], 1) / np.maximum(ankis[rows], 1))
        is_ours |= is_telling[rows] & (np.abs(real_gap - gap[rows]) < np.abs(real_gap))
    return float((is_ours & ~group.is_left_to_anki[rows]).mean()) if rows.size else 0.0


def _share_with_fewer_steps(real: RealDays) -> float:
    preset = real.group.preset
    if not preset.has_fewer_steps:
        return 0.0
    times_ms = np.array([preset.steps_chosen_ms, *preset.trial_span_ms])
    chosen_on, trial_began, trial_ended = real.group.clock.day_of(times_ms) + real.days
    day = np.arange(real.days)
    in_trial = (trial_began <= day) & (day < trial_ended)
    return float(np.average((day >= chosen_on) * np.where(in_trial, 0.5, 1), weights=real.minutes))
