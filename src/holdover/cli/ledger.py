"""The ledger's commands."""

import os
import sys
from collections.abc import Callable
from datetime import date
from typing import TypeVar

import click

from holdover.cli import arguments, output
from holdover.cli.place import Place
from holdover.core import runner
from holdover.core.session import sessions
from holdover.ledger import freshness, report, rules, shelf
from holdover.ledger.reader import CORE_KINDS, Ledger, ending_of
from holdover.ledger.writer import Writer, scaffold, verifier
from holdover.text import inline, markdown
from holdover.text.document import Document
from holdover.text.errors import HoldoverError
from holdover.text.update import update

T = TypeVar("T")


@click.group()
def ledger() -> None:
    """Keep a long task's Goal, Core, Verified, Open and Next.

    \b
    Example:
      holdover ledger new cache --goal "GET /users is served from a cache" --next "Add get() to src/cache.py"
      holdover ledger core constraints "no new dependency"
      holdover ledger verify "hits skip the database" --covers "one process" --not "expiry" -- pytest -q
      holdover ledger done --covers-goal "the one claim is the Goal" --accept-gaps
    """


@ledger.command()
@click.argument("ledger_id", metavar="ID")
@click.option("--goal", required=True, help="One sentence: the deliverable, not the activity.")
@click.option("--next", "next_action", help="The first action, fit to be run with no other context.")
def new(ledger_id: str, goal: str, next_action: str | None) -> None:
    """Start a ledger, and bind this session to it."""
    place = Place()
    path = shelf.path_of(place.project, ledger_id)
    text = scaffold(ledger_id, _substantial(goal, "--goal"), _action(next_action) if next_action else "")

    def create(document: Document) -> None:
        if not document.is_blank:
            raise HoldoverError(f"Ledger {ledger_id} exists.", f"`holdover ledger use {ledger_id}`, or pick another id")
        document.rewrite(text)

    update(path, create)
    output.say(f"Created {path}")
    _bind(place, path)


@ledger.command()
@click.argument("name", metavar="ID")
def use(name: str) -> None:
    """Bind this session to a ledger, by its id or its path in the project."""
    place = Place()
    found = shelf.load(shelf.resolve(place.project, name))
    place.ledgers.bind(found.path)
    output.say(f"Using {found.path}\nGoal: {found.goal}\nNext: {found.next or '(not set)'}")


@ledger.command()
@click.argument("name", metavar="[ID]", required=False)
def unbind(name: str | None) -> None:
    """Undo `use`. The file is left alone, and one outside the ledger root is no longer offered or writable."""
    place = Place()
    named = name and place.project.own_file(os.path.abspath(name))
    path = named if named in place.ledgers.elsewhere else name and shelf.resolve(place.project, name)
    if not (path := path or place.ledgers.binding):
        raise HoldoverError("No ledger is bound here.", "name one: `holdover ledger list` shows them")
    place.ledgers.unbind(path, sessions(place.project.root))
    output.say(f"No longer using {path}")


@ledger.command("list")
@output.json_option
def list_ledgers(as_json: bool) -> None:
    """List the project's ledgers. A star marks the one in use."""
    place = Place()
    ledgers, errors = shelf.survey(place.ledgers)
    bound = shelf.bound(place.ledgers)
    rows = [report.summary(found, shelf.name_of(place.project, found.path)) for found in ledgers]
    if as_json:
        output.say_json([{**row, "bound": row["path"] == bound} for row in rows])
    elif rows:
        cells = [(row["id"] + " *" * (row["path"] == bound), row["state"], row["goal"], row["next"]) for row in rows]
        output.table(("Id", "State", "Goal", "Next"), cells)
    else:
        output.say("No ledgers.")
    for error in errors:
        output.warn(str(error))


@ledger.command()
@output.json_option
def show(as_json: bool) -> None:
    """Print the ledger, with its stale claims marked."""
    place = Place()
    found = shelf.load(shelf.current(place.ledgers))
    stale = freshness.stale_claims(found, place.project)
    if as_json:
        output.say_json(report.as_data(found, stale, shelf.name_of(place.project, found.path)))
    else:
        output.say(report.whole(found, stale))


@ledger.command()
@output.json_option
def check(as_json: bool) -> None:
    """Say what the ledger lacks, by line. Exits 1 for more than a warning."""
    place = Place()
    found = shelf.load(shelf.current(place.ledgers))
    findings = rules.check(found, freshness.stale_claims(found, place.project))
    if as_json:
        output.say_json([vars(finding) for finding in findings])
    else:
        lines = [f"line {f.line}: {'warning: ' * f.is_warning}{f.message}" for f in findings]
        output.say("\n".join([found.path, *(lines or ["Nothing is lacking."])]))
    sys.exit(0 if all(finding.is_warning for finding in findings) else 1)


@ledger.command()
@click.argument("kind", type=click.Choice(list(CORE_KINDS), case_sensitive=False))
@click.argument("text")
@click.option("--replaces", help="The words of the anchor that this supersedes. That one is kept.")
def core(kind: str, text: str, replaces: str | None) -> None:
    """Add an anchor, which every subagent gets word for word."""
    anchor, old = inline.required(text, "The anchor"), inline.bounded(replaces, "--replaces")
    _change(Place(), lambda writer: writer.add_anchor(kind, anchor, old))
    output.say("Added to Core.")


@ledger.command(cls=arguments.RunsCommand)
@click.argument("claim")
@click.option("--covers", required=True, help="What the verifier does check.")
@click.option("--not", "gap", required=True, help='What it does not, or "none".')
@click.option("--path", "files", multiple=True, help="A file or folder whose change makes the claim stale.")
@click.option("--review", help="What you read, in place of a command. It is labelled as asserted, not run.")
def verify(claim: str, covers: str, gap: str, files: tuple[str, ...], review: str | None, command: list[str]) -> None:
    """Run a verifier, and record the claim if it exits 0.

    \b
    Example:
      holdover ledger verify "login works" --covers "password" --not "SSO" --path src/auth -- pytest tests/auth
    """
    claim, covers = inline.required(claim, "The claim"), inline.required(covers, "--covers")
    gap, review = inline.required(gap, "--not", 'name the gap, or say "none"'), inline.bounded(review, "--review")
    if bool(review) == bool(command):
        raise HoldoverError("A claim needs one verifier.", 'give either -- COMMAND or --review "…"')
    place = Place()
    path = shelf.current(place.ledgers)
    _refuse_if_ended(shelf.load(path))
    names = [os.path.relpath(os.path.realpath(file), place.project.root).replace(os.sep, "/") for file in files]
    digest = freshness.Hasher(place.project, path).digest(names)  # before the run: a later edit was not verified
    run = runner.run(command) if command else None
    if run and run.exit_code:
        entry_id = _change(place, lambda writer: writer.add_failure(claim, run), path)
        output.say(
            f"Not verified: exit {run.exit_code}. It stands under Open as {entry_id} until a run passes.", error=True
        )
        sys.exit(run.exit_code if run.exit_code < 256 else 1)
    basis = verifier(run, review, names, digest)
    _change(place, lambda writer: writer.add_claim(claim, basis, covers, gap, clears_failure=bool(run)), path)
    output.say(f"Verified: {claim} | verifier: {basis}")


@ledger.command("open")
@click.argument("text")
@click.option("--owner", help="Who will settle it.")
@click.option("--probe", help="The next thing to try. It is never run.")
def open_entry(text: str, owner: str | None, probe: str | None) -> None:
    """Note something unresolved, with its owner or its next probe."""
    fields = inline.required(text, "The entry"), inline.bounded(owner, "--owner"), inline.bounded(probe, "--probe")
    if not any(fields[1:]):
        raise HoldoverError("An open entry needs someone or something to settle it.", "add --owner or --probe")
    output.say(f"Opened {_change(Place(), lambda writer: writer.add_open(*fields))}.")


@ledger.command()
@click.argument("entry_id", metavar="ID")
@click.argument("text")
def resolve(entry_id: str, text: str) -> None:
    """Settle an open entry, such as O2, with what was found."""
    number, text = arguments.number(entry_id, "O"), inline.required(text, "The resolution")
    output.say(f"Resolved {_change(Place(), lambda writer: writer.settle(number, 'resolved', text)).id}.")


@ledger.command()
@click.argument("entry_id", metavar="ID")
@click.option("--reason", required=True, help="Why the task can end without it.")
def defer(entry_id: str, reason: str) -> None:
    """Put an open entry off, so that it no longer stops `done`."""
    number, reason = arguments.number(entry_id, "O"), inline.required(reason, "--reason")
    output.say(f"Deferred {_change(Place(), lambda writer: writer.settle(number, 'deferred', reason)).id}.")


@ledger.command("next")
@click.argument("text")
def set_next(text: str) -> None:
    """Replace Next with one action. This also reopens an ended ledger."""
    action = _action(text)
    _change(Place(), lambda writer: writer.set_next(action), may_be_ended=True)
    output.say(f"Next: {action}")


@ledger.command()
@click.option("--covers-goal", required=True, help="How the claims, together, cover the Goal.")
@click.option("--accept-gaps", is_flag=True, help="Accept what the claims do not cover.")
def done(covers_goal: str, accept_gaps: bool) -> None:
    """Finish the task, if it is finished, and print the final report."""
    place, covers_goal = Place(), inline.required(covers_goal, "--covers-goal")

    def finish(writer: Writer) -> str:
        stale = freshness.stale_claims(writer.ledger, place.project)
        if obstacles := rules.obstacles(writer.ledger, stale, accept_gaps=accept_gaps):
            raise HoldoverError("\n- ".join(["The task is not done:", *obstacles[:30]]))
        has_gaps = bool(rules.gaps(writer.ledger, stale))
        text = report.final(writer.ledger, stale, covers_goal, gaps_accepted=has_gaps)
        writer.set_next(f"Done ({date.today()}{', gaps accepted' * has_gaps}): {covers_goal}")
        return text

    output.say(_change(place, finish))


@ledger.command()
@click.option("--reason", required=True, help="Why the task ends unfinished.")
def abandon(reason: str) -> None:
    """End the task unfinished. The file stays, and is no longer offered."""
    text = f"Abandoned ({date.today()}): {inline.required(reason, '--reason')}"
    _change(Place(), lambda writer: writer.set_next(text))
    output.say(text)


def _change(place: Place, change: Callable[[Writer], T], path: str = "", *, may_be_ended: bool = False) -> T:
    def apply(document: Document) -> T:
        if document.is_blank:
            raise HoldoverError(f"The ledger {document.path} is empty, or gone.", "start it with `holdover ledger new`")
        writer = Writer(document)
        if not shelf.is_ledger_file(place.project, writer.ledger):
            raise HoldoverError(f"{document.path} is not a ledger, and is left alone.", "`holdover ledger unbind`")
        if not may_be_ended:
            _refuse_if_ended(writer.ledger)
        return change(writer)

    path = path or shelf.current(place.ledgers)
    result = update(path, apply)
    if place.session.folder and not shelf.bound(place.ledgers):  # to write in it is to use it
        _bind(place, path)
    return result


def _bind(place: Place, path: str) -> None:
    try:
        place.ledgers.bind(path)
    except HoldoverError as error:
        output.warn(f"the ledger is saved, but this session is not bound to it. {error}")


def _refuse_if_ended(found: Ledger) -> None:
    if found.ending:
        raise HoldoverError(f"{found.path} is {found.ending}.", '`holdover ledger next "…"` reopens it')


def _substantial(text: str, name: str) -> str:
    if markdown.is_placeholder(text := inline.required(text, name)):
        raise HoldoverError(f'{name} says nothing: "{text}".', "say it in a few words")
    return text


def _action(text: str) -> str:
    if ending_of(action := _substantial(text, "Next")):
        raise HoldoverError("That Next would read as the end of the task.", "use `holdover ledger done`, or reword it")
    if sum(bool(markdown.BULLET.match(line)) for line in action.split("\n")) > 1:
        raise HoldoverError("Next is one action.", "put the others under Open")
    if rules.is_vague(action):
        output.warn(rules.VAGUE)
    return action
