"""One module a model. Its name is what is stored, and its `MODEL` is the class."""

import pkgutil
from collections.abc import Mapping
from importlib import import_module

from ..model import MemoryModel

MODELS = tuple(module.name for module in pkgutil.iter_modules(__path__))


def model_class(kind: str) -> type[MemoryModel]:
    if kind not in MODELS:
        raise ValueError(f"unknown memory model: {kind}")
    return import_module(f".{kind}", __name__).MODEL


def model_from_json(stored: Mapping[str, object]) -> MemoryModel:
    parts = {name: tuple(part) if isinstance(part, list) else part for name, part in stored.items()}
    return model_class(str(parts.pop("kind")))(**parts)
