"""hook and completion."""

import sys

import click
from click.shell_completion import get_completion_class

from holdover.events import boundary
from holdover.host.table import EVENTS


@click.command()
@click.argument("event", type=click.Choice(list(EVENTS)))
@click.option("--debug", is_flag=True, help="Explain the decision on stderr.")
def hook(event: str, debug: bool) -> None:
    """Run one hook on the JSON payload on stdin.

    \b
    Example:
      echo '{"session_id": "try", "prompt": "hold"}' | holdover hook user-prompt-submit --debug
    """
    sys.exit(boundary.main([event, "--debug"] if debug else [event]))


@click.command()
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
@click.pass_context
def completion(context: click.Context, shell: str) -> None:
    """Print the script for shell completion.

    \b
    Example, for ~/.bashrc:
      eval "$(holdover completion bash)"
    """
    completer = get_completion_class(shell)
    assert completer  # click knows all three
    root = context.find_root().command
    click.echo(completer(root, {}, "holdover", "_HOLDOVER_COMPLETE").source())
