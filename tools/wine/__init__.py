"""Runs the tests on Windows's Python under Wine, for `python3 tools/run.py test-windows`."""
