"""Each module in this package defines one goal, and exports its class as `GOAL`.

The module's name identifies the goal in the settings.
"""

import pkgutil
from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ..goal import Goal

GOALS = tuple(module.name for module in pkgutil.iter_modules(__path__))


def goal_class(name: str) -> "type[Goal]":
    return import_module(f".{name}", __name__).GOAL
