"""This package simulates a learner who studies cards under any scheduler."""
