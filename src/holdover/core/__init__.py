"""What the features share, and the two files that come back at a start: MEMORY.md and tasks.md."""
