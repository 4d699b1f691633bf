"""The parts of tools/benchmark.py. Each yields rows of job, ours, the peer or target, and a ratio."""
