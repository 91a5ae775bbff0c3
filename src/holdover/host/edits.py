"""What a file will say once an Edit or a Write has gone through."""

from holdover.errors import HoldoverError
from holdover.host.payload import Payload, objects, text

_STRAIGHT_QUOTES = str.maketrans("‘’“”", "''\"\"")


def preview(payload: Payload, before: str, limit: int) -> str | None:
    """The file's new text. None if the call cannot apply, and so will fail by itself."""
    if payload.tool_name == "Write":
        content = text(payload.tool_input, "content")
        _check_length(len(content), limit)
        return content.removeprefix("\ufeff")
    content = before
    for edit in objects(payload.tool_input, "edits") or [payload.tool_input]:
        old = _as_found(text(edit, "old_string").replace("\r\n", "\n"), content)
        if old is None:
            return None
        new = text(edit, "new_string").replace("\r\n", "\n")
        times = content.count(old) if old and edit.get("replace_all") else 1
        _check_length(len(new) * times, limit)  # before a huge text is built
        content = content.replace(old, new, times)
        _check_length(len(content), limit)
    return content


def _as_found(old: str, content: str) -> str | None:
    """The text that an edit replaces, as the file spells it, or None.

    The host matches straight quotes to curly ones. An empty text matches only a blank file.
    """
    if not old and content.strip():
        return None
    if old in content:
        return old
    start = content.translate(_STRAIGHT_QUOTES).find(old.translate(_STRAIGHT_QUOTES))
    if start < 0:
        return None
    return content[start : start + len(old)]


def _check_length(length: int, limit: int) -> None:
    if length > limit:
        cause = f"The file would pass the limit of {limit:,} bytes."
        raise HoldoverError(cause, "put long text elsewhere")
