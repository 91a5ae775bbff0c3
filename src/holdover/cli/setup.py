"""install and uninstall."""

import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import click
import tomlkit
from tomlkit.exceptions import TOMLKitError

from holdover.cli import output, settings_file
from holdover.core import config, files, git
from holdover.core import project as projects
from holdover.core.document import Document, update
from holdover.core.project import Project, current_folder
from holdover.errors import HoldoverError
from holdover.gate import messages
from holdover.host import agent_path, registration, settings

_RECOMMENDED_MODE = "queries"
_MODES = {
    "queries": "when you ask a question, edits wait for your yes; an order goes ahead",
    "always": "each request waits for your yes, such as {word}",
    "once": "the first request waits for your {word}, which lasts for the whole task",
    "on-request": 'edits pass until you type "plan first"; then they wait for {word}',
    "off": "edits never wait",
}
_OFFER_LOCAL = "Cover subfolders and worktrees too, through .claude/settings.local.json?"
_OFFER_STATUS_LINE = "Show the gate, open questions and the next step in the status line?"

_local_option = click.option(
    "--local", is_flag=True, help=".claude/settings.local.json, which is yours alone."
)
_user_option = click.option("--user", is_flag=True, help="Your user settings, for every project.")


@dataclass
class _Request:
    project: Project
    scope: str  # "project", "local" or "user"
    mode: str | None  # None leaves the gate's mode as it is
    asks_for_portable: bool
    adds_status_line: bool = False

    @property
    def file(self) -> str:
        return settings_file.of_scope(self.scope, self.project)

    @property
    def is_portable(self) -> bool:
        """A portable file stays so: a later `install` must not put this machine's paths in it."""
        return self.asks_for_portable or registration.is_portable(settings.load(self.file))

    @property
    def is_shared(self) -> bool:
        return self.scope == "project" and self.is_portable


@click.command()
@_local_option
@_user_option
@click.option(
    "--gate", "mode", type=click.Choice(list(_MODES)), help="When edits wait for your yes."
)
@click.option("--portable", is_flag=True, help="Write settings that a team can commit and share.")
@click.option("--dry-run", is_flag=True, help="Only say what would change.")
def install(local: bool, user: bool, mode: str | None, portable: bool, dry_run: bool) -> None:
    """Set Holdover up for the project in this folder.

    It registers the hooks in .claude/settings.json, and adds /holdover.
    In a terminal, and with no --gate, it asks how you want it.

    \b
    Examples:
      holdover install --local
      holdover install --user --gate on-request
    """
    request = _Request(_project(), _scope(local, user) or "project", mode, portable)
    if mode is None and not dry_run and sys.stdin.isatty() and sys.stdout.isatty():
        _interview(request)
    _carry_out(request, dry_run=dry_run)
    project = projects.find(request.project.root)  # with the config as it is now
    if dry_run:
        _explain_mode(request, "would be", request.mode or project.config.gate.mode)
    else:
        _explain_mode(request, "is", project.config.gate.mode)
    for warning in [*project.settings.problems, *_cautions(request), *_cautions_of_git(request)]:
        output.warn(warning)
    if not dry_run:
        _say_what_is_next(request)


@click.command()
@_local_option
@_user_option
def uninstall(local: bool, user: bool) -> None:
    """Take the hooks out of this project's settings. Questions, ledgers and config stay.

    \b
    Example:
      holdover uninstall --user
    """
    project = _project()
    chosen = _scope(local, user)
    candidates = []
    for scope in [chosen] if chosen else ["project", "local"]:
        candidates += [settings.path(scope, project.root), settings_file.of_scope(scope, project)]
    found = list(filter(settings_file.has_hooks, dict.fromkeys(candidates)))
    for file in found:
        settings_file.unregister(file)
        output.say(f"Removed the hooks from {file}")
    if found:
        output.say("Your questions, ledgers and config are still in place.")
    else:
        output.say("Holdover was not registered there: nothing changed.")
    with suppress(HoldoverError):  # Claude Code runs no hook of a broken file either
        if settings_file.has_hooks(settings.path("user", "")):
            output.warn("Holdover is still in your user settings: holdover uninstall --user")


def _project() -> Project:
    return projects.find(projects.find_root(current_folder()))


def _scope(local: bool, user: bool) -> str | None:
    if local and user:
        raise HoldoverError("--local and --user are two different files.", "give one of them")
    if local:
        return "local"
    return "user" if user else None


# Asking


def _interview(request: _Request) -> None:
    project = request.project
    mode = _ask_mode(project)
    if mode != project.config.gate.mode:
        request.mode = mode
    is_undecided = request.scope == "project" and not request.is_portable
    is_new = is_undecided and not settings_file.has_hooks(request.file)
    if is_new and git.top(project.root) and click.confirm(_OFFER_LOCAL, default=True):
        request.scope = "local"
    # In a shared file it would take the place of each teammate's own.
    if "statusLine" not in settings.merged(project.start, project.main) and not request.is_shared:
        request.adds_status_line = click.confirm(_OFFER_STATUS_LINE, default=True)
    output.say()


def _ask_mode(project: Project) -> str:
    numbered = {str(number): mode for number, mode in enumerate(_MODES, 1)}
    output.say("The gate holds Claude's edits until you say yes. When should it?")
    for number, mode in numbered.items():
        output.say(f"  {number}. {_name(mode)}: {_describe(mode, project)}")
    choices = click.Choice([*_MODES, *numbered], case_sensitive=False)
    has_a_mode = project.settings.sets_mode or registration.in_force(project.start, project.main)
    suggested = project.config.gate.mode if has_a_mode else _RECOMMENDED_MODE
    reply: str = click.prompt("Mode", suggested, type=choices, show_choices=False)
    return numbered.get(reply, reply)


# Writing


def _carry_out(request: _Request, *, dry_run: bool) -> None:
    """All is worked out first, so that a refusal leaves every file alone."""
    file = request.file
    hooks = registration.by_name() if request.is_portable else _hooks_of_this_python()
    status_command = _status_command(request)
    needs_hooks = settings_file.would_change(file, hooks, status_command)
    skills = {
        path: text
        for path, text in settings_file.skills_beside(file).items()
        if not settings_file.is_foreign_skill(path) and files.read_text(path) != text
    }
    is_for_all = request.scope == "user"
    config_file = config.user_file() if is_for_all else config.project_file(request.project.root)
    set_mode = partial(_set_mode, mode=request.mode or "")
    needs_mode = request.mode and set_mode(Document.load(config_file))

    if needs_hooks:
        if not dry_run:
            settings_file.register(file, hooks, status_command)
        what = "the portable hooks" if request.is_portable else "the hooks"
        if request.adds_status_line:
            what += " and the status line"
        output.say(f"{'Would register' if dry_run else 'Registered'} {what} in {file}")
    else:
        output.say(f"The hooks are already in {file}: nothing changed there.")
    for path, text in skills.items():
        if not dry_run:
            update(path, partial(Document.rewrite, text=text))
        output.say(f"{'Would install' if dry_run else 'Installed'} the skill {Path(path).parent}")
    if needs_mode:
        if not dry_run:
            update(config_file, set_mode)
        verb = "Would set" if dry_run else "Set"
        output.say(f'{verb} gate.mode = "{request.mode}" in {config_file}')


def _hooks_of_this_python() -> registration.Json:
    """Hooks ignore PYTHONPATH, so Holdover must be installed in the interpreter itself."""
    command = [sys.executable, "-EP", "-c", "import holdover"]
    if subprocess.run(command, capture_output=True, check=False).returncode:
        cause = f"Holdover is not installed in {sys.executable}."
        raise HoldoverError(cause, "in its clone: python3 bootstrap.py install")
    return registration.by_interpreter(sys.executable)


def _status_command(request: _Request) -> str:
    """Empty to leave the status line alone. In a portable file, ours loses its path too."""
    is_there = settings_file.has_status_line(settings.load(request.file))
    if request.is_portable and (is_there or request.adds_status_line):
        return f"{registration.PORTABLE_PROGRAM} status --line"
    return f"{agent_path.own_command()} status --line" if request.adds_status_line else ""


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


# Telling


def _explain_mode(request: _Request, verb: str, mode: str) -> None:
    command = f"holdover install{settings.install_flag(request.file)} --gate"
    others = ", ".join(_name(other) for other in _MODES if other != mode)
    output.say(f"\nThe gate {verb} in mode {mode}: {_describe(mode, request.project)}.")
    output.say(f"Other modes: {others}. To switch: {command} MODE")


def _name(mode: str) -> str:
    return f"{mode} (recommended)" if mode == _RECOMMENDED_MODE else mode


def _describe(mode: str, project: Project) -> str:
    word = messages.suggested_word(project.config.language, project.config.gate.approve_words)
    return _MODES[mode].format(word=word)


def _cautions(request: _Request) -> Iterator[str]:
    file = request.file
    for path in filter(settings_file.is_foreign_skill, settings_file.skills_beside(file)):
        yield f"{path} is not ours, and is left alone. Move it away to get Holdover's."
    content = settings.load(file)
    ours = set(registration.registered(content))
    in_force = registration.in_force(request.project.start, request.project.main)
    others = {other for entry, other in in_force.items() if ours and entry not in ours}
    for other in sorted(others):
        yield (
            f"{other} registers Holdover too, in another form, so its hooks run twice. "
            "Keep one: holdover uninstall [--local | --user]"
        )
    if request.is_portable and not shutil.which(registration.PORTABLE_PROGRAM):
        yield "`holdover` is not on this PATH. Without it, as under cron, the hooks do nothing."
    if request.is_shared and settings_file.has_status_line(content):
        yield (
            f"the statusLine in {file} takes the place of each teammate's own. "
            "Move it to .claude/settings.local.json."
        )


def _cautions_of_git(request: _Request) -> Iterator[str]:
    file = request.file
    if request.scope == "user" or not git.top(request.project.root):
        return
    if not request.is_portable and _git_agrees(file, "ls-files", "--error-unmatch"):
        yield (
            f"{file} is tracked by git, and now has a path of this machine. "
            "Use --local, or --portable."
        )
    elif request.scope == "project" and not request.is_portable and _could_be_committed(file):
        yield (
            f"{file} has a path of this machine: do not commit it. "
            "To share the hooks, use --portable."
        )
    if request.scope == "project" and git.linked_trees(request.project.main):
        yield (
            "other worktrees will miss the hooks until they have this file committed. "
            "--local reaches them all."
        )


def _could_be_committed(file: str) -> bool:
    return bool(git.top(str(Path(file).parent))) and not _git_agrees(file, "check-ignore")


def _git_agrees(file: str, *command: str) -> bool:
    return git.output(git.top(str(Path(file).parent)), *command, file) is not None


def _say_what_is_next(request: _Request) -> None:
    place = "any project" if request.scope == "user" else request.project.root
    output.say(f"\nNext: start Claude Code in {place}, and type /holdover.", bold=True)
    if request.is_shared:
        output.say(
            "To share it, commit the settings, skills and config. "
            "A teammate needs only `holdover` on their PATH."
        )
    elif request.scope == "local" and _could_be_committed(request.file):
        output.say("Add .claude/settings.local.json to .gitignore: it is for this machine only.")
    elif request.scope == "project":
        output.say(
            "Started in a subfolder or a new worktree, it will not find these hooks. "
            f"For those too: {settings_file.install_for_subfolders(request.project)}"
        )
