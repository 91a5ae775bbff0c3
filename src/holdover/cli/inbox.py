"""inbox: walks a person through every open question of every project."""

import os
import sys
from contextlib import suppress
from dataclasses import dataclass

import click

from holdover.cli import output
from holdover.cli.place import Place
from holdover.host import client
from holdover.questions import actions, describe, views
from holdover.questions.block import Block
from holdover.questions.entry import Entry
from holdover.questions.state import RegistryState
from holdover.questions.store import RegistryFile
from holdover.text import files
from holdover.text.display import plain
from holdover.text.errors import HoldoverError
from holdover.text.phrases import phrase


@dataclass
class Item:
    file: RegistryFile
    block: Block
    entry: Entry
    result: str = ""  # what was said once it was settled


@click.command()
def inbox() -> None:
    """Answer the open questions of all your projects, overdue ones first.

    Pick with the arrow keys, or type a number, "recommended" or your own words. Each answer is saved as you give it.
    Enter skips, "/back" returns, "/plan" shows the plan, "/drop REASON" drops, and "/quit" or Ctrl-C stops.
    """
    if client.inside_claude():
        raise HoldoverError("The inbox is for the user.", "run it in a terminal outside Claude Code")
    place = Place()
    (queue, warnings), spoken = _waiting(place), place.project.config.language
    for warning in warnings:
        output.warn(warning, spoken)
    if not queue:
        output.say(phrase("none_in_sight" if warnings else "no_questions", spoken))
        return
    output.say(phrase("inbox_keys", spoken, len(queue)))
    _note_open(queue, is_open=True)
    try:
        with suppress(click.Abort, KeyboardInterrupt, EOFError):
            at = 0
            while at < len(queue):
                item = queue[at]
                lane = f" · {item.entry['lane']}" if item.entry["lane"] else ""
                output.say(f"\n[{at + 1}/{len(queue)}] {item.file.project.main}{lane}", "cyan", bold=True)
                at = max(at + _put(item, spoken, is_first=not at), 0)
    finally:
        _note_open(queue, is_open=False)
    settled = sum(bool(item.result) for item in queue)
    output.say(f"\n{phrase('tally', spoken, settled, len(queue) - settled)}")


def _waiting(place: Place) -> tuple[list[Item], list[str]]:
    """The questions, and why there may be others."""
    queue, warnings = [], list[str]()
    projects = views.known_projects(here := place.identified())
    for project in projects + [here] * (not os.path.exists(here.registry)):
        file = RegistryFile(project)
        try:
            block = Block(file.load_to_show(), project)
        except HoldoverError as error:
            warnings.append(str(error))
            continue
        warnings += block.warnings()
        queue += [Item(file, block, entry) for entry in views.each_entry_once(projects, project, block.entries)]
    return sorted(queue, key=lambda item: not item.entry.is_overdue), list(dict.fromkeys(warnings))


def _note_open(queue: list[Item], *, is_open: bool) -> None:
    """A session waits a little longer for further answers while the inbox is open."""
    for registry in {item.file.project.registry for item in queue}:
        with suppress(HoldoverError):
            RegistryState(registry).note_inbox(is_open=is_open)


def _put(item: Item, spoken: str, *, is_first: bool) -> int:
    """Ask until the reply is saved, or the question left. Says how far to move on: 1, or -1 to go back."""
    has_menu = sys.stdin.isatty() and sys.stdout.isatty()
    output.say_wrapped(
        describe.question(
            item.entry, item.block.language, twins=item.block.twins[item.entry], with_options=not has_menu
        )
    )
    if item.result:
        output.say(item.result, "green")
    while True:
        reply = _reply(item, spoken, has_menu=has_menu, is_first=is_first).strip()
        try:
            match reply.split(None, 1):
                case [] | ["/skip"]:
                    return 1
                case ["/back"]:
                    return -1
                case ["/quit", *_]:
                    raise click.Abort
                case ["/plan"]:
                    click.echo_via_pager(plain(files.read_text(item.entry["plan"])))
                    continue
                case ["/drop"]:
                    raise HoldoverError(phrase("needs_reason", spoken))
                case ["/drop", reason]:
                    item.result = phrase("dropped", spoken, actions.drop(item.file, item.entry, reason).id)
                case _:
                    result = actions.answer(item.file, item.entry, reply, "terminal")
                    item.result = phrase("answered_as", spoken, result.id, result["answer"])
        except HoldoverError as error:
            output.warn(f"{error.cause} {error.hint}".strip(), spoken)
        else:
            output.say(item.result, "green")
            return 1


def _reply(item: Item, spoken: str, *, has_menu: bool, is_first: bool) -> str:
    if not has_menu:
        return str(click.prompt(phrase("your_answer", spoken), default="", show_default=False))
    from holdover.cli.picker import pick  # slow to load

    entry = item.entry
    # An option whose own text is a number would win over its place, so such a menu fills in the texts.
    by_text = any(option.isdigit() for option in entry.options)
    replies = entry.options if by_text else map(str, range(1, len(entry.options) + 1))
    menu = dict(zip(replies, describe.options(entry, item.block.language), strict=True))
    actions = {"recommended": entry["recommend"] and "accept", "/plan": entry["plan"] and "read_plan", "/skip": "skip"}
    actions |= {"/back": "" if is_first else "back", "/drop ": "drop", "/quit": "quit"}
    menu |= {reply: phrase(key, spoken) for reply, key in actions.items() if key}
    return pick(menu, phrase("your_answer", spoken) + phrase("colon", spoken), phrase("arrows", spoken))
