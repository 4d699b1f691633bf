"""Reads and writes our stored formats, and migrates their older versions."""
