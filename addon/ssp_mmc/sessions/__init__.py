"""Picks today's best cards for an exam or a backlog, and forecasts what they will achieve."""
