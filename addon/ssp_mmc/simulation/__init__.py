"""The simulator and the schedulers that it compares."""
