"""Names Anki's four grades. This module does not need numpy."""

AGAIN, HARD, GOOD, EASY = 1, 2, 3, 4
