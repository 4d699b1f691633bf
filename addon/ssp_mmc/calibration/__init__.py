"""Chooses a policy and its price for a learner, and forecasts what that policy will save."""
