"""`status --line`, without the CLI and its libraries: Claude Code runs it all the time."""

import os
import sys
import threading
from contextlib import suppress
from importlib import import_module

from holdover.core import store
from holdover.core.display import one_line, plain
from holdover.core.session import load as load_session
from holdover.errors import HoldoverError
from holdover.host import client, payload
from holdover.overview import line_view
from holdover.overview.scope import Scope, find_project


def main() -> int:
    sent = _sent()
    try:
        if store.needs_migration():
            import_module("holdover.migration").run()
        session = load_session(sent.session_id or client.session_id())
        text = line_view.line(Scope(session, find_project(session, sent.cwd)))
    except (HoldoverError, OSError, ValueError) as error:
        text = f"holdover: {one_line(str(error), 100)}"
    sys.stdout.buffer.write(f"{plain(text)}\n".encode())
    return 0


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
