"""What `install` puts into a settings file and beside it. All else stays as it is written."""

import json
import os
import re
from contextlib import suppress
from pathlib import Path

from holdover.core import files, git, store
from holdover.core.config import ORIGINALS, Original
from holdover.core.document import Document, update
from holdover.core.project import Project
from holdover.host import payload, registration, settings
from holdover.host.registration import Json

_OUR_STATUS_LINE = re.compile(r"(?:^|-EP -m )holdover status --line$")
_SKILLS = Path(__file__).parent.parent / "skills"
_SKILL_MARK = (
    "<!-- Written by `holdover install`, which replaces this file; "
    "`holdover uninstall` removes it. -->"
)
_BETWEEN_VALUES = re.compile(r"[\s,:]*")


def of_scope(scope: str, project: Project) -> str:
    """The main work tree's local file is the one that subfolders and worktrees all read."""
    is_work_tree = project.root == git.top(project.root)
    if scope == "local" and is_work_tree and Path(project.main, ".git").is_dir():
        return settings.path(scope, project.main)
    return settings.path(scope, project.root)


def install_for_subfolders(project: Project) -> str:
    """Claude Code reads the project's own file only when it is started in that very folder."""
    return "holdover install --local" if git.top(project.root) else "holdover install --user"


def has_hooks(file: str) -> bool:
    return registration.has_ours(settings.load(file))


def has_status_line(content: Json) -> bool:
    command = payload.text(payload.table(content, "statusLine"), "command")
    return bool(_OUR_STATUS_LINE.search(command))


def would_change(file: str, hooks: Json, status_command: str) -> bool:
    content = settings.load(file)
    return _with_ours(content, hooks, status_command, file) != content


def register(file: str, hooks: Json, status_command: str) -> None:
    """With no `status_command`, the status line stays as it is."""

    def change(document: Document) -> str:
        text = document.text()
        content = _with_ours(settings.parse(text, file), hooks, status_command, file)
        document.rewrite(_in_layout_of(text, content))
        return text

    existed = Path(file).exists()
    before = update(file, change)
    if not registration.has_ours(settings.parse(before, file)):
        ORIGINALS.put(store.MACHINE, Original(before if existed else None), _key(file))


def unregister(file: str) -> None:
    """A file that we made goes too, unless something else has come into it.

    The skills stay while the other settings file of that folder has our hooks.
    """
    neighbours = {Path(file).with_name(name) for name in ("settings.json", "settings.local.json")}
    if not any(has_hooks(str(other)) for other in neighbours - {Path(file)}):
        _remove_skills(file)
    original = ORIGINALS.find(store.MACHINE, _key(file))
    left = update(file, lambda document: _take_out(document, original and original.text))
    if not left and original == Original(None) and not Path(file).is_symlink():
        files.remove(file)
        with suppress(OSError):
            Path(file).parent.rmdir()
    ORIGINALS.drop(store.MACHINE, _key(file))


def _with_ours(content: Json, hooks: Json, status_command: str, file: str) -> Json:
    content = registration.with_ours(content, hooks, file)
    if not status_command:
        return content
    line = payload.table(content, "statusLine") | {"type": "command", "command": status_command}
    return content | {"statusLine": line}


def _take_out(document: Document, original: object) -> Json:
    """Returns what is left. If that is what the file began with, its old text comes back."""
    text = document.text()
    left = registration.without_ours(settings.parse(text, document.path))
    if has_status_line(left) and "statusLine" not in str(original):
        del left["statusLine"]
    if isinstance(original, str) and _are_alike(settings.parse(original, document.path), left):
        document.rewrite(original)
    else:
        document.rewrite(_in_layout_of(text, left))
    return left


def _are_alike(first: Json, second: Json) -> bool:
    """Empty lists of hooks do not count, since taking ours out removes them."""

    def tidied(content: Json) -> Json:
        hooks = payload.table(content, "hooks")
        return content | {"hooks": {event: hooks[event] for event in hooks if hooks[event] != []}}

    return tidied(first) == tidied(second)


def _key(file: str) -> str:
    return files.checksum(os.path.realpath(file))


# Skills. The plugin uses them where they are.


def skills_beside(file: str) -> dict[str, str]:
    """Each skill's file and its text."""
    folder = Path(file).with_name("skills")
    return {
        str(folder / skill.relative_to(_SKILLS)): f"{skill.read_text('utf-8')}\n{_SKILL_MARK}\n"
        for skill in sorted(_SKILLS.glob("*/SKILL.md"))
    }


def is_foreign_skill(path: str) -> bool:
    return os.path.lexists(path) and _SKILL_MARK.encode() not in (files.read_bytes(path) or b"")


def _remove_skills(file: str) -> None:
    for path in skills_beside(file):
        if not is_foreign_skill(path) and files.remove(path):
            with suppress(OSError):  # a folder with anything else in it stays
                Path(path).parent.rmdir()
                Path(path).parent.parent.rmdir()


# JSON that keeps its layout


def _in_layout_of(old: str, value: object) -> str:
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
    while (gap := _BETWEEN_VALUES.match(container, end)) and gap.end() < len(container) - 1:
        _, end = json.JSONDecoder().raw_decode(container, gap.end())
        texts.append(container[gap.end() : end])
    return texts


def _dump(value: object) -> str:
    """A lone surrogate cannot be saved as UTF-8, so it becomes an escape."""
    return json.dumps(value, ensure_ascii=False).encode("utf-8", "backslashreplace").decode()
