"""Putting Holdover into Claude Code's settings, taking it out, and checking that its hooks run."""
