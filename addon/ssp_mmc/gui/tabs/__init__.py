"""The tabs of the window. Each has controls on the left and fills the page on the right."""
