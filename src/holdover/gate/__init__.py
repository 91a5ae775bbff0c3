"""The flag, and the verdict on a tool call."""
