"""What a shell command does: parses it, and judges each call in it."""
