"""Files and text, with no knowledge of Claude Code or of the features."""
