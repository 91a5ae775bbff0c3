"""status: the gate, the questions and the ledger at a glance."""

import click

from holdover.cli import output
from holdover.cli.workspace import Workspace
from holdover.overview import json_view, line_view, status_view
from holdover.overview.picture import Overview


@click.command()
@click.option("--line", is_flag=True, help="One line, for Claude Code's statusLine.")
@output.json_option
def status(line: bool, as_json: bool) -> None:
    """Show the gate, the questions and the ledger at a glance.

    \b
    Example, for settings.json:
      "statusLine": {"type": "command", "command": "holdover status --line"}
    """
    workspace = Workspace()
    overview = Overview(workspace)
    if line:
        output.say(line_view.line(workspace))
    elif as_json:
        output.say_json(json_view.status(overview))
    else:
        output.table(("", ""), status_view.rows(overview))
        for problem in status_view.problems(overview):
            output.warn(problem, workspace.project.config.language)
