"""What `uninstall` takes out."""

from pathlib import Path

from holdover.core.project import Project
from holdover.errors import HoldoverError
from holdover.host import settings
from holdover.installation import scopes, settings_file, skills


def registered_files(project: Project, scope: str | None) -> list[str]:
    """With no scope, both of the project's files count."""
    candidates = []
    for each in [scope] if scope else ["project", "local"]:
        candidates += [settings.path(each, project.root), scopes.file_of(each, project)]
    return list(filter(settings_file.has_hooks, dict.fromkeys(candidates)))


def remove_from(file: str) -> None:
    """The skills stay while the other settings file of that folder has our hooks."""
    folder = Path(file).parent
    neighbours = {folder / "settings.json", folder / "settings.local.json"} - {Path(file)}
    if not any(settings_file.has_hooks(str(neighbour)) for neighbour in neighbours):
        skills.remove(str(folder))
    settings_file.unregister(file)


def is_in_user_settings() -> bool:
    try:
        return settings_file.has_hooks(settings.path("user", ""))
    except HoldoverError:  # Claude Code runs no hook of a broken file either
        return False
