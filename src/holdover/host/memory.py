"""The host's memory folder, found as the host finds it, and how much of its index the host loads."""

import os

from holdover.host import client

INDEX = "MEMORY.md"
LOADED_LINES = 200
LOADED_BYTES = 24_000  # the host's limit is about 25,000
_MAX_SLUG = 200


def folder(main: str, configured: object = None) -> str:
    """`main` is the main work tree, or outside git the start folder; `configured` is autoMemoryDirectory."""
    if os.path.isabs(override := os.environ.get("CLAUDE_COWORK_MEMORY_PATH_OVERRIDE", "")):
        return os.path.normpath(override)
    if isinstance(configured, str) and "\0" not in configured:
        moved = (
            os.path.expanduser(configured) if configured.startswith(("~/", "~\\")) else configured
        )
        if os.path.isabs(moved):
            return os.path.normpath(moved)
    may_be_named = os.environ.get("CLAUDE_CONFIG_DIR") and not os.environ.get(
        "CLAUDE_CODE_REMOTE_MEMORY_DIR"
    )
    name = may_be_named and os.environ.get("CLAUDE_CODE_PROJECT_DIR_NAME")
    return os.path.join(projects_folder(), name or slug(main), "memory")


def projects_folder() -> str:
    return os.path.join(
        os.path.abspath(os.environ.get("CLAUDE_CODE_REMOTE_MEMORY_DIR") or client.config_dir()),
        "projects",
    )


def slug(path: str) -> str:
    data = path.encode("utf-16-be", "surrogatepass")
    units = [int.from_bytes(data[at : at + 2]) for at in range(0, len(data), 2)]
    name = "".join(chr(unit) if unit < 128 and chr(unit).isalnum() else "-" for unit in units)
    if len(name) <= _MAX_SLUG:
        return name
    value = 0
    for unit in units:
        value = (31 * value + unit) % 2**32
    return f"{name[:_MAX_SLUG]}-{_base36(min(value, 2**32 - value))}"


def loaded_lines(lines: list[str]) -> int:
    """How many of the index's first lines surely reach the model."""
    total = 0
    for number, line in enumerate(lines[:LOADED_LINES]):
        total += len(line.encode()) + 2
        if total > LOADED_BYTES:
            return number
    return min(len(lines), LOADED_LINES)


def _base36(number: int) -> str:
    rest, digit = divmod(number, 36)
    return (_base36(rest) if rest else "") + "0123456789abcdefghijklmnopqrstuvwxyz"[digit]
