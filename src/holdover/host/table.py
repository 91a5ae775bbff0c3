"""The hook table: the one source of the installer's entries, the plugin's and the example's.

Every hook loads it, so it stands apart from the code that registers them.
"""

from holdover.host import tools

_WATCHED = (*tools.HOOKED, f"{tools.MCP_PREFIX}.*")

# our name: (the host's name, the matcher)
# The host does not anchor a matcher, so `Write` would match TodoWrite.
EVENTS = {
    "session-start": ("SessionStart", ""),
    "user-prompt-submit": ("UserPromptSubmit", ""),
    "pre-tool-use": ("PreToolUse", f"^({'|'.join(_WATCHED)})$"),
    "post-tool-use": ("PostToolUse", f"^({tools.AGENT}|{tools.ACCEPT_PLAN}|{tools.DIALOG})$"),
    "subagent-start": ("SubagentStart", ""),
    "stop": ("Stop", ""),
    "stop-failure": ("StopFailure", ""),
    "pre-compact": ("PreCompact", ""),
    "pre-skill-shell-command": ("PreSkillShellCommand", ""),
    "session-end": ("SessionEnd", ""),
    "file-changed": ("FileChanged", ""),
    "cwd-changed": ("CwdChanged", ""),
}
# With these keys, exit 2 wakes an idle session. A shell also exits 2 for a missing script, so
# there we exit with another code, which the registered command turns into 2.
WAKES = {
    "asyncRewake": True,
    "rewakeMessage": "Holdover:",
    "rewakeSummary": "Holdover: you have answered a question",
}
WAKE_BY_SHELL = 75
