"""What the gate says to the user, in each language."""
