"""What the signals say, in each language."""
