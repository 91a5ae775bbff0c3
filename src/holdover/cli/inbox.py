"""inbox: walks a person through every open question of every project."""

import click

from holdover.cli import output
from holdover.cli.place import Place
from holdover.host import client
from holdover.questions import life, views
from holdover.questions.block import Block
from holdover.questions.entry import Entry
from holdover.questions.store import RegistryFile
from holdover.text.display import count
from holdover.text.errors import HoldoverError


@click.command()
def inbox() -> None:
    """Answer the open questions of all your projects, one by one.

    Each answer is saved as you give it. Enter skips, "/drop REASON" drops, and "/quit" or Ctrl-C stops.
    """
    if client.inside_claude():
        raise HoldoverError("The inbox is for the user.", "run it in a terminal outside Claude Code")
    queue = _waiting()
    if not queue:
        output.say("No open questions.")
        return
    output.say(f'{count(len(queue), "question")}. Enter skips, "/drop REASON" drops, "/quit" stops.')
    settled = 0
    for position, (file, block, entry) in enumerate(queue, 1):
        lane = f", lane {entry['lane']}" if entry["lane"] else ""
        output.say(f"\n[{position}/{len(queue)}] {file.project.main}{lane}", "cyan", bold=True)
        output.say(block.describe(entry))
        try:
            settled += _settle(file, entry)
        except click.Abort:
            break
    output.say(f"\n{settled} settled, {len(queue) - settled} still open.")


def _waiting() -> list[tuple[RegistryFile, Block, Entry]]:
    queue = []
    projects = views.known_projects(Place().project)
    for project in projects:
        file = RegistryFile(project)
        try:
            block = Block(file.load(), project)
        except HoldoverError as error:
            output.warn(str(error))
            continue
        queue += [(file, block, entry) for entry in views.each_entry_once(projects, project, block.entries)]
    return queue


def _settle(file: RegistryFile, entry: Entry) -> bool:
    """Ask until the reply is saved, or the question skipped."""
    while reply := click.prompt("Your answer", default="", show_default=False).strip():
        command, _, reason = reply.partition(" ")
        try:
            if command == "/quit":
                raise click.Abort
            if command != "/drop":
                result = life.answer(file, {entry.number: reply}, "terminal")[entry.number]
                if isinstance(result, HoldoverError):
                    raise result
            elif reason.strip():
                life.drop(file, entry.number, reason.strip())
            else:
                raise HoldoverError("A drop needs its reason.", "/drop the feature was cancelled")
        except HoldoverError as error:
            output.warn(str(error))
        else:
            output.say(f"{entry.id} {'dropped' if command == '/drop' else 'answered'}.", "green")
            return True
    return False
