"""What each hook event asks of the features."""
