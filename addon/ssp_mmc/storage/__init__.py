"""Our stored formats, with their versions and migrations."""
