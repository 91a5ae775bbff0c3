"""What the features share, and the two files that come back at a start without belonging to any of them."""
