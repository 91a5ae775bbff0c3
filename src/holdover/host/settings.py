"""Claude Code's settings files: where they are, and what they say."""

from __future__ import annotations

import json
import os
import sys

from holdover.host import client
from holdover.text import files
from holdover.text.errors import HoldoverError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_MANAGED = {
    "darwin": "/Library/Application Support/ClaudeCode",
    "win32": r"C:\Program Files\ClaudeCode",
}


def path(scope: str, folder: str) -> str:
    if scope == "user":
        return os.path.join(client.config_dir(), "settings.json")
    return os.path.join(
        folder, ".claude", "settings.local.json" if scope == "local" else "settings.json"
    )


def install_flag(file: str) -> str:
    """What `holdover install` needs to reach that file."""
    return (
        " --local"
        if file.endswith(".local.json")
        else " --user"
        if file == path("user", "")
        else ""
    )


def in_force(start: str, main: str) -> list[str]:
    """The files that a session started in `start` obeys, the strongest first."""
    managed = os.path.join(_MANAGED.get(sys.platform, "/etc/claude-code"), "managed-settings.json")
    scopes = (("local", main), ("local", start), ("project", start), ("user", ""))
    return [managed, *dict.fromkeys(path(scope, folder) for scope, folder in scopes)]


def parse(text: str, file: str) -> dict[str, Any]:
    try:
        settings = json.loads(text) if text.strip() else {}
    except (ValueError, RecursionError) as error:
        raise HoldoverError(
            f"{file} is not valid JSON: {error}.", "mend it; Holdover has not changed it"
        ) from error
    if not isinstance(settings, dict):
        raise HoldoverError(
            f"{file} must hold a JSON object.", "mend it; Holdover has not changed it"
        )
    return settings


def load(file: str) -> dict[str, Any]:
    return parse(files.read_text(file), file)


def merged(start: str, main: str) -> dict[str, Any]:
    """Each top-level key, from the strongest file that has it."""
    return {
        key: value
        for settings in reversed(readable(start, main).values())
        for key, value in settings.items()
    }


def collected(start: str, main: str, table: str, key: str) -> list[object]:
    """A nested key's values in all files, the strongest first. The host joins such lists."""
    found: list[object] = []
    for settings in readable(start, main).values():
        if isinstance(settings.get(table), dict) and key in settings[table]:
            value = settings[table][key]
            found += value if isinstance(value, list) else [value]
    return found


def readable(start: str, main: str) -> dict[str, dict[str, Any]]:
    """By file. Like the host, this skips a broken one."""
    found = {}
    for file in in_force(start, main):
        try:
            found[file] = load(file)
        except HoldoverError:
            continue
    return found
