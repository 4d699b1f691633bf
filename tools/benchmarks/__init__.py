"""The benchmarks that tools/benchmark.py runs. Each one yields the rows of a table."""
