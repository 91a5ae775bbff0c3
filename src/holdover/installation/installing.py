"""What `install` changes. All of it is planned first, so that a refusal leaves every file alone."""

import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import tomlkit
from tomlkit.exceptions import TOMLKitError

from holdover.core import config, files, git
from holdover.core.document import Document, update
from holdover.core.project import Project
from holdover.errors import HoldoverError
from holdover.host import registration, settings
from holdover.installation import scopes, settings_file, skills

RECOMMENDED_MODE = "queries"


@dataclass(frozen=True)
class Request:
    project: Project
    scope: str
    mode: str | None = None  # None leaves the gate's mode as it is
    asks_for_portable: bool = False
    adds_status_line: bool = False

    @property
    def file(self) -> str:
        return scopes.file_of(self.scope, self.project)

    @property
    def is_portable(self) -> bool:
        """A portable file stays so: a later `install` must not put this machine's paths in it."""
        return self.asks_for_portable or registration.is_portable(settings.load(self.file))

    @property
    def is_shared(self) -> bool:
        return self.scope == "project" and self.is_portable


@dataclass(frozen=True)
class Change:
    """One file to write. `kind` is "hooks", "skill" or "mode"."""

    kind: str
    file: str
    apply: Callable[[], object]


def plan(request: Request) -> list[Change]:
    return [*_hook_changes(request), *_skill_changes(request), *_mode_changes(request)]


def suggested_mode(project: Project) -> str:
    """To someone who has Holdover already, the mode that they have."""
    in_force = settings.readable(project.start, project.main).values()
    is_installed = any(any(registration.registered(each)) for each in in_force)
    if is_installed or project.settings.sets_mode:
        return project.config.gate.mode
    return RECOMMENDED_MODE


def may_offer_local(project: Project) -> bool:
    is_new = not settings_file.has_hooks(scopes.file_of("project", project))
    return is_new and bool(git.top(project.root))


def may_offer_status_line(request: Request) -> bool:
    """In a shared file it would take the place of each teammate's own."""
    in_force = settings.merged(request.project.start, request.project.main)
    return "statusLine" not in in_force and not request.is_shared


def foreign_skills(request: Request) -> list[str]:
    """The files that stand where our skills would."""
    return list(filter(_is_foreign, _skills(request)))


def _hook_changes(request: Request) -> list[Change]:
    hooks = _hooks(request)
    status_command = _status_command(request)
    if not settings_file.would_change(request.file, hooks, status_command):
        return []
    register = partial(settings_file.register, request.file, hooks, status_command)
    return [Change("hooks", request.file, register)]


def _hooks(request: Request) -> registration.Json:
    if request.is_portable:
        return registration.by_name()
    return registration.by_interpreter(_interpreter())


def _status_command(request: Request) -> str:
    """Empty to leave the status line alone. In a portable file, ours loses its path too."""
    is_there = settings_file.has_status_line(settings.load(request.file))
    if request.adds_status_line or (is_there and request.is_portable):
        return settings_file.status_line(portable=request.is_portable)
    return ""


def _interpreter() -> str:
    """Hooks ignore PYTHONPATH, so Holdover must be installed in the interpreter itself."""
    command = [sys.executable, "-EP", "-c", "import holdover"]
    if subprocess.run(command, capture_output=True, check=False).returncode:
        cause = f"Holdover is not installed in {sys.executable}."
        raise HoldoverError(cause, "in its clone: python3 bootstrap.py install")
    return sys.executable


def _skill_changes(request: Request) -> list[Change]:
    return [
        Change("skill", file, partial(update, file, partial(Document.rewrite, text=text)))
        for file, text in _skills(request).items()
        if not _is_foreign(file) and files.read_text(file) != text
    ]


def _skills(request: Request) -> dict[str, str]:
    return dict(sorted(skills.wanted(str(Path(request.file).parent)).items()))


def _is_foreign(file: str) -> bool:
    is_taken = Path(file).is_symlink() or Path(file).exists()
    return is_taken and not skills.is_ours(file)


def _mode_changes(request: Request) -> list[Change]:
    if request.mode is None:
        return []
    is_for_all = request.scope == "user"
    file = config.user_file() if is_for_all else config.project_file(request.project.root)
    set_mode = partial(_set_mode, mode=request.mode)
    if not set_mode(Document.load(file)):
        return []
    return [Change("mode", file, partial(update, file, set_mode))]


def _set_mode(document: Document, mode: str) -> bool:
    """Says whether that changed anything."""
    if not document.text().strip():  # a line that is added later must not fall under [gate]
        document.rewrite(f'gate.mode = "{mode}"\n')
        return True
    try:
        data = tomlkit.parse(document.text())
        if data.setdefault("gate", tomlkit.table()).get("mode") == mode:
            return False
        data["gate"]["mode"] = mode
    except (TOMLKitError, AttributeError) as error:
        cause = f"Cannot set gate.mode in {document.path}: {error}."
        raise HoldoverError(cause, "mend the file first") from error
    document.rewrite(tomlkit.dumps(data))
    return True
