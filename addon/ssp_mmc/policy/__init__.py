"""This package holds the goals, the solver, and the policy matrix that the solver produces."""
