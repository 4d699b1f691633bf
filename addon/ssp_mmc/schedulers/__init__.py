"""A scheduler turns what we know about some cards into their intervals.

This package defines that interface, and implements it for SSP-MMC and for Anki's FSRS and SM-2.
"""
