"""Rewrites a JSON text so that all which did not change keeps its own layout."""

import json
import re

_DECODER = json.JSONDecoder()
_BETWEEN = re.compile(r"[\s,:]*")


def rewrite(old: str, value: object) -> str:
    """`value` as JSON. Its parts that `old` also has are copied from there, as they are written."""
    first_indent = re.search(r'\n([ \t]+)"', old)
    indent = first_indent[1] if first_indent else "  "
    return _render(value, old.strip(), indent, margin="") + "\n"


def _render(value: object, old: str, indent: str, margin: str) -> str:
    """`old` is the text that stood in this place, or "". `margin` is that of its first line."""
    if old and json.loads(old) == value:
        return old
    inner = margin + indent
    if isinstance(value, dict) and value:
        old_members = _members(old)
        lines = [
            f"{inner}{_dump(key)}: {_render(item, old_members.get(key, ''), indent, inner)}"
            for key, item in value.items()
        ]
        return "{\n" + ",\n".join(lines) + f"\n{margin}}}"
    if isinstance(value, list) and any(isinstance(item, dict | list) for item in value):
        old_items = _children(old) if old.startswith("[") else []
        lines = [inner + _render(item, _text_of(item, old_items), indent, inner) for item in value]
        return "[\n" + ",\n".join(lines) + f"\n{margin}]"
    return _dump(value)


def _members(text: str) -> dict[str, str]:
    """The text of each value of an object, by its key. Anything but an object has none."""
    if not text.startswith("{"):
        return {}
    children = _children(text)
    keys = map(json.loads, children[::2])
    return dict(zip(keys, children[1::2], strict=True))


def _text_of(value: object, texts: list[str]) -> str:
    return next((text for text in texts if json.loads(text) == value), "")


def _children(container: str) -> list[str]:
    """The text of each item of an array, or of each key and value of an object."""
    texts = []
    end = 1
    while (gap := _BETWEEN.match(container, end)) and gap.end() < len(container) - 1:
        _, end = _DECODER.raw_decode(container, gap.end())
        texts.append(container[gap.end() : end])
    return texts


def _dump(value: object) -> str:
    """A lone surrogate cannot be saved as UTF-8, so it becomes an escape."""
    return json.dumps(value, ensure_ascii=False).encode("utf-8", "backslashreplace").decode()
