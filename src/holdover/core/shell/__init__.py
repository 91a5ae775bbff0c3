"""Reads a shell command into the calls that it would make."""
