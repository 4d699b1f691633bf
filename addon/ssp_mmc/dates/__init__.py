"""Turns intervals into days. It works on plain values, and reads nothing from Anki."""
