"""The type of what we store, and of what we hand to other programs."""

from typing import Any

Json = dict[str, Any]
