"""Memory models, review histories and what they say about a learner."""
