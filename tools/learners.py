"""Loads the real learners in ../shared, and the referee (an independent simulator) there."""

import importlib.util
import json
import sys
from types import ModuleType

from run import SHARED
from ssp_mmc.cli.learner_file import parse_learner
from ssp_mmc.memory.learner import Learner


def learner_lines(group: str) -> list[str]:
    return (SHARED / "data" / f"learners-{group}.jsonl").read_text("utf-8").splitlines()


def read_learners(group: str) -> list[Learner]:
    return [parse_learner(json.loads(line), group) for line in learner_lines(group)]


def shared_module(name: str) -> ModuleType:
    spec = importlib.util.spec_from_file_location(name, SHARED / f"{name}.py")
    assert spec and spec.loader
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    sys.dont_write_bytecode = True
    spec.loader.exec_module(module)
    return module
