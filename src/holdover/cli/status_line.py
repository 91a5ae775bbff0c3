"""`status --line`. Claude Code runs it all the time, so it parses only what has changed."""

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
    language = project.config.language
    ledger = place.ledgers.binding if os.path.exists(place.ledgers.binding) else ""
    stamps = [paths.stamp(project.registry), paths.stamp(ledger), project.lane, language]
    cache: Store = place.session if place.session.folder else project.store
    rest = cache.cached("status-line", stamps, lambda: _questions_and_next(place, ledger))
    return phrase(f"flag_{_gate_state(place)}", language) + rest


def _gate_state(place: Place) -> str:
    if any(place.gate(session).flag == "up" for session in place.sessions() or [place.session]):
        return "up"
    return "off" if place.project.config.gate.mode == "off" else "down"


def _questions_and_next(place: Place, ledger_path: str) -> str:
    if not ledger_path and not os.path.exists(place.project.registry):
        return ""
    # These are slow to load, and needed only when a file has changed.
    from holdover.ledger import shelf
    from holdover.questions.block import Block
    from holdover.questions.store import RegistryFile

    waiting = Block(RegistryFile(place.project, in_hook=True).load(), place.project).entries
    parts = []
    if waiting:
        key = "one_question" if len(waiting) == 1 else "many_questions"
        parts.append(phrase(key, place.project.config.language, len(waiting)))
    if ledger_path and not (ledger := shelf.load(ledger_path)).ending:
        name = one_line(shelf.name_of(place.project, ledger_path), 30)
        parts.append(f"{name}: {one_line(ledger.next, 60) or '…'}")
    return "".join(f" · {part}" for part in parts)


def _sent() -> payload.Payload:
    """What Claude Code writes on stdin. A script may leave it open and silent, so wait briefly."""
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
