"""What the three features share."""
