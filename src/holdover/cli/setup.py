"""install and uninstall."""

import sys
from dataclasses import replace
from pathlib import Path

import click

from holdover.cli import output
from holdover.core import project as projects
from holdover.core.project import Project, current_folder
from holdover.errors import HoldoverError
from holdover.gate import messages
from holdover.host import settings
from holdover.installation import cautions, installing, scopes, uninstalling
from holdover.installation.installing import Change, Request

_MODES = {
    "queries": "when you ask a question, edits wait for your yes; an order goes ahead",
    "always": "each request waits for your yes, such as {word}",
    "once": "the first request waits for your {word}, which lasts for the whole task",
    "on-request": 'edits pass until you type "plan first"; then they wait for {word}',
    "off": "edits never wait",
}
# The kind of a change: its verb when done, its verb in a dry run, and the rest of the sentence
_CHANGES = {
    "hooks": ("Registered", "Would register", "{hooks} in {file}"),
    "skill": ("Installed", "Would install", "the skill {folder}"),
    "mode": ("Set", "Would set", 'gate.mode = "{mode}" in {file}'),
}
_OFFER_LOCAL = "Cover subfolders and worktrees too, through .claude/settings.local.json?"
_OFFER_STATUS_LINE = "Show the gate, open questions and the next step in the status line?"

_local_option = click.option(
    "--local", is_flag=True, help=".claude/settings.local.json, which is yours alone."
)
_user_option = click.option("--user", is_flag=True, help="Your user settings, for every project.")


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
    request = Request(_project(), _scope(local, user) or "project", mode, portable)
    if mode is None and not dry_run and sys.stdin.isatty() and sys.stdout.isatty():
        request = _interview(request)
    _carry_out(request, dry_run=dry_run)
    project = projects.find(request.project.root)  # with the config as it is now
    if dry_run:
        _explain_mode(request, "would be", request.mode or project.config.gate.mode)
    else:
        _explain_mode(request, "is", project.config.gate.mode)
    for warning in [*project.settings.problems, *cautions.about(request)]:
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
    files = uninstalling.registered_files(_project(), _scope(local, user))
    for file in files:
        uninstalling.remove_from(file)
        output.say(f"Removed the hooks from {file}")
    if files:
        output.say("Your questions, ledgers and config are still in place.")
    else:
        output.say("Holdover was not registered there: nothing changed.")
    if not user and uninstalling.is_in_user_settings():
        output.warn("Holdover is still in your user settings: holdover uninstall --user")


def _project() -> Project:
    return projects.find(projects.find_root(current_folder()))


def _scope(local: bool, user: bool) -> str | None:
    if local and user:
        raise HoldoverError("--local and --user are two different files.", "give one of them")
    if local:
        return "local"
    return "user" if user else None


def _interview(request: Request) -> Request:
    project = request.project
    mode = _ask_mode(project)
    if mode != project.config.gate.mode:
        request = replace(request, mode=mode)
    is_undecided = request.scope == "project" and not request.is_portable
    if is_undecided and installing.may_offer_local(project) and _agrees(_OFFER_LOCAL):
        request = replace(request, scope="local")
    if installing.may_offer_status_line(request) and _agrees(_OFFER_STATUS_LINE):
        request = replace(request, adds_status_line=True)
    output.say()
    return request


def _ask_mode(project: Project) -> str:
    numbered = {str(number): mode for number, mode in enumerate(_MODES, 1)}
    output.say("The gate holds Claude's edits until you say yes. When should it?")
    for number, mode in numbered.items():
        output.say(f"  {number}. {_name(mode)}: {_describe(mode, project)}")
    choices = click.Choice([*_MODES, *numbered], case_sensitive=False)
    suggested = installing.suggested_mode(project)
    reply: str = click.prompt("Mode", suggested, type=choices, show_choices=False)
    return numbered.get(reply, reply)


def _agrees(question: str) -> bool:
    return click.confirm(question, default=True)


def _carry_out(request: Request, *, dry_run: bool) -> None:
    changes = installing.plan(request)
    if not any(change.kind == "hooks" for change in changes):
        output.say(f"The hooks are already in {request.file}: nothing changed there.")
    for change in changes:
        if not dry_run:
            change.apply()
        output.say(_sentence(change, request, dry_run=dry_run))


def _sentence(change: Change, request: Request, *, dry_run: bool) -> str:
    done, planned, rest = _CHANGES[change.kind]
    hooks = "the portable hooks" if request.is_portable else "the hooks"
    if request.adds_status_line:
        hooks += " and the status line"
    folder = Path(change.file).parent
    rest = rest.format(hooks=hooks, file=change.file, folder=folder, mode=request.mode)
    return f"{planned if dry_run else done} {rest}"


def _explain_mode(request: Request, verb: str, mode: str) -> None:
    command = f"holdover install{settings.install_flag(request.file)} --gate"
    others = ", ".join(_name(other) for other in _MODES if other != mode)
    output.say(f"\nThe gate {verb} in mode {mode}: {_describe(mode, request.project)}.")
    output.say(f"Other modes: {others}. To switch: {command} MODE")


def _name(mode: str) -> str:
    return f"{mode} (recommended)" if mode == installing.RECOMMENDED_MODE else mode


def _describe(mode: str, project: Project) -> str:
    word = messages.suggested_word(project.config.language, project.config.gate.approve_words)
    return _MODES[mode].format(word=word)


def _say_what_is_next(request: Request) -> None:
    place = "any project" if request.scope == "user" else request.project.root
    output.say(f"\nNext: start Claude Code in {place}, and type /holdover.", bold=True)
    if request.is_shared:
        output.say(
            "To share it, commit the settings, skills and config. "
            "A teammate needs only `holdover` on their PATH."
        )
    elif cautions.is_local_and_not_ignored(request):
        output.say("Add .claude/settings.local.json to .gitignore: it is for this machine only.")
    elif request.scope == "project":
        output.say(
            "Started in a subfolder or a new worktree, it will not find these hooks. "
            f"For those too: holdover install --{scopes.reaching_subfolders(request.project)}"
        )
