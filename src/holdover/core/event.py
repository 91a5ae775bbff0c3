"""One firing of a hook: its payload, its session and its project."""

from __future__ import annotations

import os

from holdover.core import project
from holdover.core.session import Session
from holdover.host import client, tools
from holdover.host.payload import Payload
from holdover.text import paths


class Event:
    def __init__(self, payload: Payload, *, starts_turn: bool = False) -> None:
        """Within a turn the session's snapshot rules, so that an edit of the config cannot open the gate."""
        self.payload = payload
        self.session = Session(payload.session_id)
        known = project.restore(self.session)
        self.is_fresh = starts_turn or known is None
        if known and not starts_turn:
            self.project = known
        else:
            from holdover.core.discovery import find  # a tool call has the snapshot

            start = client.start_folder() or (known.start if known else payload.cwd or os.getcwd())
            self.project = find(start, self.session.chosen_mode)
        self.config = self.project.config
        self.cwd = payload.cwd or self.project.start
        self.edited_file = (
            self.resolve(payload.file_path) if payload.tool_name in tools.EDITS else ""
        )

    def resolve(self, path: str) -> str:
        """With `..` and links resolved; "" if where it leads depends on which of the two comes first."""
        if not paths.is_possible(path):
            return ""
        path = os.path.join(self.cwd, os.path.expanduser(path))
        real = os.path.realpath(path)
        return real if ".." not in path or real == os.path.realpath(os.path.normpath(path)) else ""
