"""Claude Code hooks that keep questions, a task ledger and an edit gate from getting lost."""

__version__ = "0.4.0"
