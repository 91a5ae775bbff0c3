"""All that knows Claude Code: payloads, replies, the memory folder, settings, who is there."""
