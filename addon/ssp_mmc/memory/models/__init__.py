"""Each module in this package defines one memory model, and exports its class as `MODEL`.

The module's name identifies the model in stored JSON.
"""

import pkgutil
from importlib import import_module

from ...json_object import Json, with_tuples
from ..model import MemoryModel

MODELS = tuple(module.name for module in pkgutil.iter_modules(__path__))


def model_class(kind: str) -> type[MemoryModel]:
    if kind not in MODELS:
        raise ValueError(f"unknown memory model: {kind}")
    return import_module(f".{kind}", __name__).MODEL


def model_from_json(stored: Json) -> MemoryModel:
    parts = with_tuples(stored)
    return model_class(str(parts.pop("kind")))(**parts)
