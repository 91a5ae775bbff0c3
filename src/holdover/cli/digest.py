"""digest: what needs the user, and what was done, on one screen."""

import click

from holdover.cli import output
from holdover.cli.workspace import Workspace
from holdover.core.messages import Wording
from holdover.errors import HoldoverError
from holdover.host import client
from holdover.overview import digest_view, json_view, morning, period, texts
from holdover.signals import taps


@click.command()
@click.option(
    "--since",
    default=period.DEFAULT,
    metavar="12h|DATE",
    help=f"How far back; by default {period.DEFAULT}.",
)
@click.option("--all-projects", is_flag=True, help="Every project; the default outside a project.")
@click.option("--ack", is_flag=True, help="Accept what the digest lists as on the agent's word.")
@output.json_option
def digest(since: str, all_projects: bool, ack: bool, as_json: bool) -> None:
    """Show what needs you, then what was done.

    \b
    Example:
      holdover digest --since 12h --all-projects
    """
    if ack and client.inside_claude():
        hint = "the user can type `/holdover digest --ack`, or run this in a terminal"
        raise HoldoverError("Only the user acknowledges the agent's word.", hint)
    start = period.start_of(since)
    workspace = Workspace()
    say = texts.wording(workspace.project.config.language)
    coverage = morning.Coverage(workspace, all_projects=all_projects)
    for project in coverage.projects:
        taps.collect(project)
    found = coverage.digest(start)
    if ack:
        morning.acknowledge(found)
    if as_json:
        output.say_json(json_view.digest(found))
        return
    if ack:
        lines = digest_view.acknowledged(found, say)
    else:
        command = digest_view.as_typed("holdover digest", since, all_projects=all_projects)
        lines = digest_view.lines(found, say, command)
    for line in lines:
        output.say(line.text, line.colour, bold=line.bold)
    for problem in found.problems:
        output.warn(problem, say.language)
    for cause in {taps.trouble(project) for project in coverage.projects} - {""}:
        text = Wording("phone", say.language)("not_collected", cause=cause)
        output.warn(text, say.language)
