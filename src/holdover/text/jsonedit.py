"""Rewrites a JSON text so that all which did not change keeps its own layout."""

import json
import re
from typing import Any

_DECODER = json.JSONDecoder()
_BETWEEN = re.compile(r"[\s,:]*")


def rewrite(old: str, value: object) -> str:
    indent = found[1] if (found := re.search(r'\n([ \t]+)"', old)) else "  "
    return _render(value, old.strip(), indent, "") + "\n"


def _render(value: object, old: str, indent: str, margin: str) -> str:
    if old and json.loads(old) == value:
        return old
    inner = margin + indent
    if isinstance(value, dict) and value:
        texts = _children(old) if old.startswith("{") else []
        members = {json.loads(key): text for key, text in zip(texts[::2], texts[1::2], strict=True)}
        items = [
            f"{_dump(key)}: {_render(item, members.get(key, ''), indent, inner)}"
            for key, item in value.items()
        ]
    elif isinstance(value, list) and any(isinstance(item, dict | list) for item in value):
        texts = _children(old) if old.startswith("[") else []
        items = [
            _render(item, next((t for t in texts if json.loads(t) == item), ""), indent, inner)
            for item in value
        ]
    else:
        return _dump(value)
    opening, closing = "{}" if isinstance(value, dict) else "[]"
    return f"{opening}\n{inner}" + f",\n{inner}".join(items) + f"\n{margin}{closing}"


def _children(container: str) -> list[str]:
    """The text of each item of an array, or of each key and value of an object."""
    texts, end = [], 1
    while (gap := _BETWEEN.match(container, end)) and gap.end() < len(container) - 1:
        _, end = _DECODER.raw_decode(container, gap.end())
        texts.append(container[gap.end() : end])
    return texts


def _dump(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False).encode("utf-8", "backslashreplace").decode()
