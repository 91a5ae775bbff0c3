"""What a person's message means for the gate."""
