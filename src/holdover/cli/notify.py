"""notify: tries the signal for someone who is away."""

import shlex
import sys

import click

from holdover.cli import output
from holdover.cli.place import Place
from holdover.core import config
from holdover.questions import notify as signal
from holdover.questions.state import RegistryState
from holdover.text.errors import HoldoverError

INSTALL_APPRISE = f"install Holdover with its `notify` extra, or: {shlex.quote(sys.executable)} -m pip install apprise"


@click.command()
@click.option(
    "--test", is_flag=True, required=True, help="Send one message to each of notify.urls."
)
def notify(test: bool) -> None:
    """Check that you will hear of new questions while you are away."""
    project = Place().project
    if not project.config.notify.urls:
        raise HoldoverError(
            "There is nowhere to send it.",
            f'put notify.urls = ["ntfy://…"] in {config.user_file()}',
        )
    if not signal.is_available():
        raise HoldoverError(f"{signal.NO_APPRISE}.", INSTALL_APPRISE)
    failures = []
    for url, name in signal.named(list(project.config.notify.urls)).items():
        failures.append(
            signal.send(
                url, "This is a test. You will hear here when a run ends with new questions."
            )
        )
        RegistryState(project.registry).note_signal(url, failures[-1])
        output.say(f"{name}: {failures[-1] or 'sent'}.", "red" if failures[-1] else "green")
    sys.exit(1 if any(failures) else 0)
