"""Figures and charts, for the window and the command line alike."""
