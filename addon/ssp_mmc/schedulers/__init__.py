"""One interface turns what we know about some cards into intervals. Three schedulers have it."""
