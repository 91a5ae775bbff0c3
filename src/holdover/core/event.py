"""One firing of a hook: its payload, its session and its project."""

from __future__ import annotations

import os

from holdover.core import files, project
from holdover.core.session import Session
from holdover.host import client, tools
from holdover.host.payload import Payload


class Event:
    def __init__(self, payload: Payload, *, starts_turn: bool = False) -> None:
        """Within a turn the session's snapshot is used, so no edit of the config opens the gate."""
        self.payload = payload
        self.session = Session(payload.session_id)
        restored = project.restore(self.session)
        self.is_fresh = starts_turn or restored is None  # the project is not from the snapshot
        if restored and not starts_turn:
            self.project = restored
        else:
            self.project = self._find_project(restored)
        self.config = self.project.config
        self.cwd = payload.cwd if files.is_possible(payload.cwd) else self.project.start
        self.edited_file = ""
        if payload.tool_name in tools.EDITS:
            self.edited_file = self.resolve(payload.file_path)

    def resolve(self, path: str) -> str:
        """The path with `..` and links resolved.

        It is "" for an impossible path, and for one whose end depends on which is resolved first.
        """
        if not files.is_possible(path):
            return ""
        path = os.path.join(self.cwd, os.path.expanduser(path))
        real = os.path.realpath(path)
        if ".." in path and real != os.path.realpath(os.path.normpath(path)):
            return ""
        return real

    def _find_project(self, restored: project.Project | None) -> project.Project:
        from holdover.core.discovery import find  # a tool call has the snapshot, and is spared this

        start = client.start_folder()
        if not start and restored:
            start = restored.start
        return find(start or self.payload.cwd or os.getcwd(), self.session.chosen_mode)
