"""ask, questions, answer, close and drop."""

import os
import sys

import click

from holdover.cli import arguments, output
from holdover.cli.place import Place, cwd
from holdover.core import discovery
from holdover.core.project import Project
from holdover.host import client, worktree
from holdover.questions import delivery, life, plans, views
from holdover.questions.block import Block
from holdover.questions.entry import Entry, Registry, Values
from holdover.questions.language import Field
from holdover.questions.store import RegistryFile
from holdover.text import inline
from holdover.text.errors import HoldoverError

_OPTIONAL: tuple[Field, ...] = ("expect", "done_when", "context", "recommend", "if_unanswered", "due", "blocks")


@click.command()
@click.argument("text")
@click.option("--expect", help="What the user must provide or decide. Required.")
@click.option("--done-when", help="How we will know that the answer has been acted on. Required.")
@click.option("--context", help="What someone who has been away needs to know.")
@click.option("--option", multiple=True, help="A possible answer. Repeat it for each.")
@click.option("--recommend", help="What you would choose, and why.")
@click.option("--if-unanswered", help="What happens meanwhile.")
@click.option("--due", metavar="DATE", help="Only shown: nothing expires.")
@click.option("--blocks", help="The work that waits for the answer.")
@click.option("--plan", metavar="FILE", help="A plan to validate. The user is given its scratchpad path.")
@click.option("--id", "question_id", metavar="ID", help="Reword this question, or put it to the user again.")
def ask(text: str, option: tuple[str, ...], plan: str | None, question_id: str | None, **fields: str | None) -> None:
    """File a question for the user, and carry on.

    \b
    Example:
      holdover ask "Keep the v1 API?" --expect "yes or no" --done-when "docs/api.md says which"
    """
    place = Place()
    given = {name: inline.bounded(fields[name], f"--{name.replace('_', '-')}") for name in _OPTIONAL}
    values: Values = {name: [value] for name, value in given.items() if value}
    values["question"] = [inline.required(text, "The question")]
    if option:
        values["option"] = [inline.required(value, "--option") for value in option]
    if plan:
        values["plan"] = [plans.to_scratchpad(place.project, plan)]
    file = RegistryFile(place.project)
    entry, is_new = life.ask(
        file, values, _lane(place.project), arguments.number(question_id, "Q") if question_id else 0
    )
    if not entry.waits_for_user:
        outcome = f"dropped: {entry['dropped']}" if entry["dropped"] else f"answered: {entry['answer']}"
        _report(
            file, f"{entry.id} asked the same, and was {outcome}\nTo put it to the user again, add --id {entry.id}."
        )
        return
    _report(file, f"{'Filed' if is_new else 'Updated'} {entry.id}.")
    if client.inside_claude():
        carry = "End your final report with the block that `holdover questions` prints."
        then = (
            carry if delivery.agent_carries_block() else "" if client.is_quiet() else "Holdover shows it to the user."
        )
        output.say(f"Go on with what does not depend on it. {then}".strip())


@click.command()
@click.option("--answered", is_flag=True, help="List those that have been answered or dropped instead.")
@click.option("--all-projects", is_flag=True, help="Look in every project's registry.")
@output.json_option
def questions(answered: bool, all_projects: bool, as_json: bool) -> None:
    """Show the questions that wait for the user.

    \b
    Example:
      HOLDOVER=quiet claude -p "…"; holdover questions
    """
    here = Place().project
    listed: list[dict[str, object]] = []
    is_whole, is_empty = True, True
    projects = views.known_projects(here) if all_projects else [here]
    for each in projects:
        try:
            registry = RegistryFile(each).load()
        except HoldoverError as error:
            output.say(f"holdover: {error}", error=True)
            is_whole = False
            continue
        wanted = [entry for entry in registry.entries if not entry.waits_for_user] if answered else registry.open
        entries = views.each_entry_once(projects, each, wanted)
        if as_json:
            listed += [views.as_data(entry, each) for entry in entries]
        elif entries or (registry.open and not answered and not all_projects):
            if all_projects:
                output.say(f"== {each.main}" if is_empty else f"\n== {each.main}", "cyan", bold=True)
            if answered:
                _show_answered(entries)
            else:
                _show_open(registry, each)
            is_empty = False
        for line, stray in registry.strays:
            output.warn(f"{registry.path}, line {line}, is not readable as an entry: {stray}")
    if as_json:
        output.say_json(listed)
    elif is_empty and is_whole:
        output.say(f"No {'answered' if answered else 'open'} questions.")
    sys.exit(0 if is_whole else 1)


@click.command()
@click.argument("question_id", metavar="ID")
@click.argument("text")
@click.option("--via", metavar="WHERE", help="Where the user said it. Required of the agent.")
def answer(question_id: str, text: str, via: str | None) -> None:
    """Record the user's answer.

    \b
    Examples:
      holdover answer Q3 "Yes, until March"
      holdover answer Q3 "Yes" --via "their comment on the pull request"
    """
    is_agent, where = client.inside_claude(), inline.bounded(via, "--via")
    if is_agent and not where:
        hint = f'the user types "{question_id}: …" in the chat; to pass on what they said elsewhere, add --via WHERE'
        raise HoldoverError("From inside Claude Code, an answer is recorded as relayed by the agent.", hint)
    file, number = RegistryFile(Place().project), arguments.number(question_id, "Q")
    result = life.answer(
        file, {number: inline.required(text, "The answer")}, "relayed" if is_agent else "terminal", where
    )[number]
    if isinstance(result, HoldoverError):
        raise result
    criterion = result["done_when"] or "that it was acted on"
    _report(file, f"{result.id} answered ({result['via']}). It stays open until this is proved: {criterion}")


@click.command(cls=arguments.RunsCommand)
@click.argument("question_id", metavar="ID")
@click.option("--evidence", help="Proof that no command can give. It is marked as asserted.")
def close(question_id: str, evidence: str | None, command: list[str]) -> None:
    """Prove an answered question's criterion, and retire it.

    \b
    Examples:
      holdover close Q3 -- grep -q "v1 stays" docs/api.md
      holdover close --evidence "the key shows as revoked in the console" Q3
    """
    evidence = inline.bounded(evidence, "--evidence")
    if bool(evidence) == bool(command):
        raise HoldoverError("A question is closed with one proof.", 'give either --evidence "…" or -- COMMAND')
    file, number, ran = RegistryFile(Place().project), arguments.number(question_id, "Q"), ""
    if command:
        from holdover.core import runner  # `ask` needs no subprocess

        life.closable(file.load(), number, file.project)
        run = runner.run(command)
        if run.exit_code:
            raise HoldoverError(
                f"The proof exited {run.exit_code}, so Q{number} stays open.", "meet its criterion first"
            )
        ran = run.command
    entry = life.close(file, number, evidence=evidence, command=ran)
    _report(file, f"Closed {entry.id} ({entry['proof']}).")


@click.command()
@click.argument("question_id", metavar="ID")
@click.option("--reason", required=True, help="Why it needs no answer.")
def drop(question_id: str, reason: str) -> None:
    """Retire a question without an answer. For the user alone.

    \b
    Example:
      holdover drop Q3 --reason "the feature was cancelled"
    """
    if client.inside_claude():
        raise HoldoverError("Only the user can drop a question.", "run this in a terminal outside Claude Code")
    file = RegistryFile(Place().project)
    _report(
        file, f"Dropped {life.drop(file, arguments.number(question_id, 'Q'), inline.required(reason, '--reason')).id}."
    )


def _lane(here: Project) -> str:
    """A subagent may work in a worktree of its own, within its parent's session."""
    tree = worktree.top(cwd())
    is_linked = tree not in ("", here.main) and worktree.main_tree(tree) == here.main
    return discovery.stated_lane() or here.lane or (os.path.basename(tree) if is_linked else "")


def _show_open(registry: Registry, each: Project) -> None:
    block = Block(registry, each)
    text = block.text(sys.maxsize) if block.entries else "\n".join(block.footnotes())
    output.say(text)
    for entry in block.unproved:
        output.say(delivery.answer_line(entry))


def _show_answered(entries: list[Entry]) -> None:
    rows = [
        (
            e.id,
            e["question"],
            e["answer"] or (e["dropped"] and f"(dropped) {e['dropped']}"),
            e["via"],
            e["proof"] or "not yet" * e.is_open,
        )
        for e in entries
    ]
    output.table(("Id", "Question", "Answer", "Came", "Proof"), rows)


def _report(file: RegistryFile, text: str) -> None:
    output.say(text)
    for warning in file.warnings:
        output.warn(warning)
