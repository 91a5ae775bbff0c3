"""inbox: walks a person through every open question of every project."""

import os
import re
import sys
from contextlib import suppress
from dataclasses import dataclass

import click

from holdover import links
from holdover.cli import output
from holdover.cli.workspace import Workspace
from holdover.core import files, processes
from holdover.core.display import plain
from holdover.core.markdown import squeeze
from holdover.core.project import Project
from holdover.core.session import Session
from holdover.errors import HoldoverError
from holdover.host import client
from holdover.jobs import phone
from holdover.ledger.state import LedgerState
from holdover.questions import actions, answers
from holdover.questions.block import QuestionBlock, describe, option_lines
from holdover.questions.entry import Entry
from holdover.questions.language import translate
from holdover.questions.projects import each_entry_once, known_projects
from holdover.questions.registry import RegistryFile

_ON = 1
_BACK = -1
_COMMANDS = ("/skip", "/back", "/plan", "/withdraw", "/quit")
_SYNONYMS = {"/exit": "/quit", "q": "/quit", ":q": "/quit", "": "/skip"}


@dataclass
class Item:
    file: RegistryFile
    entry: Entry
    twins: list[Entry]
    language: str
    result: str = ""  # what the user was told once it was settled


@click.command()
def inbox() -> None:
    """Answer the open questions of all your projects.

    Pick with the arrow keys, or type an option's number or letter, "recommended" or your own words.
    Each answer is saved as you give it. Enter skips, "/back" returns, "/plan" shows the plan,
    "/withdraw REASON" withdraws the question, and "/quit" or Ctrl-C stops.
    """
    if client.inside_claude():
        hint = "run it in a terminal outside Claude Code"
        raise HoldoverError("The inbox is for the user.", hint)
    here = Workspace().identified()
    language = here.config.language
    phone.collect(here)  # what was answered on a phone is not asked again
    items, problems = _waiting(here)
    for problem in problems:
        output.warn(problem, language)
    if not items:
        output.say(translate("none_in_sight" if problems else "no_questions", language))
        return
    output.say(translate("inbox_keys", language, number=len(items)))
    for registry in {item.file.project.registry for item in items}:
        # While this process lives, an idle session waits a little longer for further answers.
        answers.INBOXES.put(registry, processes.find(os.getpid()))
    with suppress(click.Abort, KeyboardInterrupt, EOFError):
        _walk(items, language)
    phone.withdraw_settled(here)
    settled = len([item for item in items if item.result])
    output.say(f"\n{translate('tally', language, settled=settled, left=len(items) - settled)}")


def _waiting(here: Project) -> tuple[list[Item], list[str]]:
    """The overdue ones first, and why there may be others."""
    projects = known_projects(here)
    items, problems = [], []
    # This project's registry may have been lost, which is worth a warning.
    for project in projects if os.path.exists(here.registry) else [*projects, here]:
        file = RegistryFile(project)
        try:
            block = QuestionBlock(file.prepare_to_show(), project)
        except HoldoverError as error:
            problems.append(str(error))
            continue
        problems += block.warnings()
        for entry in each_entry_once(projects, project, block.entries):
            items.append(Item(file, entry, block.twins[entry], block.language))
    items.sort(key=lambda item: not item.entry.is_overdue)
    return items, list(dict.fromkeys(problems))


def _walk(items: list[Item], language: str) -> None:
    at = 0
    while at < len(items):
        item = items[at]
        where = " · ".join(filter(None, [item.file.project.main, item.entry["lane"]]))
        output.say(f"\n[{at + 1}/{len(items)}] {where}", "cyan", bold=True)
        _show(item)
        at = max(at + _settle(item, language, is_first=at == 0), 0)


def _has_menu() -> bool:
    return sys.stdin.isatty() and sys.stdout.isatty()


def _show(item: Item) -> None:
    listed = not _has_menu()
    text = describe(item.entry, item.language, twins=item.twins, with_options=listed)
    output.say_wrapped(text)
    if item.result:
        output.say(item.result, "green")


def _settle(item: Item, language: str, *, is_first: bool) -> int:
    """Take replies until one is saved or the user moves on. Returns the step to the next item."""
    while True:
        reply = _pick(item, language, is_first=is_first) if _has_menu() else _type(language)
        try:
            if step := _obey(item, reply, language):
                return step
        except HoldoverError as error:
            output.warn(f"{error.cause} {error.hint}".strip(), language)


def _obey(item: Item, reply: str, language: str) -> int:
    """Returns the step to the next item, or 0 to stay with this one."""
    match _read_reply(reply, item.entry, language):
        case "/skip", _:
            return _ON
        case "/back", _:
            return _BACK
        case "/quit", _:
            raise click.Abort
        case "/plan", _:
            _show_plan(item, language)
            return 0
        case "/withdraw", "":
            raise HoldoverError(translate("needs_reason", language))
        case "/withdraw", reason:
            entry = actions.drop(item.file, item.entry, reason)
            item.result = translate("dropped", language, id=entry.id)
            for error in links.resolve_waiting(LedgerState(Session(""), item.file.project)):
                output.warn(str(error), language)
        case _, text:
            entry = actions.answer(item.file, item.entry, text, "terminal")
            item.result = translate("answered_as", language, id=entry.id, answer=entry["answer"])
    output.say(item.result, "green")
    return _ON


def _read_reply(reply: str, entry: Entry, language: str) -> tuple[str, str]:
    """The command and what follows it, or else "" and the answer.

    A command may be cut short, as in /q. A mistyped one is refused, while a path is an answer.
    """
    reply = reply.strip()
    if squeeze(reply) in map(squeeze, entry.options):
        return "", reply
    if reply.lower() in _SYNONYMS:
        return _SYNONYMS[reply.lower()], ""
    found = re.fullmatch(r"(?s)(/(?:[A-Za-z]*|\?))(?:\s+(.*))?", reply)
    if not found or (len(found[1]) > 2 and os.path.exists(found[1])):
        return "", reply
    names = {name: name for name in _COMMANDS} | _SYNONYMS
    meant = {command for name, command in names.items() if name.startswith(found[1].lower())}
    if len(meant) != 1:
        cause = translate("no_command", language, typed=found[1], commands=", ".join(_COMMANDS))
        raise HoldoverError(cause, translate("if_an_answer", language))
    return meant.pop(), found[2] or ""


def _show_plan(item: Item, language: str) -> None:
    if not item.entry["plan"]:
        raise HoldoverError(translate("no_plan", language, id=item.entry.id))
    click.echo_via_pager(plain(files.read_text(item.entry["plan"])))


def _type(language: str) -> str:
    prompt = translate("your_answer", language)
    colon = translate("colon", language)
    return str(click.prompt(prompt, default="", show_default=False, prompt_suffix=colon))


def _pick(item: Item, language: str, *, is_first: bool) -> str:
    from holdover.cli.picker import pick  # prompt_toolkit is slow to load

    entry = item.entry
    replies = [str(number) for number in range(1, len(entry.options) + 1)]
    if any(option.isdigit() for option in entry.options):  # its text would win over a number
        replies = entry.options
    menu = dict(zip(replies, option_lines(entry, item.language), strict=True))
    if entry["recommend"]:
        menu["recommended"] = translate("accept", language)
    if entry["plan"]:
        menu["/plan"] = translate("read_plan", language)
    menu["/skip"] = translate("skip", language)
    if not is_first:
        menu["/back"] = translate("back", language)
    menu["/withdraw "] = translate("drop", language)
    menu["/quit"] = translate("quit", language)
    prompt = translate("your_answer", language) + translate("colon", language)
    return pick(menu, prompt, translate("arrows", language))
