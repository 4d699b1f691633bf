"""From intervals to days. It works on plain values, and reads nothing."""
