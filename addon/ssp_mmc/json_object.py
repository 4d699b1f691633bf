"""Defines the type of the JSON objects that we store or hand to other programs."""

from typing import Any

Json = dict[str, Any]


def with_tuples(stored: Json) -> Json:
    """Turns the object's lists into tuples, which is what our frozen dataclasses hold."""
    return {name: tuple(part) if isinstance(part, list) else part for name, part in stored.items()}
