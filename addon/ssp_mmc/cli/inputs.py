"""Turns flags into settings, a baseline and a policy."""

from argparse import Namespace
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, fields, replace
from datetime import date, timedelta
from functools import partial
from typing import TYPE_CHECKING

from ..calibration.bundled import bundled_policy
from ..calibration.calibrate import Policies, calibrate
from ..calibration.problem import Baseline, Problem
from ..cards.preset import Preset, Presets
from ..errors import UserError, require_between
from ..memory.answer_times import AnswerTimes
from ..memory.learner import graded_learner
from ..policy.goals import goal_class
from ..sessions.exam_forecast import require_coming
from ..settings import Exam, Priority, Settings
from ..simulation.cards import REFERENCE_CARDS, SimulatedCards
from .learner_file import read_learner

if TYPE_CHECKING:
    from ..operations.collection import CollectionView


def has_exam(args: Namespace) -> bool:
    return getattr(args, "exam_in", None) is not None or bool(getattr(args, "exam_date", None))


def exam_from(args: Namespace, today: date) -> Exam:
    days = args.exam_in if args.exam_date is None else (args.exam_date - today).days
    require_coming(days)
    if args.minutes_per_day is None:
        raise UserError("An exam needs --minutes-per-day.")
    search = getattr(args, "search", None) or ""
    return Exam(search, (today + timedelta(days)).isoformat(), args.minutes_per_day)


def settings_from(args: Namespace, stored: Settings = Settings()) -> Settings:
    given = {field.name: getattr(args, field.name, None) for field in fields(Settings)}
    # The --new-per-day flag of `compare` changes the simulation, not the setting of that name.
    del given["new_per_day"]
    if has_exam(args) or getattr(args, "catch_up", False):
        # Here --minutes-per-day limits the session. It sets no daily budget.
        given["minutes_per_day"] = None
    if getattr(args, "due_now", False) and given["keeps_up"] is None:
        # Whoever asks for every overdue card today means to study them all.
        given["keeps_up"] = True
    if getattr(args, "priority", None):
        given["priorities"] = tuple(
            Priority(search, _number(weight)) for search, weight in args.priority
        )
    changes = {name: value for name, value in given.items() if value is not None}
    if "balance" in changes or "goal" in changes:
        changes.setdefault("minutes_per_day", None)
        changes["shared_budget"] = None
    settings = replace(stored, **changes)
    if changes.get("minutes_per_day") and not goal_class(settings.goal).is_priced:
        raise UserError("A daily budget needs --goal knowledge.")
    return settings


@contextmanager
def viewing(args: Namespace, *, to_write: bool = False) -> Iterator["CollectionView"]:
    """Opens the collection, with the settings from the flags applied to every preset.

    Every preset counts as switched on, because naming the collection on the command line is consent
    enough.
    """
    # Imported here because commands without a collection need not wait for Anki to load.
    from ..operations.files import viewing_file

    def with_flags(preset: Preset) -> Preset:
        return replace(preset, settings=settings_from(args, preset.settings)).switched_on()

    settings_from(args)  # Reject bad flags before the file is touched.
    with viewing_file(args.collection, with_flags, to_write=to_write) as view:
        yield view


@dataclass(frozen=True, kw_only=True)
class Subject:
    """The learner and the cards that a policy or a comparison is computed for."""

    problem: Problem
    cards: SimulatedCards
    policies: Callable[[], Policies]
    times: AnswerTimes = AnswerTimes()
    view: "CollectionView | None" = None
    preset: Preset | None = None


@contextmanager
def subject_from(args: Namespace) -> Iterator[Subject]:
    if args.collection is None:
        yield _subject_without_collection(args)
        return
    from ..operations.solve import measure_for_policy, measure_preset, policies_of, stored_policies

    with viewing(args) as view:
        preset = _named_preset(view.presets, args.preset) if args.preset else view.busiest_preset()
        preset = replace(preset, baseline=_baseline(args, preset.baseline))
        stored = stored_policies(view, preset)
        measured = (
            measure_for_policy(view, preset, stored.with_present_steps)
            if stored
            else measure_preset(view, preset)
        )
        yield Subject(
            problem=measured.problem(preset),
            cards=measured.own_cards,
            policies=partial(policies_of, view, preset),
            times=measured.times,
            view=view,
            preset=preset,
        )


def _subject_without_collection(args: Namespace) -> Subject:
    if args.preset or args.priority:
        raise UserError("--preset and --priority need a collection.")
    learner = read_learner(args.learner) if args.learner else graded_learner()
    problem = Problem(learner, settings_from(args), _baseline(args, Baseline()))

    def policies() -> Policies:
        is_usual = problem == Problem(graded_learner(), problem.settings)
        bundled = bundled_policy(problem.settings, problem.baseline) if is_usual else None
        return Policies(bundled, None) if bundled else calibrate(problem, REFERENCE_CARDS)

    return Subject(problem=problem, cards=REFERENCE_CARDS, policies=policies)


def _named_preset(presets: Presets, name: str) -> Preset:
    for preset in presets:
        if preset.name == name:
            return preset
    names = ", ".join(repr(preset.name) for preset in presets)
    raise UserError(f"No preset in use is named {name!r}. There are: {names}.")


def _baseline(args: Namespace, own: Baseline) -> Baseline:
    if args.match is None:
        return own
    name, _colon, retention = args.match.lower().partition(":")
    if (name, retention) == ("sm2", ""):
        return replace(own, is_fsrs=False)
    if name != "fsrs":
        raise UserError(f"--match takes sm2 or fsrs:RETENTION, not {args.match!r}.")
    wanted = _number(retention) if retention else own.retention
    require_between("The retention in --match", wanted, 0.7, 0.99)
    return replace(own, is_fsrs=True, retention=wanted)


def _number(text: str) -> float:
    try:
        return float(text)
    except ValueError as error:
        raise UserError(f"{text!r} is not a number.") from error
