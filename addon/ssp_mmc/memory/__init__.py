"""This package holds the memory models, and measures a learner from their review history."""
