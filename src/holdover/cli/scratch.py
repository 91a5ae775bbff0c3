"""A throw-away home and project in which real hook processes run, for `demo` and `doctor`."""

import json
import os
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

_KEPT = ("PATH", "SYSTEMROOT", "LANG", "LC_ALL", "PYTHONUSERBASE")
SESSION = "scratch"


class Scratch:
    def __init__(self, folder: str) -> None:
        self.folder, self.project = folder, os.path.join(folder, "project")
        os.makedirs(os.path.join(self.project, ".git"))
        self.env = {name: value for name, value in os.environ.items() if name in _KEPT}
        self.env |= {
            "TMPDIR": folder,
            "CLAUDE_CONFIG_DIR": os.path.join(folder, "config"),
            "CLAUDE_PROJECT_DIR": self.project,
        }
        # HOME stays, since a user-site install lives there. CLAUDE_CONFIG_DIR keeps the hooks out of it.
        self.env |= {
            name: os.environ[name]
            for name in ("HOME", "USERPROFILE", "APPDATA")
            if name in os.environ
        }

    def run(
        self, argv: Sequence[str], stdin: str = "", **env: str
    ) -> subprocess.CompletedProcess[str]:
        return subprocess.run(
            argv,
            input=stdin,
            cwd=self.project,
            env=self.env | env,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=30,
            check=False,
        )

    def hook(self, argv: Sequence[str], **payload: object) -> subprocess.CompletedProcess[str]:
        return self.run(argv, json.dumps({"session_id": SESSION, "cwd": self.project, **payload}))


@contextmanager
def scratch() -> Iterator[Scratch]:
    with tempfile.TemporaryDirectory(prefix="holdover-") as folder:
        yield Scratch(os.path.realpath(folder))
