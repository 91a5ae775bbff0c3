"""notify: tests the signals for someone who is away, or waits for answers from their phone."""

import sys
from contextlib import suppress
from pathlib import Path

import click

from holdover.cli import output
from holdover.cli.workspace import Workspace
from holdover.core import config
from holdover.core import config as config_files
from holdover.core.display import one_line
from holdover.core.messages import Wording
from holdover.core.project import Project
from holdover.errors import HoldoverError
from holdover.signals import health, listening


@click.command()
@click.option("--test", is_flag=True, help="Send a test message, and try a button's way back.")
@click.option("--listen", is_flag=True, help="Record answers from your phone as they come.")
def notify(test: bool, listen: bool) -> None:
    """Test the signals, or wait for answers from your phone."""
    if not (test or listen):
        raise click.UsageError("Give --test or --listen.")
    project = Workspace().project
    for problem in project.settings.problems:
        output.warn(problem)
    if test:
        _test(project)
    if listen:
        _listen(project)


def _test(project: Project) -> None:
    if not project.settings.destinations:
        keys = 'notify.ntfy = "https://HOST/TOPIC" or notify.urls = ["…"]'
        raise HoldoverError("There is nowhere to send it.", f"put {keys} in {config.user_file()}")
    cures = []
    for check in health.test(project):
        output.say(f"{check.name}: {check.text}.", "red" if check.cure else "green")
        if check.cure:
            cures.append(check.cure)
    for cure in dict.fromkeys(cures):
        output.say(f"hint: {cure}")
    if cures:
        sys.exit(1)


def _listen(project: Project) -> None:
    if not config_files.notify().ntfy:
        hint = f'put notify.ntfy = "https://HOST/TOPIC" in {config.user_file()}'
        raise HoldoverError("There is no topic to listen to.", hint)
    say = Wording("phone", project.config.language)
    with suppress(KeyboardInterrupt):
        for news in listening.listen(project):
            if isinstance(news, listening.Recorded):
                output.say(_describe(news, say), "green")
            elif news.failure:
                output.say(say("reconnecting", cause=news.failure), "yellow", error=True)
            else:
                output.say(say("listening"))


def _describe(recorded: listening.Recorded, say: Wording) -> str:
    entry = recorded.entry
    return say(
        "recorded",
        project=Path(recorded.project.main).name,
        id=entry.id,
        question=one_line(entry["question"], 100),
        answer=one_line(entry.answer, 100),
    )
