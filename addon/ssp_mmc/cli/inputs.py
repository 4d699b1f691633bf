"""Turns flags into settings, a baseline and a policy."""

from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, fields, replace
from datetime import date, timedelta
from typing import TYPE_CHECKING

from ..errors import UserError, require_between
from ..memory.learner import graded_learner
from ..memory.pace import AnswerTimes
from ..planning.bundled import bundled_tuning
from ..planning.exam import require_future
from ..planning.problem import Baseline, Problem
from ..planning.settings import Exam, Priority, Settings
from ..planning.tuning import Tuning, tune
from ..simulation.deck import Deck
from ..simulation.scenarios import REFERENCE_DECK
from .learner_file import read_learner

if TYPE_CHECKING:
    from ..collection.presets import Preset
    from ..collection.study import Study


def has_exam(args: Namespace) -> bool:
    return getattr(args, "exam_in", None) is not None or bool(getattr(args, "exam_date", None))


def exam_from(args: Namespace, today: date) -> Exam:
    days = args.exam_in if args.exam_date is None else (args.exam_date - today).days
    require_future(days)
    if args.minutes_per_day is None:
        raise UserError("An exam needs --minutes-per-day.")
    search = getattr(args, "search", None) or ""
    return Exam(search, (today + timedelta(days)).isoformat(), args.minutes_per_day)


def settings_from(args: Namespace, stored: Settings = Settings()) -> Settings:
    given = {field.name: getattr(args, field.name, None) for field in fields(Settings)}
    if has_exam(args):
        given["minutes_per_day"] = None  # it limits the exam, and leaves the usual goal alone
    if getattr(args, "priority", None):
        given["priorities"] = tuple(
            Priority(search, _number(weight)) for search, weight in args.priority
        )
    changes = {name: value for name, value in given.items() if value is not None}
    if "balance" in changes or "goal" in changes:
        changes.setdefault("minutes_per_day", None)
    return replace(stored, **changes)


@contextmanager
def studying(args: Namespace, *, write: bool = False) -> Iterator["Study"]:
    """Naming a collection is consent, so every preset counts as switched on."""
    # Imported here because commands without a collection need not wait for Anki to load.
    from ..collection.folder import folder_of
    from ..collection.study import Study
    from .opening import reading, writing

    def adjust(preset: "Preset") -> Settings:
        if preset.fault:
            raise preset.fault
        return replace(settings_from(args, preset.settings), enabled=True)

    settings_from(args)  # bad flags are refused before the file is touched
    with (writing if write else reading)(args.collection) as col:
        yield Study(col, adjust, folder=folder_of(args.collection))


@dataclass(frozen=True)
class Subject:
    """Whom a policy or a comparison is for."""

    problem: Problem
    deck: Deck
    times: AnswerTimes = AnswerTimes()
    study: "Study | None" = None
    preset: "Preset | None" = None

    def tuning(self) -> Tuning:
        problem = self.problem
        if self.study and self.preset and problem.baseline == self.preset.baseline:
            return self.study.tuning(self.preset)
        is_default = problem == Problem(graded_learner(), problem.settings)
        ready = bundled_tuning(problem.settings, problem.baseline) if is_default else None
        return ready or tune(problem, self.deck, self.times)


@contextmanager
def subject_from(args: Namespace) -> Iterator[Subject]:
    if args.collection is None:
        if args.preset or args.priority:
            raise UserError("--preset and --priority need a collection.")
        learner = read_learner(args.learner) if args.learner else graded_learner()
        yield Subject(
            Problem(learner, settings_from(args), _baseline(args, Baseline())), REFERENCE_DECK
        )
        return
    with studying(args) as study:
        preset = _named_preset(study, args.preset) if args.preset else study.busiest_preset()
        measured = study.measure(preset)
        problem = Problem(measured.learner, preset.settings, _baseline(args, preset.baseline))
        yield Subject(problem, measured.typical_deck, measured.times, study, preset)


def _named_preset(study: "Study", name: str) -> "Preset":
    for preset in study.presets:
        if preset.name == name:
            return preset
    raise UserError(
        f"No preset in use is named {name!r}. There are: "
        f"{', '.join(repr(p.name) for p in study.presets)}."
    )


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
