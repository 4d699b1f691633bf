"""The parts of tools/benchmark.py. Each yields the rows of a table."""
