"""Turns intervals into due dates. This package works on plain values, and never reads from Anki."""
