"""Our hooks and status line in one settings file, whose other keys and layout stay as they are."""

import os
import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from holdover.core import files, store
from holdover.core.document import Document, update
from holdover.host import agent_path, payload, registration, settings
from holdover.host.registration import Json
from holdover.installation import jsonedit

_OUR_STATUS_LINE = re.compile(r"(?:^|-EP -m )holdover status --line$")


@dataclass
class Original:
    """A file before our first install."""

    text: str | None = None  # None if there was no file


ORIGINALS = store.Table("settings before", Original)


def has_hooks(file: str) -> bool:
    return any(registration.registered(settings.load(file)))


def has_status_line(content: Json) -> bool:
    command = payload.text(payload.table(content, "statusLine"), "command")
    return bool(_OUR_STATUS_LINE.search(command))


def status_line(*, portable: bool) -> str:
    program = registration.PORTABLE_PROGRAM if portable else agent_path.own_command()
    return f"{program} status --line"


def would_change(file: str, hooks: Json, status_command: str) -> bool:
    content = settings.load(file)
    return _with_ours(content, hooks, status_command, file) != content


def register(file: str, hooks: Json, status_command: str) -> None:
    """With no `status_command`, the status line stays as it is."""

    def change(document: Document) -> str:
        text = document.text()
        content = _with_ours(settings.parse(text, file), hooks, status_command, file)
        document.rewrite(jsonedit.rewrite(text, content))
        return text

    existed = Path(file).exists()
    before = update(file, change)
    if not any(registration.registered(settings.parse(before, file))):
        ORIGINALS.put(store.MACHINE, Original(before if existed else None), _key(file))


def unregister(file: str) -> None:
    """A file that we made goes too, unless something else has come into it."""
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
        document.rewrite(jsonedit.rewrite(text, left))
    return left


def _are_alike(first: Json, second: Json) -> bool:
    """Empty lists of hooks do not count, since taking ours out removes them."""

    def tidied(content: Json) -> Json:
        hooks = payload.table(content, "hooks")
        return content | {"hooks": {event: hooks[event] for event in hooks if hooks[event] != []}}

    return tidied(first) == tidied(second)


def _key(file: str) -> str:
    return files.checksum(os.path.realpath(file))
