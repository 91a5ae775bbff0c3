"""The ledger's commands."""

import os
import sys
from collections.abc import Callable, Sequence
from dataclasses import asdict
from typing import TypeVar

import click

from holdover import links
from holdover.cli import arguments, output
from holdover.cli.workspace import Workspace
from holdover.core import markdown, runner, secrets
from holdover.core.display import one_line
from holdover.core.messages import Wording
from holdover.core.project import current_folder
from holdover.errors import HoldoverError
from holdover.host import client
from holdover.jobs import job as jobs
from holdover.ledger import checks, locating, rules, standing, writing
from holdover.ledger.checks import Result
from holdover.ledger.items import OpenEntry
from holdover.ledger.parsing import CORE_KINDS, Ledger
from holdover.ledger.standing import ClaimState
from holdover.ledger.writing import Fields, Writer
from holdover.questions.registry import learn_secrets
from holdover.questions.replies import typed_id

T = TypeVar("T")
_ABOUT_CORE = """\
Core is for what all subagents and sessions must follow word for word:
  holdover ledger core paths|names|constraints|style "…"\
"""


@click.group()
def ledger() -> None:
    """Keep a long task's Goal, Core, Verified, Open and Next.

    \b
    Example:
      holdover ledger new cache --goal "GET /users is cached" --next "Add get() to src/cache.py"
      holdover ledger core constraints "no new dependency"
      holdover ledger verify "hits skip the database" --covers "one process" --not expiry -- pytest
      holdover ledger done --covers-goal "the one claim is the Goal" --accept-gaps
    """
    if click.get_current_context().invoked_subcommand not in ("show", "report"):  # they only read
        learn_secrets(Workspace().project)


_name_argument = click.argument("name", metavar="[ID]", required=False)


@ledger.command()
@click.argument("ledger_id", metavar="ID")
@click.option("--goal", required=True, help="One sentence: the deliverable, not the activity.")
@click.option("--next", "next_action", help="The first action, clear with no other context.")
def new(ledger_id: str, goal: str, next_action: str | None) -> None:
    """Start a ledger, and bind this session to it."""
    workspace = Workspace()
    goal = _meaningful(goal, "--goal")
    action = _action(next_action) if next_action else ""
    path = writing.create(workspace.project, ledger_id, goal, action)
    output.say(f"Created {path}\n{_ABOUT_CORE}")
    _warn_if_masked(f"{goal}\n{action}")
    _bind(workspace, path)
    jobs.note_use(workspace.project, workspace.session, path, sets_next=True)


@ledger.command()
@click.argument("name", metavar="ID")
def use(name: str) -> None:
    """Bind this session to a ledger, by its id or its path in the project."""
    workspace = Workspace()
    found = _linked(workspace, name)
    workspace.ledgers.bind(found.path)
    if client.tick():
        jobs.note_use(workspace.project, workspace.session, found.path, sets_next=False)
    output.say(f"Using {found.path}\nGoal: {found.goal}\nNext: {found.next_for_agent}")
    if found.conflict:
        output.warn(found.conflict_note)


@ledger.command()
@_name_argument
def unbind(name: str | None) -> None:
    """Undo `use`. The file stays; one outside the ledger root is no longer offered or writable."""
    workspace = Workspace()
    path = workspace.ledgers.binding
    if name:
        path = workspace.project.own_file(os.path.abspath(name))
        if path not in workspace.ledgers.elsewhere:  # which can be unbound even if it is gone
            path = locating.resolve(workspace.project, name)
    if not path:
        hint = "name one: `holdover ledger list` shows them"
        raise HoldoverError("No ledger is bound here.", hint)
    workspace.ledgers.unbind(path)
    output.say(f"No longer using {path}")


@ledger.command("list")
@output.json_option
def list_ledgers(as_json: bool) -> None:
    """List the project's ledgers, and those of its lanes. A star marks the one in use."""
    from holdover.views.task import summary  # pydantic is slow to load

    workspace = Workspace()
    project = workspace.project
    own, errors = locating.find_ledgers(project)
    bound = locating.bound(workspace.ledgers)
    found = [(project, each) for each in own] + locating.in_lanes(project)
    rows = [summary(*each).model_dump() for each in found]
    if as_json:
        output.say_json([{**row, "bound": row["path"] == bound} for row in rows])
    elif rows:
        cells = [(_marked_id(row, bound), row["state"], row["goal"], row["next"]) for row in rows]
        output.table(("Id", "State", "Goal", "Next"), cells)
    else:
        output.say("No ledgers.")
    for error in errors:
        output.warn(str(error))


def _marked_id(row: dict[str, str], bound: str) -> str:
    if row["path"] == bound:
        return f"{row['id']} *"
    return f"{row['id']} (lane {row['lane']})" if row["lane"] else row["id"]


@ledger.command()
@_name_argument
@output.json_option
def show(name: str | None, as_json: bool) -> None:
    """Print the ledger, with each claim in its newest state."""
    from holdover.views import report, task

    workspace = Workspace()
    found = task.task(workspace.project, _linked(workspace, name), with_answers=True)
    if as_json:
        output.say_json(found.model_dump())
    else:
        output.say(report.show(found))


@ledger.command("report")
@_name_argument
@click.option("--markdown", "as_markdown", is_flag=True, help="For a pull request.")
@click.option("--with-answers", is_flag=True, help="Add your own words, from the registry.")
@output.json_option
def print_report(name: str | None, as_markdown: bool, with_answers: bool, as_json: bool) -> None:
    """Print a task's report: by default of the one in use, or else of the one last worked on."""
    from holdover.views import report, task

    workspace = Workspace()
    project = workspace.project
    path = locating.resolve(project, name) if name else locating.to_report(workspace.ledgers)
    jobs.check_approved(project, path)
    if not with_answers:
        learn_secrets(project)
    language = project.config.language if as_markdown else "en"
    found = task.task(
        project,
        locating.load(path),
        language=language,
        with_answers=with_answers,
        with_changes=True,
    )
    if as_json:
        output.say_json(found.model_dump())
    elif as_markdown:
        output.say(report.for_pull_request(found, language))
    else:
        output.say(report.plain(found))


@ledger.command()
@_name_argument
@click.option("--all", "every", is_flag=True, help="Every ledger of the project.")
@output.json_option
def check(name: str | None, every: bool, as_json: bool) -> None:
    """Say what the ledger lacks, by line. Exits 1 for more than a warning."""
    workspace = Workspace()
    project = workspace.project
    ledgers, errors = locating.find_ledgers(project) if every else ([_linked(workspace, name)], [])
    findings = {
        found.path: rules.check(links.link(found, project), standing.claim_states(found, project))
        for found in ledgers
    }
    rows = [{**asdict(each), "path": path} for path in findings for each in findings[path]]
    if as_json:
        output.say_json(rows)
    elif findings or errors:
        for path in findings:
            _print_findings(path, findings[path])
    else:
        output.say("No ledgers.")
    for error in errors:
        output.say(f"holdover: {error}", error=True)
    if errors or not all(row["is_warning"] for row in rows):
        sys.exit(1)


def _print_findings(path: str, findings: list[rules.Finding]) -> None:
    output.say(path)
    for finding in findings:
        label = "warning: " if finding.is_warning else ""
        output.say(f"line {finding.line}: {label}{finding.message}")
    if not findings:
        output.say("Nothing is lacking.")


@ledger.command()
@click.argument("kind", type=click.Choice(list(CORE_KINDS), case_sensitive=False))
@click.argument("text")
@click.option("--replaces", help="The words of the anchor that this supersedes. That one is kept.")
def core(kind: str, text: str, replaces: str | None) -> None:
    """Add an anchor, which every subagent gets word for word."""
    anchor = markdown.required(text, "The anchor")
    superseded = markdown.bounded(replaces, "--replaces")
    _change(Workspace(), lambda writer: writer.add_anchor(kind, anchor, superseded))
    output.say("Added to Core.")
    _warn_if_masked(anchor)


@ledger.command(cls=arguments.RunsCommand)
@click.argument("claim")
@click.option("--covers", required=True, help="What the verifier does check.")
@click.option("--not", "gap", required=True, help='What it does not, or "none".')
@click.option("--path", "paths", multiple=True, help="A file or folder that the claim rests on.")
@click.option("--review", help="What you read, in place of a command. It is labelled as asserted.")
def verify(
    claim: str,
    covers: str,
    gap: str,
    paths: tuple[str, ...],
    review: str | None,
    command: list[str],
) -> None:
    """Run a verifier, and record the claim if it exits 0.

    \b
    Example:
      holdover ledger verify "login works" --covers password --not SSO --path src/auth -- pytest
    """
    workspace = Workspace()
    project = workspace.project
    statement = checks.Statement(
        text=markdown.required(claim, "The claim"),
        covers=markdown.required(covers, "--covers"),
        gap=markdown.required(gap, "--not", 'name the gap, or say "none"'),
        paths=tuple(checks.from_root(project, path) for path in paths),
    )
    review = markdown.bounded(review, "--review")
    if bool(review) == bool(command):
        raise HoldoverError("A claim needs one verifier.", 'give either -- COMMAND or --review "…"')
    path = _path(workspace)
    if review:
        recorded = checks.review(project, path, statement, review)
    else:
        folder = checks.from_root(project, current_folder())
        folder = "" if folder == "." else folder
        recorded = checks.verify(project, path, statement, command, folder=folder)
    _note_writing(workspace, path)
    if command and recorded.claim.failures:
        _exit_as_failed(recorded.claim.failures[0], recorded.others)
    _print_recorded(recorded.claim)
    for other in recorded.others:
        output.say(f"It has the same check, and so no longer fails: {other}")


def _exit_as_failed(failure: OpenEntry, others: Sequence[str]) -> None:
    run = failure.failed_run
    stands = f"It stands under Open as {failure.id} until the check passes: {run.command}"
    output.say(f"Not verified: exit {run.exit_code}. {stands}", error=True)
    for other in others:
        output.say(f"It has the same check, and so fails too: {other}", error=True)
    sys.exit(run.exit_code if run.exit_code < 256 else 1)


def _print_recorded(state: ClaimState) -> None:
    assert state.run
    label = "Recorded" if state.doubt() else Wording("ledger", "en")(state.kind)
    output.say(f"{label}: {state.text} | verifier: {state.run.verifier}")
    for caveat in state.caveats():
        output.say(f"The report will add: {caveat}")
    if warning := _warning(state):
        output.warn(warning)


def _warning(state: ClaimState) -> str:
    if state.failures:
        return f"a review clears no failure. {state.failures[0].id} stands until its check passes."
    if state.kind == "unknown":
        return f"it is {state.doubt()}."
    if state.kind in standing.NEEDS_RECHECK:
        files = f" ({one_line(', '.join(state.changed), 200)})" if state.changed else ""
        return (
            f"files changed while it ran{files}, so it is not verified on the code as it is now. "
            "If the check itself writes them, have git ignore them. Then run it again."
        )
    if state.unrun_check:
        return "the claim keeps its command, which `recheck` still runs, until it is retired."
    return ""


@ledger.command()
@click.argument("claim")
@click.option("--reason", required=True, help="Why it no longer needs to hold.")
def retire(claim: str, reason: str) -> None:
    """Withdraw a claim. A new line says so, and the old ones stay."""
    typed = markdown.required(claim, "The claim")
    reason = markdown.required(reason, "--reason")
    output.say(f"Retired: {_change(Workspace(), lambda writer: writer.retire(typed, reason))}")


@ledger.command("open")
@click.argument("text")
@click.option("--owner", help="Who will settle it.")
@click.option("--probe", help="The next thing to try. It is never run.")
@click.option("--question", metavar="ID", help="The filed question whose closing resolves it.")
def open_entry(text: str, owner: str | None, probe: str | None, question: str | None) -> None:
    """Note something unresolved, with its owner, its next probe or its question."""
    workspace = Workspace()
    text = markdown.required(text, "The entry")
    fields: Fields = {
        "owner": markdown.bounded(owner, "--owner"),
        "probe": markdown.bounded(probe, "--probe"),
    }
    question_id = typed_id(question) if question else ""

    def add(writer: Writer) -> OpenEntry:
        return links.open_entry(writer, workspace.project, text, fields, question_id)

    entry = _change(workspace, add)
    output.say(f"Opened {entry.id}.")
    for link, found in entry.found.items():
        state = found.state(with_answer=True) if found else link.when_missing
        output.say(f'It is tied to "{link.words}" [{state}].')
    if entry.waits_for_user_unasked:
        ask = f'holdover ask "…" --expect "…" --done-when "…" --blocks {entry.id}'
        output.say(f"The user is not shown the ledger. To put this to them, file it: {ask}")


@ledger.command()
@click.argument("entry_id", metavar="ID")
@click.argument("text")
def resolve(entry_id: str, text: str) -> None:
    """Settle an open entry, such as O2, with what was found."""
    entry_id = f"O{arguments.number(entry_id, 'O')}"
    text = markdown.required(text, "The resolution")
    entry = _change(Workspace(), lambda writer: writer.mark(entry_id, "resolved", text))
    output.say(f"Resolved {entry.id}.")


@ledger.command()
@click.argument("entry_id", metavar="ID")
@click.option("--reason", required=True, help="Why the task can end without it.")
def defer(entry_id: str, reason: str) -> None:
    """Put an open entry off, so that it no longer stops `done`."""
    entry_id = f"O{arguments.number(entry_id, 'O')}"
    reason = markdown.required(reason, "--reason")
    entry = _change(Workspace(), lambda writer: writer.mark(entry_id, "deferred", reason))
    output.say(f"Deferred {entry.id}.")
    if entry.failed_claim:
        output.say("The claim is still failing, and `recheck` still runs it, unless it is retired.")


@ledger.command("next")
@click.argument("text")
def set_next(text: str) -> None:
    """Replace Next with one action. This also reopens an ended ledger."""
    action = _action(text)
    _change(Workspace(), lambda writer: writer.set_next(action), sets_next=True)
    output.say(f"Next: {secrets.mask(action)}")


@ledger.command()
@click.option("--covers-goal", required=True, help="How the claims, together, cover the Goal.")
@click.option("--accept-gaps", is_flag=True, help="Finish although there are gaps.")
def done(covers_goal: str, accept_gaps: bool) -> None:
    """Finish the task, if it is finished, and print the final report."""
    from holdover.views import report, task

    workspace = Workspace()
    project = workspace.project
    covers_goal = markdown.required(covers_goal, "--covers-goal")
    caller: standing.Acceptor = "agent" if client.inside_claude() else "terminal"

    def finish(writer: Writer) -> str:
        found = links.link(writer.read_again(), project)
        claims = standing.claim_states(found, project)
        has_gaps = rules.require_finished(found, claims, accepts_gaps=accept_gaps)
        writer.set_next(standing.ending("Done", covers_goal, caller if has_gaps else None))
        return found.path

    finished = locating.load(_change(workspace, finish))
    jobs.note_ending(project, finished.path)
    output.say(report.plain(task.task(project, finished, with_changes=True)))


@ledger.command()
@click.option("--reason", required=True, help="Why the task ends unfinished.")
def abandon(reason: str) -> None:
    """End the task unfinished. The file stays, and is no longer offered."""
    ending = standing.ending("Abandoned", markdown.required(reason, "--reason"), None)
    workspace = Workspace()
    path = _path(workspace)
    _change(workspace, lambda writer: writer.set_next(ending))
    jobs.note_ending(workspace.project, path)
    output.say(secrets.mask(ending))


def _path(workspace: Workspace, name: str | None = None) -> str:
    """Of the ledger with that id or path, or else of the one in use."""
    project = workspace.project
    path = locating.resolve(project, name) if name else locating.current(workspace.ledgers)
    jobs.check_approved(project, path)
    return path


def _linked(workspace: Workspace, name: str | None) -> Ledger:
    return links.link(locating.load(_path(workspace, name)), workspace.project)


def _change(workspace: Workspace, edit: Callable[[Writer], T], *, sets_next: bool = False) -> T:
    """Change the ledger that is in use. Only a new Next reopens one that has ended."""
    path = _path(workspace)
    edit = links.with_outcomes(workspace.project, edit)
    result = writing.change(workspace.project, path, edit, may_be_ended=sets_next)
    _note_writing(workspace, path, sets_next=sets_next)
    return result


def _note_writing(workspace: Workspace, path: str, *, sets_next: bool = False) -> None:
    """A session that has no ledger is bound to the first that it writes in."""
    if workspace.session.id and not locating.bound(workspace.ledgers):
        _bind(workspace, path)
    jobs.note_use(workspace.project, workspace.session, path, sets_next=sets_next)


def _bind(workspace: Workspace, path: str) -> None:
    try:
        workspace.ledgers.bind(path)
    except HoldoverError as error:
        output.warn(f"the ledger is saved, but this session is not bound to it. {error}")


def _warn_if_masked(text: str) -> None:
    if secrets.mask(text) != text:
        output.warn(f"what looks like a secret is written as {secrets.MASK}.")


def _meaningful(text: str, name: str) -> str:
    text = markdown.required(text, name)
    if markdown.is_placeholder(text):
        raise HoldoverError(f'{name} says nothing: "{text}".', "say it in a few words")
    return text


def _action(text: str) -> str:
    action = _meaningful(text, "Next")
    rules.refuse_as_next(action)
    if weakness := rules.weakness_of_next(action):
        output.warn(weakness)
    return action


# recheck


_STDOUT = 1
_STDERR = 2
_LONGEST_TIMEOUT = 1_000_000


@ledger.command()
@click.argument("name", metavar="[ID]", required=False)
@click.option("--all", "every", is_flag=True, help="Every ledger that is not abandoned.")
@click.option("--trust", is_flag=True, help="Also run commands that were recorded elsewhere.")
@click.option("--no-record", is_flag=True, help="Change nothing.")
@click.option(
    "--timeout",
    type=click.FloatRange(0, _LONGEST_TIMEOUT, min_open=True),
    metavar="SECONDS",
    help="End a command that runs longer, and count it as failed.",
)
@output.json_option
def recheck(
    name: str | None,
    every: bool,
    trust: bool,
    no_record: bool,
    timeout: float | None,
    as_json: bool,
) -> None:
    """Run each claim's command again, failing ones too. Exits 1 if one fails, or is not run.

    \b
    Example, in CI:
      holdover ledger recheck --all --trust --no-record --timeout 600
    """
    workspace = Workspace()
    ledgers = _all_ledgers(workspace) if every else [_linked(workspace, name)]
    planned = checks.plan(workspace.project, ledgers)
    results = []
    for number, (check, subjects) in enumerate(planned.items(), 1):
        where = f" (in {check.folder})" if check.folder else ""
        output.say(f"[{number}/{len(planned)}] {check.command}{where}", bold=True, error=as_json)
        result = checks.recheck(
            workspace.project,
            check,
            subjects,
            may_run_foreign=lambda: trust or _confirm(),
            records=not no_record,
            show_on=_STDERR if as_json else _STDOUT,
            timeout=timeout,
        )
        output.say(_describe(result, timeout), "green" if result.is_good else "red", error=as_json)
        results.append(result)
    passed = [result for result in results if result.is_good]
    if as_json:
        output.say_json([asdict(result) for result in results])
    elif results:
        output.say(f"{len(passed)} of {len(results)} passed.")
    else:
        output.say("No claim has a command to run.")
    if len(passed) < len(results):
        sys.exit(1)


def _all_ledgers(workspace: Workspace) -> list[Ledger]:
    ledgers, errors = locating.find_ledgers(workspace.project)
    if errors:
        raise errors[0]
    return [ledger for ledger in ledgers if ledger.ending != "abandoned"]


def _confirm() -> bool:
    if client.inside_claude() or not sys.stdin.isatty():
        return False
    return click.confirm("This command was recorded elsewhere. Run it?", err=True)


def _describe(result: Result, timeout: float | None) -> str:
    text = f"{result.result}: {'; '.join(result.claims)}"
    if timeout and result.exit_code == runner.TIMED_OUT:
        text += f" (timed out after {timeout:g} s)"
    return f"{text}\n  {result.reason}" if result.reason else text
