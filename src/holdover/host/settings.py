"""Claude Code's settings files: where they are, and what they say."""

import json
import os
import sys
from pathlib import Path
from typing import Any

from holdover.errors import HoldoverError
from holdover.host import client

_MANAGED_FOLDERS = {
    "darwin": "/Library/Application Support/ClaudeCode",
    "win32": r"C:\Program Files\ClaudeCode",
}


def path(scope: str, folder: str) -> str:
    """The file of the scope "user", "project" or "local"."""
    if scope == "user":
        return os.path.join(client.config_dir(), "settings.json")
    name = "settings.local.json" if scope == "local" else "settings.json"
    return os.path.join(folder, ".claude", name)


def install_flag(file: str) -> str:
    """What must follow `holdover install` for it to reach that file."""
    if file.endswith(".local.json"):
        return " --local"
    if file == path("user", ""):
        return " --user"
    return ""


def in_force(start: str, main: str) -> list[str]:
    """The files that a session started in `start` obeys, the strongest first."""
    managed_folder = _MANAGED_FOLDERS.get(sys.platform, "/etc/claude-code")
    own = [path("local", main), path("local", start), path("project", start), path("user", "")]
    return [os.path.join(managed_folder, "managed-settings.json"), *dict.fromkeys(own)]


def parse(text: str | bytes, file: str) -> dict[str, Any]:
    if not text.strip():
        return {}
    hint = "mend it; Holdover has not changed it"
    try:
        settings = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise HoldoverError(f"{file} is not valid JSON: {error}.", hint) from error
    if not isinstance(settings, dict):
        raise HoldoverError(f"{file} must hold a JSON object.", hint)
    return settings


def load(file: str) -> dict[str, Any]:
    """Empty if there is no such file. A pipe is none, and would wait for ever."""
    try:
        return parse(Path(file).read_bytes(), file) if os.path.isfile(file) else {}
    except OSError as error:
        cause = f"Cannot read {file}: {error.strerror}."
        raise HoldoverError(cause, "check its owner and permissions") from error


def merged(start: str, main: str) -> dict[str, Any]:
    """Each top-level key, from the strongest file that has it."""
    found: dict[str, Any] = {}
    for settings in reversed(readable(start, main).values()):
        found |= settings
    return found


def collected(start: str, main: str, table: str, key: str) -> list[object]:
    """A nested key's values in all files, the strongest first. The host joins such lists."""
    found: list[object] = []
    for settings in readable(start, main).values():
        if isinstance(settings.get(table), dict) and key in settings[table]:
            value = settings[table][key]
            found += value if isinstance(value, list) else [value]
    return found


def readable(start: str, main: str) -> dict[str, dict[str, Any]]:
    """The settings in force, by file. Like the host, this skips a broken file."""
    found = {}
    for file in in_force(start, main):
        try:
            found[file] = load(file)
        except HoldoverError:
            continue
    return found
