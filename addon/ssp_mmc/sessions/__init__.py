"""Picks each day's best cards for an exam, and forecasts what studying them will achieve."""
