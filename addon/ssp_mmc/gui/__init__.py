"""Hooks, dialogs and background work inside Anki."""
