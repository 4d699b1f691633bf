"""The tabs of the main window. A tab has its controls on the left and its report on the right."""
