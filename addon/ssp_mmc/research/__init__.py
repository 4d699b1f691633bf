"""Holds what only comparisons and charts need. Answering a card never imports this package."""
