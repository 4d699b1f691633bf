"""Reading and writing an Anki collection."""

SETTINGS_KEY = "sspMmc"  # in each deck preset; here, so that start-up can look without numpy
