"""Calibration, and the way from memory states to due dates."""
