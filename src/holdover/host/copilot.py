"""GitHub's Copilot CLI runs the hooks in Claude Code's settings too, and ours leave it alone.

It drops a hook's `args`, and denies the tool call on any exit code but 0.
"""

import os

# Copilot runs one of these in place of `command`. Claude Code ignores them, and loses them when it
# saves the file itself.
DO_NOTHING = {"bash": "exit 0", "powershell": "exit 0"}


def runs_this_hook() -> bool:
    """Only its hooks get this variable. A Claude Code that Copilot's agent starts does not."""
    return "COPILOT_PROJECT_DIR" in os.environ
