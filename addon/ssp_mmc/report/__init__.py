"""Turns results into text, tables and charts, for both the window and the command line."""
