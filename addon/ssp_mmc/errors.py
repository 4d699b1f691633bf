"""Errors that the user can act on."""

import math

from .translation import _


class UserError(Exception):
    """Its message is one line that names the cause, fit to show as it is."""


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
