"""install and uninstall."""

import os
import re
import shutil
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import partial

import click
import tomlkit
from tomlkit.exceptions import TOMLKitError

from holdover.cli import output
from holdover.cli.place import cwd
from holdover.core import config, discovery, git
from holdover.core.project import Project
from holdover.core.store import Store, state_dir
from holdover.gate import messages
from holdover.host import agent_path, payload, registration, settings, skills, worktree
from holdover.text import files, jsonedit, paths
from holdover.text.document import Document
from holdover.text.errors import HoldoverError
from holdover.text.update import update

_MODES = {
    "queries": "a question holds edits until you approve; an order needs no second yes",
    "always": "each request holds edits until you approve, as with {}",
    "once": "the first request holds edits; your {} then lasts for the whole task",
    "on-request": 'edits pass until you type "plan first"; then they are held until you type {}',
    "off": "edits are never held",
}
_RECOMMENDED = "queries"
_STATUS_LINE = "Show the gate, open questions and the next step in Claude Code's status line?"


def _scope_options(command: Callable[..., None]) -> Callable[..., None]:
    command = click.option("--user", is_flag=True, help="Your user settings, for every project.")(
        command
    )
    return click.option(
        "--local", is_flag=True, help=".claude/settings.local.json, which is yours alone."
    )(command)


@click.command()
@_scope_options
@click.option(
    "--gate", "mode", type=click.Choice(list(_MODES)), help="Set gate.mode in the config."
)
@click.option(
    "--portable",
    is_flag=True,
    help="Name `holdover` instead of this interpreter, for a shared file.",
)
@click.option("--dry-run", is_flag=True, help="Only say what would change.")
def install(local: bool, user: bool, mode: str | None, portable: bool, dry_run: bool) -> None:
    """Register the hooks in .claude/settings.json, and add /holdover.

    In a terminal, and with no --gate, it asks how you want it.

    \b
    Examples:
      holdover install
      holdover install --user --gate on-request
    """
    scope, here = _scope(local, user) or "project", discovery.find(discovery.find_root(cwd()))
    status_line = ""
    if mode is None and not dry_run and sys.stdin.isatty() and sys.stdout.isatty():
        mode = _ask_mode(here)
        if not (local or user or portable) and _wants_local(here):
            scope = "local"
        if "statusLine" not in settings.merged(here.start, here.main) and click.confirm(
            _STATUS_LINE, default=True
        ):
            status_line = f"{'holdover' if portable else agent_path.own_command()} status --line"
    file = _settings_file(scope, here)
    ours = registration.by_name() if portable else registration.by_interpreter(_interpreter())
    mode_file = config.user_file() if user else config.project_file(here.root)
    # Both are tried on copies first, so that a file which we must refuse leaves the other untouched too.
    will_register = _register(Document.load(file), ours, status_line) is not None
    will_set_mode = mode is not None and _set_mode(Document.load(mode_file), mode)
    if will_register:
        if not dry_run:
            existed = os.path.exists(file)
            before = update(file, lambda document: _register(document, ours, status_line))
            _remember(file, before if existed else None)
        output.say(f"{'Would register' if dry_run else 'Registered'} {len(ours)} hooks in {file}.")
    else:
        output.say(f"Already registered in {file}: nothing changed there.")
    _provide_skills(os.path.dirname(file), dry_run=dry_run)
    if mode and will_set_mode:
        if not dry_run:
            update(mode_file, partial(_set_mode, mode=mode))
        output.say(f'{"Would set" if dry_run else "Set"} gate.mode = "{mode}" in {mode_file}.')
    here = discovery.find(here.root)
    mode = (dry_run and mode) or here.config.gate.mode
    output.say(f"The gate is in mode {mode}: {_describe(mode, here)}.")
    flag, others = (
        "" if scope == "project" else f" --{scope}",
        ", ".join(m for m in _MODES if m != mode),
    )
    output.say(f"For another mode ({others}): holdover install{flag} --gate MODE")
    output.say(f"Start Claude Code{'' if user else f' in {here.root}'}, and type /holdover.")
    if scope == "project":
        wider = "--local" if worktree.top(here.root) else "--user"
        output.say(
            f"In a subfolder or a new worktree it will not see that file. For those too: holdover install {wider}"
        )
    for warning in [*here.problems, *_warnings(here, scope, portable)]:
        output.warn(warning)


@click.command()
@_scope_options
def uninstall(local: bool, user: bool) -> None:
    """Take the hooks out of this project's settings. Questions, ledgers and config stay.

    \b
    Example:
      holdover uninstall --user
    """
    scope, here = _scope(local, user), discovery.find(discovery.find_root(cwd()))
    scopes = [scope] if scope else ["project", "local"]
    named = (
        file
        for each in scopes
        for file in (settings.path(each, here.root), _settings_file(each, here))
    )
    registered = list(filter(_has_ours, dict.fromkeys(named)))
    for file in registered:
        beside = {
            os.path.join(os.path.dirname(file), name)
            for name in ("settings.json", "settings.local.json")
        }
        if not any(map(_has_ours, beside - set(registered))):
            skills.remove(os.path.dirname(file))
        if update(file, _unregister) and not os.path.islink(file):
            files.remove(file)
            with suppress(OSError):
                os.rmdir(os.path.dirname(file))
        _originals().drop(_key(file))
        output.say(
            f"Removed the hooks from {file}. Your questions, ledgers and config are still in place."
        )
    if not registered:
        output.say("Holdover was not registered there: nothing changed.")
    with suppress(HoldoverError):
        if not user and _has_ours(settings.path("user", "")):
            output.warn("it is still in your user settings: holdover uninstall --user")


def _settings_file(scope: str, here: Project) -> str:
    """The main work tree's local file is the one that subfolders and worktrees all read."""
    is_tree = (
        scope == "local"
        and here.root == worktree.top(here.root)
        and os.path.isdir(os.path.join(here.main, ".git"))
    )
    return settings.path(scope, here.main if is_tree else here.root)


def _ask_mode(here: Project) -> str | None:
    """None if it stays as it is."""
    modes, now = list(_MODES), here.config.gate.mode
    is_set = "gate.mode" in here.snapshot["config"]
    output.say("When should edits wait for you?")
    for number, mode in enumerate(modes, 1):
        name = f"{mode} (recommended)" if mode == _RECOMMENDED else mode
        output.say(f"  {number}. {name}: {_describe(mode, here)}")
    choices = click.Choice([*modes, *map(str, range(1, len(modes) + 1))], case_sensitive=False)
    reply = click.prompt("Mode", now if is_set else _RECOMMENDED, type=choices, show_choices=False)
    chosen = modes[int(reply) - 1] if reply.isdigit() else reply
    return None if chosen == now else str(chosen)


def _describe(mode: str, here: Project) -> str:
    return _MODES[mode].format(
        messages.suggested_word(here.config.language, here.config.gate.approve_words)
    )


def _wants_local(here: Project) -> bool:
    question = "Cover subfolders and worktrees too, through .claude/settings.local.json?"
    is_new = not _has_ours(settings.path("project", here.root))
    return is_new and bool(worktree.top(here.root)) and click.confirm(question, default=True)


def _provide_skills(folder: str, *, dry_run: bool) -> None:
    for path, text in skills.wanted(folder).items():
        if os.path.lexists(path) and not skills.is_ours(path):
            output.warn(f"{path} is not ours, and is left alone. Move it away to get Holdover's.")
        elif files.read_text(path) != text:
            if not dry_run:
                update(path, partial(Document.rewrite, text=text))
            output.say(f"{'Would add' if dry_run else 'Added'} the skill {os.path.dirname(path)}.")


def _scope(local: bool, user: bool) -> str:
    if local and user:
        raise HoldoverError("--local and --user are two different files.", "give one of them")
    return "local" if local else "user" if user else ""


def _interpreter() -> str:
    """Hooks ignore PYTHONPATH, so Holdover must be installed in the interpreter itself."""
    if subprocess.run(
        [sys.executable, "-EP", "-c", "import holdover"], capture_output=True, check=False
    ).returncode:
        raise HoldoverError(
            f"Holdover is not installed in {sys.executable}.",
            "in its clone: python3 bootstrap.py install",
        )
    return sys.executable


def _has_ours(file: str) -> bool:
    return any(registration.registered(settings.load(file)))


def _register(document: Document, ours: registration.Json, status_line: str) -> str | None:
    """The text as it was, or None if there was nothing to change."""
    text = document.text()
    before = settings.parse(text, document.path)
    after = registration.with_ours(before, ours, document.path)
    if status_line:
        after = {**after, "statusLine": {"type": "command", "command": status_line}}
    if after == before:
        return None
    document.rewrite(jsonedit.rewrite(text, after))
    return text


def _unregister(document: Document) -> bool:
    """Say whether the file itself can go, being one that we made."""
    text = document.text()
    after = registration.without_ours(settings.parse(text, document.path))
    original = _originals().get(_key(document.path), dict[str, object]())
    had_one = "statusLine" in str(original.get("text"))
    if not had_one and re.search(
        r"(?:^|-EP -m )holdover status --line$",
        payload.text(payload.table(after, "statusLine"), "command"),
    ):
        del after["statusLine"]
    if isinstance(was := original.get("text"), str) and _bare(
        settings.parse(was, document.path)
    ) == _bare(after):
        document.rewrite(was)
    else:
        document.rewrite(jsonedit.rewrite(text, after))
    return not after and original == {"text": None}


def _bare(value: registration.Json) -> registration.Json:
    """Without the empty containers that taking our hooks out would have removed."""
    hooks = {event: groups for event, groups in (value.get("hooks") or {}).items() if groups != []}
    return {**value, "hooks": hooks}


def _remember(file: str, text: str | None) -> None:
    """The file before our first install, so that uninstall can give back its very layout. None: there was none."""
    if not (text and any(registration.registered(settings.parse(text, file)))):
        _originals().put(_key(file), {"text": text})


def _originals() -> Store:
    return Store(os.path.join(state_dir(), "settings-before"))


def _key(file: str) -> str:
    return paths.checksum(os.path.realpath(file))


def _set_mode(document: Document, mode: str) -> bool:
    try:
        data = tomlkit.parse(document.text())
        if data.setdefault("gate", tomlkit.table()).get("mode") == mode:
            return False
        data["gate"]["mode"] = mode
    except (TOMLKitError, AttributeError) as error:
        raise HoldoverError(
            f"Cannot set gate.mode in {document.path}: {error}.", "mend the file first"
        ) from error
    document.rewrite(tomlkit.dumps(data))
    return True


def _warnings(here: Project, scope: str, portable: bool) -> list[str]:
    file, found = settings.path(scope, here.root), []
    in_git = scope != "user" and bool(worktree.top(here.root))
    is_tracked = in_git and _git_agrees(here.root, "ls-files", "--error-unmatch", file)
    if portable and not shutil.which("holdover"):
        found.append(
            "`holdover` is not on this PATH. The hooks will fail wherever it is not, as under cron."
        )
    if not portable and is_tracked:
        found.append(
            f"{file} is tracked by git, and now has a path of this machine. Use --local, or --portable."
        )
    elif (
        not portable
        and in_git
        and scope == "project"
        and not _git_agrees(here.root, "check-ignore", file)
    ):
        found.append(
            f"{file} has a path of this machine: do not commit it. To share the hooks, use --portable."
        )
    if in_git and scope == "project" and worktree.linked_trees(here.main):
        found.append(
            "other worktrees will miss the hooks until they have this file committed. --local reaches all."
        )
    return found


def _git_agrees(folder: str, *arguments: str) -> bool:
    return git.output(folder, *arguments) is not None
