"""Claude Code's tools, by what they can do."""

EDITS = ("Edit", "Write", "MultiEdit", "NotebookEdit")
BASH, MONITOR, POWERSHELL = "Bash", "Monitor", "PowerShell"
SHELLS = (BASH, MONITOR, POWERSHELL)
SCHEDULERS = ("CronCreate", "ScheduleWakeup")
AGENT, DIALOG, ACCEPT_PLAN = "Agent", "AskUserQuestion", "ExitPlanMode"
ENTER_WORKTREE = "EnterWorktree"
MCP_PREFIX = "mcp__"
