"""`status --line`. Claude Code runs it all the time, so it loads no CLI, and parses only what has changed."""

from __future__ import annotations

import os
import sys
import threading

from holdover.cli.place import Place
from holdover.core.store import Store
from holdover.host import payload
from holdover.text import paths
from holdover.text.display import one_line, plain
from holdover.text.errors import HoldoverError
from holdover.text.phrases import phrase


def main() -> int:
    sent = _sent()
    try:
        text = line(Place(sent.session_id, sent.cwd))
    except (HoldoverError, OSError, ValueError) as error:
        text = f"holdover: {one_line(str(error), 100)}"
    sys.stdout.buffer.write(f"{plain(text)}\n".encode())
    return 0


def line(place: Place) -> str:
    project = place.project
    is_held = any(place.gate(session).flag == "up" for session in place.sessions() or [place.session])
    state = "up" if is_held else "off" if project.config.gate.mode == "off" else "down"
    gate = phrase(f"flag_{state}", project.config.language)
    ledger = place.ledgers.binding
    stamps = [paths.stamp(project.registry), paths.stamp(ledger), project.lane, project.config.language]
    cache: Store = place.session if place.session.folder else project.store
    return gate + cache.cached("status-line", stamps, lambda: _work(place, ledger if stamps[1] else ""))


def _work(place: Place, ledger_path: str) -> str:
    if not ledger_path and not os.path.exists(place.project.registry):
        return ""
    from holdover.ledger import shelf
    from holdover.questions.block import Block
    from holdover.questions.store import RegistryFile

    waiting = Block(RegistryFile(place.project, in_hook=True).load(), place.project).entries
    counted = phrase(
        "one_question" if len(waiting) == 1 else "many_questions", place.project.config.language, len(waiting)
    )
    text = f" · {counted}" if waiting else ""
    if ledger_path and not (ledger := shelf.load(ledger_path)).ending:
        text += f" · {one_line(shelf.name_of(place.project, ledger_path), 30)}: {one_line(ledger.next, 60) or '…'}"
    return text


def _sent() -> payload.Payload:
    """What Claude Code writes on stdin. A script may leave stdin open and silent, so do not wait for long."""
    chunks: list[bytes] = []

    def read() -> None:
        try:
            while len(chunks) < 100 and (chunk := os.read(0, 65536)):
                chunks.append(chunk)
        except OSError:
            pass

    if not os.isatty(0):
        reader = threading.Thread(target=read, daemon=True)
        reader.start()
        reader.join(0.3)
    return payload.parse(b"".join(chunks))
