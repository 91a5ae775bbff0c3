"""What a reply in the inbox means, and the note that the inbox is open."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from holdover.core.markdown import squeeze
from holdover.errors import HoldoverError
from holdover.questions.entry import Entry
from holdover.questions.state import RegistryState
from holdover.questions.wording import translate

_COMMANDS = ("/skip", "/back", "/plan", "/withdraw", "/quit")
_SYNONYMS = {"/drop": "/withdraw", "/exit": "/quit", "q": "/quit", ":q": "/quit", "": "/skip"}


@contextmanager
def opened(registries: set[str]) -> Iterator[None]:
    """While the inbox is open, an idle session waits a little longer for further answers."""
    _note(registries, is_open=True)
    try:
        yield
    finally:
        _note(registries, is_open=False)


def _note(registries: set[str], *, is_open: bool) -> None:
    for registry in registries:
        with suppress(HoldoverError):
            RegistryState(registry).note_inbox(is_open=is_open)


def read_reply(reply: str, entry: Entry, language: str) -> tuple[str, str]:
    """The command and what follows it, or else "" and the answer.

    A command may be cut short, as in /q. A mistyped one is refused, while a path is an answer.
    """
    reply = reply.strip()
    if squeeze(reply) in map(squeeze, entry.options):
        return "", reply
    if reply.lower() in _SYNONYMS:
        return _SYNONYMS[reply.lower()], ""
    found = re.fullmatch(r"(?s)(/(?:[A-Za-z]*|\?))(?:\s+(.*))?", reply)
    if not found or (len(found[1]) > 2 and os.path.exists(found[1])):
        return "", reply
    names = {name: name for name in _COMMANDS} | _SYNONYMS
    meant = {command for name, command in names.items() if name.startswith(found[1].lower())}
    if len(meant) != 1:
        cause = translate("no_command", language, typed=found[1], commands=", ".join(_COMMANDS))
        raise HoldoverError(cause, translate("if_an_answer", language))
    return meant.pop(), found[2] or ""
