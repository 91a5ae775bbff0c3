"""ledger recheck: runs the recorded commands again."""

import sys
from dataclasses import asdict

import click

from holdover.cli import output
from holdover.cli.workspace import Workspace
from holdover.core import runner
from holdover.host import client
from holdover.ledger import checks, locating
from holdover.ledger.checks import Result
from holdover.ledger.parsing import Ledger

_STDOUT = 1
_STDERR = 2
_LONGEST_TIMEOUT = 1_000_000


@click.command()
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
    ledgers = _all_ledgers(workspace) if every else [workspace.ledger(name)]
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
