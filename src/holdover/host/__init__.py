"""All that knows Claude Code: payloads, replies, the memory folder, settings files, who is there."""
