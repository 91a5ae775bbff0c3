"""Claude Code's tools, by what they can do. A test fails when it offers one that is not here."""

BASH = "Bash"
MONITOR = "Monitor"
POWERSHELL = "PowerShell"
AGENT = "Agent"
DIALOG = "AskUserQuestion"
ACCEPT_PLAN = "ExitPlanMode"
ENTER_WORKTREE = "EnterWorktree"
WORKFLOW = "Workflow"  # harmless unless its script gives an agent a work tree
MCP_PREFIX = "mcp__"

EDITS = ("Edit", "Write", "MultiEdit", "NotebookEdit")
SHELLS = (BASH, MONITOR, POWERSHELL)
SCHEDULERS = ("CronCreate", "ScheduleWakeup")

# These change something, unless this key of their input has one of these values ("" for none).
HARMLESS_WITH = {
    ENTER_WORKTREE: ("", ()),
    "ExitWorktree": ("action", ("keep",)),
    AGENT: ("isolation", ("",)),  # a subagent's own calls are judged one by one
    "RemoteTrigger": ("action", ("list", "get", "list_runs", "get_run_log")),
    "Artifact": (
        "action",
        ("list", "read", "list_types", "watch", "unwatch", "status", "list_assets", "read_asset"),
    ),
    "Projects": (
        "method",
        tuple(f"project_{name}" for name in "info read search memory_list memory_read".split()),
    ),
}
# These change something elsewhere, unless the name of their action says that it reads.
BY_ACTION = (
    "ArtifactData",
    "DesignSync",
    "CodeHost",
    "PublishPlugin",
    "SavePlugin",
    "SendToProject",
)
# These only read, talk, or change the session itself, and so are not hooked. A skill's inline
# commands have their own event, and a scheduled prompt approves nothing.
HARMLESS = """Read Glob Grep LSP WebFetch WebSearch ToolSearch DeferredToolPlaceholder Skill
    StructuredOutput ListMcpResourcesTool ReadMcpResourceTool ReadMcpResourceDirTool RefreshMcpTools
    McpTaskCheck EnterPlanMode TodoWrite TaskCreate TaskGet TaskUpdate TaskList TaskOutput TaskStop
    CronDelete CronList ListAgents SendMessage ReportFindings ReadNotifications PushNotification
    ProposeSkills ProposeGoal ShowOnboardingRolePicker OfferChromeSetup""".split()

HOOKED = (*EDITS, *SHELLS, *HARMLESS_WITH, *BY_ACTION, WORKFLOW, DIALOG, *SCHEDULERS)
