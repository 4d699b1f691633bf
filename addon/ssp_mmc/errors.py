"""Defines the errors that the user can act on."""

import math

from .translation import _


class UserError(Exception):
    """An error whose message names the cause in one line, and can be shown to the user as it is."""


class CancelledError(Exception):
    """The user stopped a long operation, and nothing was changed."""


def require_between(name: str, value: object, low: float, high: float) -> None:
    if isinstance(value, bool) or not isinstance(value, int | float):
        value_fits = False
    else:
        value_fits = math.isfinite(value) and low <= value <= high
    if not value_fits:
        message = _("{name} must be a number from {low} to {high}, not {value}.")
        raise UserError(
            message.format(name=name, low=f"{low:,g}", high=f"{high:,.10g}", value=repr(value))
        )
