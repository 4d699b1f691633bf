"""One module for each thing that a user does. Each reads, computes below, and writes once."""
