"""A throw-away project in which real hook processes run, for `demo` and `doctor`."""

import json
import os
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

SESSION = "scratch"
_SYSTEM = ("PATH", "SYSTEMROOT", "LANG", "LC_ALL")
# A user-site install needs these. CLAUDE_CONFIG_DIR keeps the hooks out of the home folder.
_HOME = ("HOME", "USERPROFILE", "APPDATA", "PYTHONUSERBASE")


class Scratch:
    def __init__(self, folder: Path) -> None:
        self.folder = str(folder)
        self.project = str(folder / "project")
        Path(self.project, ".git").mkdir(parents=True)
        self.env = {name: os.environ[name] for name in (*_SYSTEM, *_HOME) if name in os.environ}
        self.env |= {
            "TMPDIR": self.folder,
            "CLAUDE_CONFIG_DIR": str(folder / "config"),
            "CLAUDE_PROJECT_DIR": self.project,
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
        yield Scratch(Path(folder).resolve())
