"""The `holdover` command, and the CLI's one boundary."""

import io
import os
import sys
from importlib import import_module
from typing import NoReturn

import click

from holdover import __version__
from holdover.core import store
from holdover.core.display import plain
from holdover.errors import HoldoverError
from holdover.host import client

# command: its module, which is loaded only when it is needed, since the agent waits for `ask`
_COMMANDS = {
    **dict.fromkeys(("install", "uninstall"), "setup"),
    **dict.fromkeys(("status", "digest"), "status"),
    **{name: name for name in ("doctor", "repair", "demo")},
    **dict.fromkeys(("ask", "questions", "show", "answer", "close", "drop"), "questions"),
    **{name: name for name in ("inbox", "notify", "night", "run", "ledger", "gate")},
    **dict.fromkeys(("hook", "completion"), "plumbing"),
}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        module = import_module(f"holdover.cli.{_COMMANDS[cmd_name]}")
        command: click.Command = getattr(module, cmd_name)
        return command


@click.group(
    cls=_Commands,
    invoke_without_command=True,
    context_settings={"help_option_names": ["--help", "-h"], "max_content_width": 110},
)
@click.version_option(__version__, message="holdover %(version)s")
@click.pass_context
def holdover(context: click.Context) -> None:
    """Keeps questions, a task ledger and an edit gate across Claude Code's compactions, restarts
    and cron cycles.

    \b
    Examples:
      holdover demo       see it work, with no Claude Code and no key
      holdover install    register the hooks in this project
      holdover night "…"  work on a goal overnight, on a branch of its own
      holdover inbox      answer what your agents have asked
    """
    # A client that drops a hook's `args` runs a bare `holdover`, and takes a failure for a denial.
    is_a_hook = bool(client.start_folder())
    if context.invoked_subcommand is None and not is_a_hook:
        click.echo(context.get_help(), err=True)
    if context.invoked_subcommand not in (None, "demo", "completion"):
        if store.needs_migration():
            import_module("holdover.migration").run()
        if not client.inside_claude() and (loss := store.take_loss()):
            click.echo(f"holdover: {loss}", err=True)


def main(arguments: list[str]) -> None:
    for stream in (sys.stdin, sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    try:
        holdover.main(_as_utf8(arguments), prog_name="holdover", windows_expand_args=False)
    except HoldoverError as error:
        _fail(str(error))
    except OSError as error:
        _fail(f"{error}\nhint: check that the path exists and is yours, then try again")
    except Exception as error:
        if os.environ.get("HOLDOVER_TRACEBACK"):
            raise
        _fail(f"internal error: {error!r}\nhint: HOLDOVER_TRACEBACK=1 shows where")


def _fail(message: str) -> NoReturn:
    sys.exit(plain(f"holdover: {message}"))


def _as_utf8(arguments: list[str]) -> list[str]:
    """Under an ASCII locale Python hands us UTF-8 text as escaped bytes."""
    if sys.getfilesystemencoding() != "ascii":
        return arguments
    return [os.fsencode(word).decode("utf-8", "surrogateescape") for word in arguments]
