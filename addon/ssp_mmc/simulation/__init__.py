"""The simulator, in which a learner studies cards under any scheduler."""
