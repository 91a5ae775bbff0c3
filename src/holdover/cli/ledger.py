"""The ledger's commands."""

import os
import sys
from collections.abc import Callable
from contextlib import suppress
from datetime import date
from typing import TypeVar

import click

from holdover.cli import arguments, output
from holdover.cli.place import Place, cwd
from holdover.cli.recheck import recheck
from holdover.core.session import sessions
from holdover.ledger import freshness, report, rules, shelf
from holdover.ledger.reader import CORE_KINDS, OpenEntry, ending_of
from holdover.ledger.verifying import Verification
from holdover.ledger.writer import Writer, scaffold
from holdover.questions import views
from holdover.text import inline, markdown, secrets
from holdover.text.document import Document
from holdover.text.errors import HoldoverError
from holdover.text.update import update

T = TypeVar("T")
_ABOUT_CORE = (
    "Commit it with the code. Core is for what every subagent and later session must follow word for word:\n"
    '  holdover ledger core paths|names|constraints|style "…"'
)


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


ledger.add_command(recheck)
_name_argument = click.argument("name", metavar="[ID]", required=False)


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
    output.say(f"Created {path}\n{_ABOUT_CORE}")
    _bind(place, path)
    with suppress(HoldoverError):  # `_bind` has said so
        place.ledgers.keep_request(path)
        shelf.survey(place.ledgers, unfinished_only=True)


@ledger.command()
@click.argument("name", metavar="ID")
def use(name: str) -> None:
    """Bind this session to a ledger, by its id or its path in the project."""
    place = Place()
    found = shelf.load(shelf.resolve(place.project, name))
    place.ledgers.bind(found.path)
    output.say(f"Using {found.path}\nGoal: {found.goal}\nNext: {found.next or '(not set)'}")
    if found.conflict:
        output.warn(report.conflict_note(found))


@ledger.command()
@_name_argument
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
    """List the project's ledgers, and from the main work tree those of its lanes. A star marks the one in use."""
    place = Place()
    ledgers, errors = shelf.survey(place.ledgers)
    bound = shelf.bound(place.ledgers)
    owned = [(place.ledgers, found) for found in ledgers] + shelf.in_lanes(place.project)
    rows = [
        report.summary(found, shelf.name_of(state.project, found.path)) | {"lane": state.project.lane}
        for state, found in owned
    ]
    if as_json:
        output.say_json([{**row, "bound": row["path"] == bound} for row in rows])
    elif rows:
        marks = [" *" if row["path"] == bound else f" (lane {row['lane']})" * bool(row["lane"]) for row in rows]
        cells = [
            (row["id"] + mark, row["state"], row["goal"], row["next"]) for row, mark in zip(rows, marks, strict=True)
        ]
        output.table(("Id", "State", "Goal", "Next"), cells)
    else:
        output.say("No ledgers.")
    for error in errors:
        output.warn(str(error))


@ledger.command()
@_name_argument
@output.json_option
def show(name: str | None, as_json: bool) -> None:
    """Print the ledger, with each claim in its newest state."""
    place = Place()
    found = place.ledger(name)
    doubts = freshness.doubts(found, place.ledgers)
    if as_json:
        output.say_json(report.as_data(found, doubts, shelf.name_of(place.project, found.path)))
    else:
        output.say(report.whole(found, doubts))


@ledger.command("report")
@_name_argument
def print_report(name: str | None) -> None:
    """Print the report that `done` prints, for a ledger in any state."""
    place = Place()
    found = place.ledger(name)
    outcome = found.next if found.ending else f"Not finished. Next: {found.next or '(not set)'}"
    output.say(report.final(found, freshness.doubts(found, place.ledgers), place.ledgers.request(found.path), outcome))


@ledger.command()
@_name_argument
@click.option("--all", "every", is_flag=True, help="Every ledger of the project.")
@output.json_option
def check(name: str | None, every: bool, as_json: bool) -> None:
    """Say what the ledger lacks, by line. Exits 1 for more than a warning."""
    place = Place()
    ledgers, errors = shelf.survey(place.ledgers) if every else ([place.ledger(name)], [])
    results = {
        found.path: rules.check(place.linked(found), freshness.doubts(found, place.ledgers)) for found in ledgers
    }
    if as_json:
        output.say_json([{**vars(finding), "path": path} for path, findings in results.items() for finding in findings])
    for path, findings in {} if as_json else results.items():
        lines = [f"line {f.line}: {'warning: ' * f.is_warning}{f.message}" for f in findings]
        output.say("\n".join([path, *(lines or ["Nothing is lacking."])]))
    for error in errors:
        output.say(f"holdover: {error}", error=True)
    sys.exit(bool(errors) or not all(finding.is_warning for findings in results.values() for finding in findings))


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
    found = place.ledger()
    shelf.refuse_conflict(path := found.path, found.conflict)
    shelf.refuse_ended(found)
    folder, *names = (_from_root(place, file) for file in (cwd(), *files))
    verification = Verification(place.ledgers, path, [names], "" if folder == "." else folder)
    run = verification.execute(command) if command else None
    if run and run.exit_code:
        entry_id = _change(place, lambda writer: writer.add_failure(claim, run), path)
        output.say(
            f"Not verified: exit {run.exit_code}. It stands under Open as {entry_id} until a run passes.", error=True
        )
        sys.exit(run.exit_code if run.exit_code < 256 else 1)
    basis = verification.verifier(names, review)
    _change(place, lambda writer: writer.add_claim(claim, basis, covers, gap, clears_failure=bool(run)), path)
    output.say(secrets.mask(f"Verified: {claim} | verifier: {basis}"))


@ledger.command()
@click.argument("claim")
@click.option("--reason", required=True, help="Why it no longer needs to hold.")
def retire(claim: str, reason: str) -> None:
    """Withdraw a claim. A new line says so, and the old ones stay."""
    claim, reason = inline.required(claim, "The claim"), inline.required(reason, "--reason")
    _change(Place(), lambda writer: writer.retire(claim, reason))
    output.say(f"Retired: {claim}")


@ledger.command("open")
@click.argument("text")
@click.option("--owner", help="Who will settle it.")
@click.option("--probe", help="The next thing to try. It is never run.")
@click.option("--question", metavar="ID", help="The filed question that it waits for. It is resolved when that closes.")
def open_entry(text: str, owner: str | None, probe: str | None, question: str | None) -> None:
    """Note something unresolved, with its owner, its next probe or its question."""
    place, number = Place(), arguments.number(question, "Q") if question else 0
    if number and number not in views.states(place.project):
        raise HoldoverError(f"There is no question Q{number}.", "`holdover questions` lists the open ones")
    fields = inline.required(text, "The entry"), inline.bounded(owner, "--owner"), inline.bounded(probe, "--probe")

    def add(writer: Writer) -> OpenEntry:
        entry_id = writer.add_open(*fields, f"Q{number}" * bool(number))
        entry = next(entry for entry in place.linked(writer.reread()).open if entry.id == entry_id)
        if not (any(fields[1:]) or entry.questions):
            raise HoldoverError(
                "An open entry needs someone or something to settle it.", "add --owner, --probe or --question"
            )
        return entry

    entry = _change(place, add)
    output.say(f"Opened {entry.id}.{f' {entry.questions}.' * bool(entry.questions)}")
    if entry.waits_for_user_unasked:
        ask = f'holdover ask "…" --expect "…" --done-when "…" --blocks {entry.id}'
        output.say(f"The user is not shown the ledger. To put this to them, file it: {ask}")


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
        found = place.linked(writer.ledger)
        doubts = freshness.doubts(found, place.ledgers)
        if obstacles := rules.obstacles(found, doubts, accept_gaps=accept_gaps):
            raise HoldoverError("\n- ".join(["The task is not done:", *obstacles[:30]]))
        has_gaps = bool(rules.gaps(found, doubts))
        text = report.final(found, doubts, place.ledgers.request(found.path), f"Covered by: {covers_goal}")
        text += "\n\nThe gaps above are accepted." * has_gaps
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
    path = path or shelf.current(place.ledgers)
    result = shelf.change(place.project, path, change, may_be_ended=may_be_ended)
    if place.session.folder and not shelf.bound(place.ledgers):  # to write in it is to use it
        _bind(place, path)
    return result


def _bind(place: Place, path: str) -> None:
    try:
        place.ledgers.bind(path)
    except HoldoverError as error:
        output.warn(f"the ledger is saved, but this session is not bound to it. {error}")


def _from_root(place: Place, path: str) -> str:
    return os.path.relpath(os.path.realpath(path), place.project.root).replace(os.sep, "/")


def _substantial(text: str, name: str) -> str:
    if markdown.is_placeholder(text := inline.required(text, name)):
        raise HoldoverError(f'{name} says nothing: "{text}".', "say it in a few words")
    return text


def _action(text: str) -> str:
    if ending_of(action := _substantial(text, "Next")):
        raise HoldoverError("That Next would read as the end of the task.", "use `holdover ledger done`, or reword it")
    if sum(bool(markdown.BULLET.match(line)) for line in action.split("\n")) > 1:
        raise HoldoverError("Next is one action.", "put the others under Open")
    if fault := rules.fault_of(action):
        output.warn(fault)
    return action
