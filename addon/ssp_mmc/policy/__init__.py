"""Goals, the solver and the policy matrix."""
