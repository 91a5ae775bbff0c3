"""Holds edits until the user approves: the flag, what moves it, and the verdict on a tool call."""
