"""ask, questions, show, answer, close and drop."""

import sys
from dataclasses import dataclass
from pathlib import Path

import click

from holdover.cli import arguments, output
from holdover.cli.workspace import Workspace
from holdover.core import markdown
from holdover.core.project import Project, current_folder
from holdover.errors import HoldoverError
from holdover.host import client
from holdover.questions import actions, answers, delivery
from holdover.questions.block import QuestionBlock, acknowledge, find_faults, in_full
from holdover.questions.entry import Entry, Values
from holdover.questions.language import Field, label, translate
from holdover.questions.projects import each_entry_once, known_projects, project_named
from holdover.questions.registry import RegistryFile, settled
from holdover.questions.replies import typed_id

_OPTIONAL: tuple[Field, ...] = (
    "expect",
    "done_when",
    "context",
    "recommend",
    "if_unanswered",
    "due",
    "blocks",
)
_project_option = click.option(
    "--project",
    "folder",
    metavar="PATH",
    help="The project's folder or its name, if you are elsewhere.",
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
    workspace = Workspace()
    values = _given_values(fields, option)
    if text is not None or not question_id:
        values["question"] = [markdown.required(text, "The question")]
    if plan:
        values["plan"] = [actions.plan_in_scratchpad(workspace.project, plan)]
    file = RegistryFile(workspace.project)
    if not Path(workspace.project.registry).exists():  # a new one would hide that there was another
        file.warnings += map(str, find_faults(file.load(), workspace.project, "en"))
    lane, folder = answers.lane_at(current_folder(), workspace.project)
    is_new = False
    if question_id:
        entry = actions.put_again(file, typed_id(question_id), values)
    else:
        entry, is_new = actions.file_question(file, values, lane)
    if not entry.waits_for_user:
        _report(file, _settled_already(entry))
        return
    lane_folder = folder if entry["lane"] == lane else ""
    by_run = bool(client.tick())
    answers.note_asked(workspace.project, workspace.session.id, entry, lane_folder, by_run=by_run)
    _report(file, f"Filed {entry.id}." if is_new else f"Updated {entry.id}.")
    if is_new and entry["earlier"]:
        earlier = "; ".join(entry.all_of("earlier"))
        output.say(f"It was asked before. That answer does not hold for this time: {earlier}")
    if entry["blocks"]:
        _note_blocker(workspace, entry)
    if client.inside_claude():
        output.say(f"Go on with what does not depend on it. {delivery.how_it_is_shown()}")


def _given_values(fields: dict[str, str | None], options: tuple[str, ...]) -> Values:
    values: Values = {}
    for name in _OPTIONAL:
        if value := markdown.bounded(fields[name], f"--{name.replace('_', '-')}"):
            values[name] = [value]
    if options:
        values["option"] = [markdown.required(option, "--option") for option in options]
    return values


def _settled_already(entry: Entry) -> str:
    when = entry["via"] or f"asked {entry['asked'] or 'on an unknown date'}"
    again = f"To put it to the user again, add --id {entry.id}."
    return f"{entry.id} asked the same, and was answered: {entry.answer} ({when})\n{again}"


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
    here = Workspace().identified()
    projects = known_projects(here) if all_projects else [here]
    listings = []
    for project in projects:
        try:
            listings.append(_listing(project, projects, answered=answered))
        except HoldoverError as error:
            output.say(f"holdover: {error}", error=True)
    is_whole = len(listings) == len(projects)
    if as_json:
        output.say_json([_data(entry, each.project) for each in listings for entry in each.entries])
    elif not _show_all(listings, answered=answered, with_titles=all_projects) and is_whole:
        output.say(translate("no_answered" if answered else "no_questions", here.config.language))
    if as_json or answered:  # a block has its warnings in it
        for listing in listings:
            for warning in listing.block.warnings():
                output.warn(warning)
    if not is_whole:
        sys.exit(1)


@dataclass(frozen=True)
class _Listing:
    project: Project
    entries: list[Entry]
    block: QuestionBlock


def _listing(project: Project, projects: list[Project], *, answered: bool) -> _Listing:
    registry = RegistryFile(project).prepare_to_show()
    block = QuestionBlock(registry, project, in_brief=False)
    block.add_unreported()
    wanted = settled(registry) if answered else registry.open
    return _Listing(project, each_entry_once(projects, project, wanted), block)


def _show_all(listings: list[_Listing], *, answered: bool, with_titles: bool) -> bool:
    """Returns whether there was anything to show."""
    if answered:
        shown = [each for each in listings if each.entries]
    elif with_titles:
        shown = [each for each in listings if each.entries or each.block.faults]
    else:
        shown = [each for each in listings if each.entries or each.block.text()]
    for listing in shown:
        if listing is not shown[0]:
            output.say()
        if with_titles:
            output.say(f"== {listing.project.main}", "cyan", bold=True)
        if answered:
            _show_answered(listing.entries, listing.block.language)
        else:
            _show_open(listing.block)
    return bool(shown)


@click.command()
@click.argument("question_id", metavar="ID")
@_project_option
@output.json_option
def show(question_id: str, folder: str | None, as_json: bool) -> None:
    """Show one question in full, with its answer if it has one.

    \b
    Example:
      holdover show Q3
    """
    file = _file_of(Workspace(), folder)
    registry = file.prepare_to_show()
    entry = actions.find(registry, typed_id(question_id), file.project)
    if as_json:
        output.say_json(_data(entry, file.project))
    else:
        output.say(in_full(entry, QuestionBlock(registry, file.project).language))


@click.command()
@click.argument("question_id", metavar="ID")
@click.argument("text")
@click.option("--via", metavar="WHERE", help="Where the user said it. Required of the agent.")
@_project_option
def answer(question_id: str, text: str, via: str | None, folder: str | None) -> None:
    """Record the user's answer to a question.

    It is their own words, an option's number, or "recommended". What the agent records is shown as
    its word, unless it stands word for word in the user's last prompt.

    \b
    Examples:
      holdover answer Q3 "Yes, until March"
      holdover answer Q3 2 --project ~/shop
      holdover answer Q3 "Yes" --via "their comment on the pull request"
    """
    is_agent = client.inside_claude()
    where = markdown.bounded(via, "--via")
    if is_agent and not where:
        cause = "From inside Claude Code, an answer is recorded as relayed by the agent."
        in_chat = f'the user types "{question_id}: …" in the chat'
        raise HoldoverError(
            cause, f"{in_chat}; to pass on what they said elsewhere, add --via WHERE"
        )
    workspace = Workspace()
    file = _file_of(workspace, folder)
    entry = _find(file, question_id)
    text = markdown.required(text, "The answer")
    if is_agent:
        entry = actions.relay(file, workspace.session, entry, text, where)
    else:
        entry = actions.answer(file, entry, text, "terminal", where)
    language = file.project.config.language
    recorded = f"{entry['answer']} ({entry['via']})"
    lines = [translate("answered_as", language, id=entry.id, answer=recorded)]
    if entry["done_when"]:
        lines.append(translate("until_proved", language, criterion=entry["done_when"]))
    _report(file, "\n".join(lines))
    _tell_phone(file.project)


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
    evidence = markdown.bounded(evidence, "--evidence")
    if bool(evidence) == bool(command):
        hint = 'give either --evidence "…" or -- COMMAND'
        raise HoldoverError("A question is closed with one proof.", hint)
    file = RegistryFile(Workspace().project)
    entry = actions.check_closable(_find(file, question_id), file.project)
    ran = _run_proof(command, entry) if command else ""
    entry = actions.close(file, entry, evidence=evidence, command=ran)
    if entry.agents_word and not client.inside_claude():  # on the user's own word
        acknowledge(file.project.registry, entry)
    _report(file, f"Closed {entry.id} ({entry['proof']}).")
    _tell_ledgers()


@click.command()
@click.argument("question_id", metavar="ID")
@click.option("--reason", required=True, help="Why it needs no answer.")
def drop(question_id: str, reason: str) -> None:
    """Withdraw a question without answering it. For the user alone.

    \b
    Example:
      holdover drop Q3 --reason "the feature was cancelled"
    """
    if client.inside_claude():
        hint = "run this in a terminal outside Claude Code"
        raise HoldoverError("Only the user can drop a question.", hint)
    file = RegistryFile(Workspace().project)
    entry = actions.drop(file, _find(file, question_id), markdown.required(reason, "--reason"))
    _report(file, translate("dropped", file.project.config.language, id=entry.id))
    _tell_ledgers()
    _tell_phone(file.project)


def _run_proof(command: list[str], entry: Entry) -> str:
    """Returns the command as it really ran."""
    from holdover.core import runner  # psutil is slow to load

    run = runner.run(command)
    if run.exit_code:
        cause = f"The proof exited {run.exit_code}, so {entry.id} stays open."
        raise HoldoverError(cause, "meet its criterion first")
    return run.command


def _data(entry: Entry, project: Project) -> dict[str, object]:
    from holdover.views.question import Question  # pydantic is slow to load

    return Question.of(entry, project).model_dump()


def _file_of(workspace: Workspace, folder: str | None) -> RegistryFile:
    project = project_named(folder, workspace.project) if folder else workspace.identified()
    return RegistryFile(project)


def _find(file: RegistryFile, typed: str) -> Entry:
    return actions.find(file.load(), typed_id(typed), file.project)


def _note_blocker(workspace: Workspace, question: Entry) -> None:
    from holdover import links  # `ask` mostly does without the ledger's code

    try:
        if entry_id := links.note_blocker(workspace.ledgers, question):
            output.say(f"It stands in the ledger as {entry_id}, until it is closed.")
        elif links.could_be_used(workspace.ledgers):
            output.say(
                "No ledger notes what it blocks, as no unfinished one is in use here. To note it: "
                f"`holdover ledger use ID`, then `holdover ask --id {question.id}`."
            )
    except HoldoverError as error:
        output.warn(f"the question is filed, but the ledger does not say so. {error}")


def _tell_phone(project: Project) -> None:
    """In a session, that is left to its Stop."""
    if project.settings.destinations and not client.inside_claude():
        from holdover.jobs import phone

        phone.withdraw_settled(project)


def _tell_ledgers() -> None:
    from holdover import links

    for error in links.resolve_waiting(Workspace().ledgers):
        output.warn(f"the ledger does not say so yet. {error}")


def _show_open(block: QuestionBlock) -> None:
    text = block.text(sys.maxsize)
    if client.inside_claude() and (block.entries or block.settled):
        text = delivery.tagged(text)
    paragraphs = [text]
    if unproved := [entry.summary for entry in block.unproved if entry not in block.settled]:
        title = translate("unproved", block.language, number=len(unproved))
        paragraphs.append("\n".join([title, *unproved]))
    output.say("\n\n".join(filter(None, paragraphs)))


def _show_answered(entries: list[Entry], language: str) -> None:
    columns: tuple[Field, ...] = ("id", "question", "answer", "via", "proof")
    titles = [label(name, language) for name in columns]
    output.table(titles, [_answered_row(entry, language) for entry in entries])


def _answered_row(entry: Entry, language: str) -> list[str]:
    said = entry.answer
    if entry["dropped"] and not said:
        said = f"({label('dropped', language)}) {entry['dropped']}"
    proof = entry["proof"]
    if entry.is_open and not proof:
        proof = translate("not_proved", language)
    return [entry.id, entry["question"], said, entry["via"], proof]


def _report(file: RegistryFile, text: str) -> None:
    output.say(text)
    for warning in file.warnings:
        output.warn(warning)
