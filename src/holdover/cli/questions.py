"""ask, questions, answer, close and drop."""

import os
import sys
from contextlib import suppress

import click

from holdover.cli import arguments, output
from holdover.cli.place import Place, cwd
from holdover.core import discovery
from holdover.core.project import Project
from holdover.host import client, worktree
from holdover.questions import actions, assignment, delivery, describe, ids, plans, views
from holdover.questions.block import Block
from holdover.questions.entry import Entry, Source, Values
from holdover.questions.faults import find_faults
from holdover.questions.language import Field, label
from holdover.questions.registry import Registry
from holdover.questions.state import QuestionsState, RegistryState
from holdover.questions.store import RegistryFile
from holdover.text import inline
from holdover.text.errors import HoldoverError
from holdover.text.phrases import phrase

_OPTIONAL: tuple[Field, ...] = (
    "expect",
    "done_when",
    "context",
    "recommend",
    "if_unanswered",
    "due",
    "blocks",
)


@click.command()
@click.argument("text", required=False)
@click.option("--expect", help="What the user must provide or decide. Required.")
@click.option("--done-when", help="How we will know that the answer has been acted on. Required.")
@click.option("--context", help="What someone who has been away needs to know.")
@click.option("--option", multiple=True, help="A possible answer. Repeat it for each.")
@click.option("--recommend", help="What you would choose, and why.")
@click.option("--if-unanswered", help="What happens meanwhile.")
@click.option("--due", metavar="DATE", help="Only shown: nothing expires.")
@click.option("--blocks", help="The work that waits for the answer.")
@click.option(
    "--plan", metavar="FILE", help="A plan to validate. The user is given its scratchpad path."
)
@click.option(
    "--id",
    "question_id",
    metavar="ID",
    help="Reword this question, or with no TEXT just reopen it.",
)
def ask(
    text: str | None,
    option: tuple[str, ...],
    plan: str | None,
    question_id: str | None,
    **fields: str | None,
) -> None:
    """File a question for the user, and carry on.

    \b
    Example:
      holdover ask "Keep the v1 API?" --expect "yes or no" --done-when "docs/api.md says which"
    """
    place = Place()
    given = {
        name: inline.bounded(fields[name], f"--{name.replace('_', '-')}") for name in _OPTIONAL
    }
    values: Values = {name: [value] for name, value in given.items() if value}
    if text is not None or not question_id:
        values["question"] = [inline.required(text, "The question")]
    if option:
        values["option"] = [inline.required(value, "--option") for value in option]
    if plan:
        values["plan"] = [plans.to_scratchpad(place.project, plan)]
    file = RegistryFile(place.project)
    if not os.path.exists(place.project.registry):  # a new one would hide that there was another
        file.warnings += map(str, find_faults(file.load(), place.project, "en"))
    lane, folder = _lane(place.project)
    if question_id:
        entry, is_new = actions.put_again(file, ids.from_typed(question_id), values), False
    else:
        entry, is_new = actions.file_question(file, values, lane)
    if not entry.waits_for_user:
        outcome = (
            f"dropped: {entry['dropped']}" if entry["dropped"] else f"answered: {entry['answer']}"
        )
        when = entry["via"] or entry["closed"] or f"asked {entry['asked'] or 'on an unknown date'}"
        again = f"To put it to the user again, add --id {entry.id}."
        _report(file, f"{entry.id} asked the same, and was {outcome} ({when})\n{again}")
        return
    with suppress(
        HoldoverError
    ):  # the question is safe; this only decides which session its answer wakes
        assignment.note_asked(
            place.project, place.session, entry, folder if entry["lane"] == lane else ""
        )
    _report(file, f"{'Filed' if is_new else 'Updated'} {entry.id}.")
    if entry["blocks"] and place.ledgers.binding:
        _note_blocker(place, entry)
    if client.inside_claude():
        output.say(f"Go on with what does not depend on it. {delivery.how_it_is_shown()}")


@click.command()
@click.option(
    "--answered", is_flag=True, help="List those that have been answered or dropped instead."
)
@click.option("--all-projects", is_flag=True, help="Look in every project's registry.")
@output.json_option
def questions(answered: bool, all_projects: bool, as_json: bool) -> None:
    """Show the questions that wait for the user.

    \b
    Example:
      HOLDOVER=quiet claude -p "…"; holdover questions
    """
    here = Place().identified()
    listed: list[dict[str, object]] = []
    is_whole, is_empty = True, True
    projects = views.known_projects(here) if all_projects else [here]
    for each in projects:
        try:
            registry = RegistryFile(each).load_to_show()
        except HoldoverError as error:
            output.say(f"holdover: {error}", error=True)
            is_whole = False
            continue
        wanted = views.settled(registry) if answered else registry.open
        block = _block(registry, each)
        entries = views.each_entry_once(projects, each, wanted)
        if as_json:
            listed += [views.as_data(entry, each) for entry in entries]
        elif entries or (
            not answered
            and (block.faults or (not all_projects and (registry.open or block.settled)))
        ):
            if all_projects:
                output.say(
                    f"== {each.main}" if is_empty else f"\n== {each.main}", "cyan", bold=True
                )
            if answered:
                _show_answered(entries, block.language)
            else:
                _show_open(block)
            is_empty = False
        for warning in block.warnings() if as_json or answered else ():
            output.warn(warning)
    if as_json:
        output.say_json(listed)
    elif is_empty and is_whole:
        output.say(phrase("no_answered" if answered else "no_questions", here.config.language))
    sys.exit(0 if is_whole else 1)


@click.command()
@click.argument("question_id", metavar="ID")
@click.option(
    "--project",
    "folder",
    metavar="PATH",
    help="The project's folder or its name, if you are elsewhere.",
)
@output.json_option
def show(question_id: str, folder: str | None, as_json: bool) -> None:
    """Show one question in full, with its answer if it has one.

    \b
    Example:
      holdover show Q3
    """
    place = Place()
    file = RegistryFile(
        views.project_named(folder, place.project) if folder else place.identified()
    )
    registry = file.load_to_show()
    entry = actions.find(registry, ids.from_typed(question_id), file.project)
    if as_json:
        output.say_json(views.as_data(entry, file.project))
    else:
        output.say(describe.in_full(entry, Block(registry, file.project).language))


@click.command()
@click.argument("question_id", metavar="ID")
@click.argument("text")
@click.option("--via", metavar="WHERE", help="Where the user said it. Required of the agent.")
@click.option(
    "--project",
    "folder",
    metavar="PATH",
    help="The project's folder or its name, if you are elsewhere.",
)
def answer(question_id: str, text: str, via: str | None, folder: str | None) -> None:
    """Record the user's answer: their words, an option's number, or "recommended".

    \b
    Examples:
      holdover answer Q3 "Yes, until March"
      holdover answer Q3 2 --project ~/shop
      holdover answer Q3 "Yes" --via "their comment on the pull request"
    """
    is_agent, where = client.inside_claude(), inline.bounded(via, "--via")
    if is_agent and not where:
        hint = f'the user types "{question_id}: …" in the chat; to pass on what they said elsewhere, add --via WHERE'
        raise HoldoverError(
            "From inside Claude Code, an answer is recorded as relayed by the agent.", hint
        )
    place = Place()
    file = RegistryFile(
        views.project_named(folder, place.project) if folder else place.identified()
    )
    entry = _find(file, question_id)
    source: Source = "relayed" if is_agent else "terminal"
    result = actions.answer(file, entry, inline.required(text, "The answer"), source, where)
    with suppress(HoldoverError):  # the agent need not be told what it has just said itself
        if is_agent:
            taken = assignment.Assigner(file.project, place.session).take(result)
            QuestionsState(place.session).claim_telling(taken.news)
    spoken = file.project.config.language
    proof = [phrase("until_proved", spoken, result["done_when"])] if result["done_when"] else []
    _report(
        file,
        "\n".join(
            [
                phrase("answered_as", spoken, result.id, f"{result['answer']} ({result['via']})"),
                *proof,
            ]
        ),
    )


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
        raise HoldoverError(
            "A question is closed with one proof.", 'give either --evidence "…" or -- COMMAND'
        )
    file, ran = RegistryFile(Place().project), ""
    entry = actions.check_closable(_find(file, question_id), file.project)
    if command:
        from holdover.core import runner  # `ask` needs no subprocess

        run = runner.run(command)
        if run.exit_code:
            raise HoldoverError(
                f"The proof exited {run.exit_code}, so {entry.id} stays open.",
                "meet its criterion first",
            )
        ran = run.command
    entry = actions.close(file, entry, evidence=evidence, command=ran)
    if entry.settlement and not client.inside_claude():  # on the user's own word
        RegistryState(file.project.registry).note_reported(entry.settlement)
    _report(file, f"Closed {entry.id} ({entry['proof']}).")
    _tell_ledgers()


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
        raise HoldoverError(
            "Only the user can drop a question.", "run this in a terminal outside Claude Code"
        )
    file = RegistryFile(Place().project)
    entry = actions.drop(file, _find(file, question_id), inline.required(reason, "--reason"))
    _report(file, phrase("dropped", file.project.config.language, entry.id))
    _tell_ledgers()


def _find(file: RegistryFile, typed_id: str) -> Entry:
    return actions.find(file.load(), ids.from_typed(typed_id), file.project)


def _note_blocker(place: Place, question: Entry) -> None:
    from holdover.overview import waiting  # `ask` mostly does without the ledger's code

    try:
        if entry_id := waiting.note_blocker(place.ledgers, question):
            output.say(f"It stands in the ledger as {entry_id}, until it is closed.")
    except HoldoverError as error:
        output.warn(f"the question is filed, but the ledger does not say so. {error}")


def _tell_ledgers() -> None:
    from holdover.overview import waiting  # `ask` does without the ledger's code

    for error in waiting.resolve_waiting(Place().ledgers):
        output.warn(f"the ledger does not say so yet. {error}")


def _lane(here: Project) -> tuple[str, str]:
    """Its name and its folder. A subagent may work in a worktree of its own, within its parent's session."""
    tree = worktree.top(cwd())
    is_linked = tree not in ("", here.main) and worktree.main_tree(tree) == here.main
    if named := discovery.stated_lane() or here.lane:
        return named, here.root
    return (os.path.basename(tree), tree) if is_linked else ("", here.root)


def _block(registry: Registry, each: Project) -> Block:
    block = Block(registry, each, in_brief=False)
    block.add_unreported()
    return block


def _show_open(block: Block) -> None:
    text = block.text(sys.maxsize)
    if client.inside_claude() and (block.entries or block.settled):
        output.say(delivery.tagged(text))
    elif text:
        output.say(text)
    if unproved := [entry.summary for entry in block.unproved if entry not in block.settled]:
        output.say(
            "\n".join(
                [*[""] * bool(text), phrase("unproved", block.language, len(unproved)), *unproved]
            )
        )


def _show_answered(entries: list[Entry], spoken: str) -> None:
    rows = [
        (
            e.id,
            e["question"],
            e["answer"] or (e["dropped"] and f"({label('dropped', spoken)}) {e['dropped']}"),
            e["via"],
            e["proof"] or phrase("not_proved", spoken) * e.is_open,
        )
        for e in entries
    ]
    columns: tuple[Field, ...] = ("id", "question", "answer", "via", "proof")
    output.table([label(name, spoken) for name in columns], rows)


def _report(file: RegistryFile, text: str) -> None:
    output.say(text)
    for warning in file.warnings:
        output.warn(warning)
