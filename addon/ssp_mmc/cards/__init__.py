"""Holds cards, decks and presets as plain values, and applies a policy to the cards."""
