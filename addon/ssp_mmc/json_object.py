"""The type of what we store, and of what we hand to other programs."""

from typing import Any

Json = dict[str, Any]


def with_tuples(stored: Json) -> Json:
    """JSON has only lists, and our frozen values hold tuples."""
    return {name: tuple(part) if isinstance(part, list) else part for name, part in stored.items()}
