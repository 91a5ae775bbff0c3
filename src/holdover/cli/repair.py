"""repair: mends what can be mended without a guess, and keeps a copy of what it changes."""

import sys

import click

from holdover import links
from holdover.cli import output
from holdover.cli.workspace import Workspace
from holdover.core.merge import Mender
from holdover.errors import HoldoverError
from holdover.ledger import repairing as ledgers
from holdover.questions import repair as questions


@click.command()
@click.option("--dry-run", is_flag=True, help="Only say what would change.")
@click.option(
    "--from",
    "old_folder",
    metavar="PATH",
    default="",
    help="Where this project was, if Holdover cannot tell.",
)
def repair(dry_run: bool, old_folder: str) -> None:
    """Mend the ledgers and the registry after a merge or a move.

    Resolve merge conflicts in ledgers and the registry, and bring back lost questions.

    It exits 1 if something is left that only you can mend.
    """
    workspace = Workspace()
    mender = Mender(output.say, dry_run=dry_run)
    ledgers.mend(workspace.project, mender)
    try:
        questions.mend(workspace.project, mender, old_folder)
        links.mend(workspace.project, mender)
    except HoldoverError as error:
        mender.leave(str(error))
    for problem in mender.left:
        output.warn(problem)
    if not mender.has_mended and not mender.left:
        output.say("Nothing to repair.")
    if mender.left:
        sys.exit(1)
