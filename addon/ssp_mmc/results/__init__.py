"""Measures what has happened since the user switched the add-on on."""
