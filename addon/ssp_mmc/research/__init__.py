"""What only comparisons and charts need. Nothing on the way of an answer imports this."""
