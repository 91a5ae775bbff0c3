"""The memory folder, found as the host finds it, and how much of its index the host loads."""

import os
import sys
from unicodedata import normalize

from holdover.host import client

INDEX = "MEMORY.md"
LOADED_LINES = 200
LOADED_BYTES = 24_000  # the host's limit is about 25,000
_MAX_SLUG = 200


def folder(main: str, configured: object = None) -> str:
    """`main` is the main work tree, or outside git the start folder.

    `configured` is the value of the setting autoMemoryDirectory.
    """
    override = os.environ.get("CLAUDE_COWORK_MEMORY_PATH_OVERRIDE", "")
    for chosen in (override, _configured_folder(configured)):
        if os.path.isabs(chosen):
            return os.path.normpath(chosen)
    return os.path.join(projects_folder(), _chosen_name() or slug(main), "memory")


def _configured_folder(configured: object) -> str:
    if not isinstance(configured, str) or "\0" in configured:
        return ""
    if configured.startswith(("~/", "~\\")):
        return os.path.expanduser(configured)
    return configured


def _chosen_name() -> str:
    """What replaces the slug, or "". The host heeds it only with a config folder of one's own."""
    if not os.environ.get("CLAUDE_CONFIG_DIR") or os.environ.get("CLAUDE_CODE_REMOTE_MEMORY_DIR"):
        return ""
    return os.environ.get("CLAUDE_CODE_PROJECT_DIR_NAME", "")


def projects_folder() -> str:
    parent = os.environ.get("CLAUDE_CODE_REMOTE_MEMORY_DIR") or client.config_dir()
    return os.path.join(os.path.abspath(parent), "projects")


def slug(path: str) -> str:
    """The host's name for a project's folder. It is made in JavaScript, hence by UTF-16 units."""
    if sys.platform == "darwin":
        path = normalize("NFC", path)
    data = path.encode("utf-16-be", "surrogatepass")
    units = [int.from_bytes(data[at : at + 2]) for at in range(0, len(data), 2)]
    name = "".join(chr(unit) if unit < 128 and chr(unit).isalnum() else "-" for unit in units)
    if len(name) <= _MAX_SLUG:
        return name
    return f"{name[:_MAX_SLUG]}-{_base36(_hash(units))}"


def loaded_lines(lines: list[str]) -> int:
    """How many of the index's first lines surely reach the model."""
    total = 0
    for number, line in enumerate(lines[:LOADED_LINES]):
        total += len(line.encode()) + 2
        if total > LOADED_BYTES:
            return number
    return min(len(lines), LOADED_LINES)


def _hash(units: list[int]) -> int:
    """The absolute value of the host's signed 32-bit hash."""
    value = 0
    for unit in units:
        value = (31 * value + unit) % 2**32
    return min(value, 2**32 - value)


def _base36(number: int) -> str:
    rest, last = divmod(number, 36)
    digit = "0123456789abcdefghijklmnopqrstuvwxyz"[last]
    return _base36(rest) + digit if rest else digit
