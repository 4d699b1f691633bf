"""A collection's cards, decks and presets as plain values, and what a policy makes of them."""
