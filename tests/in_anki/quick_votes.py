"""Keeps the tests from spending most of their time on votes, which take seconds each.

A vote depends on its arguments alone, so the first process to hold one leaves the result in a
folder for the others. Tests that only need some policy also let FSRS-6 vote alone. Real Anki uses
this module too, so it must not import numpy.
"""

import hashlib
import json
import os
import sys
from dataclasses import fields, is_dataclass, replace
from importlib.machinery import PathFinder
from pathlib import Path

FOLDER_VARIABLE = "SSP_MMC_TEST_VOTES"
ONE_MODEL_VARIABLE = "SSP_MMC_TEST_ONE_MODEL"


def speed_up(solve):
    """Changes the add-on's module `operations.solve`, and the vote that it holds."""
    calibrate = sys.modules[solve.Policies.__module__]
    hold_vote = calibrate.hold_vote
    fit_models = solve.fit_models

    def fitted(*arguments):
        models = fit_models(*arguments)
        return models._replace(other_models=()) if os.environ[ONE_MODEL_VARIABLE] else models

    def shared(problem, cards):
        inputs = replace(problem, settings=problem.settings.vote_inputs()), cards
        name = hashlib.sha256(b"|".join(_contents(inputs))).hexdigest()
        path = Path(os.environ[FOLDER_VARIABLE], name)
        if not path.exists():
            unfinished = path.with_suffix(f".{os.getpid()}")
            unfinished.write_text(json.dumps(hold_vote(problem, cards).to_json()))
            unfinished.replace(path)
        return calibrate.Vote.from_json(json.loads(path.read_text()))

    calibrate.hold_vote = shared
    solve.fit_models = fitted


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
