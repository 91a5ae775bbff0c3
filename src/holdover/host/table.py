"""The hook table: the one source of the installer's entries, the plugin's and the example's."""

from holdover.host.payload import EDIT_TOOLS, SCHEDULING_TOOLS, SHELL_TOOLS

_WATCHED = (*EDIT_TOOLS, *SHELL_TOOLS, "PowerShell", "EnterWorktree", "AskUserQuestion", *SCHEDULING_TOOLS, "mcp__.*")

# our name: (the host's name, the matcher). The host does not anchor a matcher, so `Write` would match TodoWrite.
EVENTS = {
    "session-start": ("SessionStart", ""),
    "user-prompt-submit": ("UserPromptSubmit", ""),
    "pre-tool-use": ("PreToolUse", f"^({'|'.join(_WATCHED)})$"),
    "post-tool-use": ("PostToolUse", "^(Agent|ExitPlanMode)$"),
    "subagent-start": ("SubagentStart", ""),
    "stop": ("Stop", ""),
}
