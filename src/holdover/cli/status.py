"""status and digest: how things stand, and what has happened."""

import click

from holdover.cli import output, status_line
from holdover.cli.workspace import Workspace
from holdover.core.messages import Wording
from holdover.errors import HoldoverError
from holdover.host import client
from holdover.jobs import phone
from holdover.views import digest as digests
from holdover.views import picture
from holdover.views import status as statuses


@click.command()
@click.option("--line", is_flag=True, help="One line, for Claude Code's statusLine.")
@click.option("--history", is_flag=True, help="Add each session's id, and its gate's last changes.")
@output.json_option
def status(line: bool, history: bool, as_json: bool) -> None:
    """Show the gate, the questions, the jobs and the ledgers at a glance.

    \b
    Example, for settings.json:
      "statusLine": {"type": "command", "command": "holdover status --line"}
    """
    workspace = Workspace()
    if line:
        output.say(status_line.line(workspace.session, workspace.project))
        return
    found = picture.status(workspace.session, workspace.project)
    if as_json:
        output.say_json(found.model_dump())
        return
    language = workspace.project.config.language
    output.say("\n".join(statuses.lines(found, language, with_history=history)))
    for problem in found.problems:
        output.warn(problem, language)


@click.command()
@click.option(
    "--since",
    default=digests.PERIOD,
    metavar="12h|DATE",
    help=f"How far back; by default {digests.PERIOD}.",
)
@click.option("--all-projects", is_flag=True, help="Every project; the default outside a project.")
@click.option("--ack", is_flag=True, help="Accept what the digest lists as on the agent's word.")
@output.json_option
def digest(since: str, all_projects: bool, ack: bool, as_json: bool) -> None:
    """Show each job with its report, what needs you, and what was done.

    \b
    Example:
      holdover digest --since 12h --all-projects
    """
    if ack and client.inside_claude():
        hint = "the user can type `/holdover digest --ack`, or run this in a terminal"
        raise HoldoverError("Only the user acknowledges the agent's word.", hint)
    start = digests.start_of(since)
    project = Workspace().project
    language = project.config.language
    phone.collect(project)
    found = picture.digest(project, start, all_projects=all_projects)
    if ack:
        lines = digests.acknowledge_all(found, language)
    else:
        command = digests.as_typed("holdover digest", since, all_projects=all_projects)
        lines = digests.lines(found, language, command)
    if as_json:
        output.say_json(found.model_dump())
        return
    for each in lines:
        output.say(each.text, each.colour, bold=each.bold)
    for problem in digests.problems(found):
        output.warn(problem, language)
    if cause := phone.trouble(project):
        output.warn(Wording("phone", language)("not_collected", cause=cause), language)
