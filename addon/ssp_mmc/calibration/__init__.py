"""From a learner to a calibrated policy, and what that policy is expected to save."""
