"""One firing of a hook: its payload, its session and its project."""

import os
from dataclasses import dataclass
from functools import cached_property

from holdover.core import files
from holdover.core.project import Project
from holdover.core.session import Session
from holdover.host import tools
from holdover.host.payload import Payload


@dataclass(eq=False)
class Event:
    payload: Payload
    session: Session
    project: Project

    @property
    def cwd(self) -> str:
        return self.payload.cwd if files.is_possible(self.payload.cwd) else self.project.start

    @cached_property
    def edited_file(self) -> str:
        return self.resolve(self.payload.file_path) if self.payload.tool_name in tools.EDITS else ""

    def resolve(self, path: str) -> str:
        """The path with `..` and links resolved.

        It is "" for an impossible path, and for one whose end depends on which is resolved first.
        """
        if not files.is_possible(path):
            return ""
        path = os.path.join(self.cwd, os.path.expanduser(path))
        real = files.resolve(path)
        if ".." in path and real != files.resolve(os.path.normpath(path)):
            return ""
        return real

    def is_ledger(self, real: str) -> bool:
        return bool(real) and (self.project.is_thread_ledger(real) or real == self.session.ledger)
