"""`status --line`, without the CLI and its libraries: Claude Code runs it all the time."""

import os
import sys
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from importlib import import_module

from holdover.core import files, session, store
from holdover.core.display import one_line, plain
from holdover.core.messages import Wording
from holdover.core.project import PLACES, Project
from holdover.core.session import Session
from holdover.errors import HoldoverError
from holdover.gate.state import Gate
from holdover.host import client, payload


@dataclass
class _Parts:
    source: list[str] = field(default_factory=list)
    texts: list[str] = field(default_factory=list)


_CACHE = store.Table("status line", _Parts)


def main() -> int:
    sent = _sent()
    try:
        if store.needs_migration():
            import_module("holdover.migration").run()
        current = session.load(sent.session_id or client.session_id())
        text = line(current, session.project_of(current, sent.cwd))
    except (HoldoverError, OSError, ValueError) as error:
        text = f"holdover: {one_line(str(error), 100)}"
    sys.stdout.buffer.write(f"{plain(text)}\n".encode())
    return 0


def line(current: Session, project: Project) -> str:
    """It parses the registry and the ledger only when one has changed."""
    say = Wording("views", project.config.language)
    gates = [Gate.of(each, project) for each in session.in_sight(current, project) or [current]]
    gate = say("flag_off" if project.config.gate.mode == "off" else "flag_down")
    if any(each.flag == "up" for each in gates):
        gate = say("flag_up")
    elif any(each.flag == "cleared" for each in gates):
        gate = say("line_unapproved")
    ledger = current.ledger if current.id else PLACES.get(project.root).ledger
    stamps = [files.stamp(project.registry), files.stamp(ledger)]
    if not any(stamps):
        return gate
    key = f"{project.lane}\n{ledger}"
    cached = _CACHE.get(project.root, key)
    if cached.source != [*stamps, say.language]:
        cached = _Parts([*stamps, say.language], _parts(project, ledger if stamps[1] else "", say))
        _CACHE.put(project.root, cached, key)
    return " · ".join([gate, *cached.texts])


def _parts(project: Project, path: str, say: Wording) -> list[str]:
    from holdover.ledger import locating
    from holdover.questions.block import QuestionBlock
    from holdover.questions.registry import RegistryFile

    try:
        block = QuestionBlock(RegistryFile(project).load(), project)
        parts = [say("line_problem")] if block.faults else []
        if block.entries:
            parts = [say.count("line_questions", len(block.entries))]
    except HoldoverError:
        parts = [say("line_problem")]
    if path and not (ledger := locating.load(path)).ending:
        name = one_line(locating.name_of(project, path), 30)
        parts.append(f"{name}: {one_line(ledger.next, 60) or '…'}")
    return parts


def _sent() -> payload.Payload:
    """What Claude Code writes on stdin. A script may leave it open and silent, so wait briefly."""
    chunks: list[bytes] = []

    def read() -> None:
        with suppress(OSError):
            while len(chunks) < 100 and (chunk := os.read(0, 65536)):
                chunks.append(chunk)

    if not os.isatty(0):
        reader = threading.Thread(target=read, daemon=True)
        reader.start()
        reader.join(0.3)
    return payload.parse(b"".join(chunks))
