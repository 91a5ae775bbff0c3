"""What may surprise the user about the file that `install` has written."""

import shutil
from collections.abc import Iterator
from pathlib import Path

from holdover.core import git
from holdover.host import registration, settings
from holdover.installation import installing, settings_file
from holdover.installation.installing import Request


def about(request: Request) -> Iterator[str]:
    for file in installing.foreign_skills(request):
        yield f"{file} is not ours, and is left alone. Move it away to get Holdover's."
    yield from _second_registrations(request)
    if request.is_portable:
        yield from _portable_file(request)
    if request.scope != "user" and git.top(request.project.root):
        yield from _file_in_git(request)


def is_local_and_not_ignored(request: Request) -> bool:
    """Committed by mistake, that file would give teammates hooks that cannot start."""
    tree = git.top(str(Path(request.file).parent))
    if request.scope != "local" or not tree:
        return False
    return git.output(tree, "check-ignore", request.file) is None


def _second_registrations(request: Request) -> Iterator[str]:
    """Claude Code runs identical entries once, and others once each."""
    by_file = settings.readable(request.project.start, request.project.main)
    ours = set(registration.registered(by_file.get(request.file, {})))
    for file, content in by_file.items():
        if ours and set(registration.registered(content)) - ours:
            yield (
                f"{file} registers Holdover too, in another form, so its hooks run twice. "
                "Keep one: holdover uninstall [--local | --user]"
            )


def _portable_file(request: Request) -> Iterator[str]:
    if not shutil.which(registration.PORTABLE_PROGRAM):
        yield "`holdover` is not on this PATH. Without it, as under cron, the hooks do nothing."
    if request.is_shared and settings_file.has_status_line(settings.load(request.file)):
        yield (
            f"the statusLine in {request.file} takes the place of each teammate's own. "
            "Move it to .claude/settings.local.json."
        )


def _file_in_git(request: Request) -> Iterator[str]:
    if not request.is_portable:
        yield from _path_of_this_machine(request)
    if request.scope == "project" and git.linked_trees(request.project.main):
        yield (
            "other worktrees will miss the hooks until they have this file committed. "
            "--local reaches them all."
        )


def _path_of_this_machine(request: Request) -> Iterator[str]:
    root = request.project.root
    file = settings.path(request.scope, root)
    if git.output(root, "ls-files", "--error-unmatch", file) is not None:
        yield (
            f"{file} is tracked by git, and now has a path of this machine. "
            "Use --local, or --portable."
        )
    elif request.scope == "project" and git.output(root, "check-ignore", file) is None:
        yield (
            f"{file} has a path of this machine: do not commit it. "
            "To share the hooks, use --portable."
        )
