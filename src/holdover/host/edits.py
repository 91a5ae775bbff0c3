"""What a file will say once an Edit or a Write has gone through."""

from holdover.host.payload import Payload, objects, text
from holdover.text import files
from holdover.text.errors import HoldoverError

_STRAIGHT = str.maketrans("‘’“”", "''\"\"")  # the host matches straight quotes to curly ones


def preview(payload: Payload, before: str) -> str | None:
    """None if the call cannot apply, and so will fail by itself."""
    if payload.tool_name == "Write":
        return _bounded(text(payload.tool_input, "content")).removeprefix("\ufeff")
    after = before
    for edit in objects(payload.tool_input, "edits") or [payload.tool_input]:
        old, new = (text(edit, key).replace("\r\n", "\n") for key in ("old_string", "new_string"))
        start = (
            after.find(old)
            if old in after
            else after.translate(_STRAIGHT).find(old.translate(_STRAIGHT))
        )
        if start < 0 or (not old and after.strip()):
            return None
        old = after[start : start + len(old)]
        times = after.count(old) if edit.get("replace_all") and old else 1
        if len(new) * times > files.MAX_FILE:
            raise _too_long()
        after = _bounded(after.replace(old, new, times))
    return after


def _bounded(content: str) -> str:
    if len(content) > files.MAX_FILE:
        raise _too_long()
    return content


def _too_long() -> HoldoverError:
    return HoldoverError(
        f"The file would pass the limit of {files.MAX_FILE:,} bytes.", "put long text elsewhere"
    )
