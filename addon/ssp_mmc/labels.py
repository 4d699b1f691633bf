"""Holds the labels that Anki asks for before numpy is loaded."""

from .translation import _


def state_labels() -> dict[str, str]:
    """Returns the label of each figure that we show for a card, mapped to its explanation."""
    return {
        _("Difficulty"): _("From 0%, easy, to 100%, hard."),
        _("Stability"): _("Time until recall falls to 90%."),
        _("Retrievability"): _("The chance of recall today."),
        _("Time to mastery"): _("Study time until the target stability."),
    }
