"""Who is there, as Claude Code's environment tells it."""

import os
from collections.abc import Sequence

from holdover.errors import HoldoverError

RUN_VARIABLE = "HOLDOVER_RUN"
CHECK_VARIABLE = "HOLDOVER_CHECK"  # the user's own check, which a night's agent may run


def attended() -> bool:
    """Whether a person is waiting. Without the undocumented variable, the entry point decides."""
    stated = os.environ.get("CLAUDE_CODE_SESSION_ATTENDED")
    return stated == "1" if stated in ("0", "1") else not _entry_point().startswith("sdk")


def shows_notices() -> bool:
    """Whether the user sees a `systemMessage`, as only the terminal UI's user does."""
    return attended() and _entry_point() == "cli"


def inside_claude() -> bool:
    """Whether this is the agent's shell. The user's own `!` commands look just the same."""
    return bool(os.environ.get("CLAUDECODE"))


def switch() -> str:
    """The user's HOLDOVER variable: "off", "quiet", or anything else for neither."""
    return os.environ.get("HOLDOVER", "").strip().lower()


def is_quiet() -> bool:
    return switch() == "quiet"


def stated_lane() -> str:
    return os.environ.get("HOLDOVER_LANE", "").strip()


def tick() -> str:
    """Names the `holdover run` that has started this process, if one has."""
    return os.environ.get(RUN_VARIABLE, "")[:32]


def is_night() -> bool:
    """Whether that is a `holdover night`, which sets this variable even with no check."""
    return CHECK_VARIABLE in os.environ


def under_run(tick: str) -> dict[str, str]:
    """The environment for the command of `holdover run`, which prints the block itself."""
    return os.environ | {RUN_VARIABLE: tick, "HOLDOVER": "off" if switch() == "off" else "quiet"}


def is_named_in(command: Sequence[str]) -> bool:
    """Whether that command line starts Claude Code, perhaps by way of `timeout` or `sh -c`."""
    words = " ".join(command).split()
    is_headless = "-p" in words or "--print" in words
    return is_headless and any(os.path.basename(word) == "claude" for word in words)


def prints_json(command: Sequence[str]) -> bool:
    """Whether that command line asks Claude Code for output that a program will parse."""
    words = " ".join(command).replace("=", " ")
    options = ("--output-format json", "--output-format stream-json", "--json-schema")
    return any(option in words for option in options)


def session_id() -> str:
    return os.environ.get("CLAUDE_CODE_SESSION_ID", "")


def plugin_option(name: str) -> str:
    return os.environ.get(f"CLAUDE_PLUGIN_OPTION_{name.upper()}", "").strip().lower()


def has_powershell_tool() -> bool:
    return os.name == "nt" or os.environ.get("CLAUDE_CODE_USE_POWERSHELL_TOOL") == "1"


def process_id() -> int:
    """Of the Claude Code that runs this hook, or 0. The variable is undocumented."""
    stated = os.environ.get("CLAUDE_PID", "")
    return int(stated) if stated.isascii() and stated.isdigit() and len(stated) < 10 else 0


def start_folder() -> str:
    """Where Claude Code was started. Hooks are told; the agent's shell is not."""
    return os.environ.get("CLAUDE_PROJECT_DIR", "")


def config_dir() -> str:
    folder = os.environ.get("CLAUDE_CONFIG_DIR") or os.path.expanduser(os.path.join("~", ".claude"))
    if folder == os.path.join("~", ".claude"):
        raise HoldoverError("This user has no home folder.", "set HOME or CLAUDE_CONFIG_DIR")
    return os.path.abspath(folder)


def _entry_point() -> str:
    return os.environ.get("CLAUDE_CODE_ENTRYPOINT") or "cli"


# GitHub's Copilot CLI runs the hooks in Claude Code's settings too, and ours leave it alone.
#
# It drops a hook's `args`, and denies the tool call on any exit code but 0.


# Copilot runs one of these in place of `command`. Claude Code ignores them, and loses them when it
# saves the file itself.
DO_NOTHING = {"bash": "exit 0", "powershell": "exit 0"}
