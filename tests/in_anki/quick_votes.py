"""Keeps the tests from spending most of their time on votes, which take seconds each.

A vote depends on its arguments alone, so the first process to hold one leaves the result in a
folder for the others. Tests that only need some policy also let FSRS-6 vote alone. Real Anki uses
this module too, so it must not import numpy.
"""

import hashlib
import json
import os
import sys
from contextlib import suppress
from dataclasses import fields, is_dataclass, replace
from importlib.machinery import PathFinder
from pathlib import Path

FOLDER_VARIABLE = "SSP_MMC_TEST_VOTES"
ONE_MODEL_VARIABLE = "SSP_MMC_TEST_ONE_MODEL"


def speed_up(solve):
    """Changes the add-on's module `operations.solve`, and the vote that it holds."""
    measurement = sys.modules[solve.Measurement.__module__]
    calibration = sys.modules[solve.Policies.__module__]
    hold_vote = calibration.hold_vote
    calibrate = calibration.calibrate
    fit_models = solve.fit_models

    def fitted(*arguments):
        models = fit_models(*arguments)
        return models._replace(other_models=()) if os.environ[ONE_MODEL_VARIABLE] else models

    def shared_vote(problem, cards):
        # A vote is for someone who studies each card on its ideal day, so these do not matter.
        settings = replace(problem.settings.vote_inputs(), keeps_up=False)
        inputs = (
            replace(problem, settings=settings, daily_limits=None),
            replace(cards, due=None, is_in_backlog=None, usual_seconds=None),
        )
        return calibration.Vote.from_json(_once(inputs, lambda: hold_vote(problem, cards)))

    def shared_policies(problem, cards, **options):
        inputs = replace(problem, settings=problem.settings.policy_inputs()), cards, options
        stored = _once(inputs, lambda: calibrate(problem, cards, **options))
        return solve.Policies.from_json(stored, problem.settings, problem.baseline)

    calibration.hold_vote = shared_vote
    measurement.calibrate = shared_policies
    solve.fit_models = fitted


def _once(inputs, compute):
    name = hashlib.sha256(b"|".join(_contents(inputs))).hexdigest()
    path = Path(os.environ[FOLDER_VARIABLE], name)
    if not path.exists():
        unfinished = path.with_suffix(f".{os.getpid()}")
        unfinished.write_text(json.dumps(compute().to_json()))
        with suppress(FileExistsError):  # On Windows, this says that another process was quicker.
            unfinished.rename(path)
    return json.loads(path.read_text())


def speed_up_once_imported(module_name):
    """The add-on imports its mathematics late, and in the background."""

    class Finder:
        @staticmethod
        def find_spec(name, path, _target=None):
            if name != module_name:
                return None
            spec = PathFinder.find_spec(name, path)
            execute = spec.loader.exec_module

            def execute_and_speed_up(module):
                execute(module)
                speed_up(module)

            spec.loader.exec_module = execute_and_speed_up
            return spec

    if FOLDER_VARIABLE in os.environ:
        sys.meta_path.insert(0, Finder)


def _contents(value):
    if is_dataclass(value):
        value = [type(value).__name__, *(getattr(value, field.name) for field in fields(value))]
    if isinstance(value, dict):
        value = list(value.items())
    if isinstance(value, list | tuple):
        yield b"%d" % len(value)
        for part in value:
            yield from _contents(part)
    else:
        yield value.tobytes() if hasattr(value, "tobytes") else repr(value).encode()
