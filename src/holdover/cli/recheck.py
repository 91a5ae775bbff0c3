"""ledger recheck: runs the recorded commands again."""

import sys
from dataclasses import asdict, dataclass, field
from functools import partial
from typing import Literal

import click

from holdover.cli import output
from holdover.cli.place import Place
from holdover.host import client
from holdover.ledger import shelf, verifying
from holdover.ledger.reader import Claim, Ledger
from holdover.ledger.writer import Writer
from holdover.text.display import plain
from holdover.text.errors import HoldoverError


@dataclass
class Result:
    command: str
    folder: str
    claims: list[str] = field(default_factory=list)
    result: Literal["passed", "failed", "not run"] = "not run"
    exit_code: int | None = None
    reason: str = ""


@click.command()
@click.argument("name", metavar="[ID]", required=False)
@click.option("--all", "every", is_flag=True, help="Every ledger of the project that is not abandoned.")
@click.option("--trust", is_flag=True, help="Also run commands that your own `verify` did not record on this machine.")
@click.option("--no-record", is_flag=True, help="Change nothing.")
@output.json_option
def recheck(name: str | None, every: bool, trust: bool, no_record: bool, as_json: bool) -> None:
    """Run each claim's command again. Exits 1 if one fails, or is not run.

    \b
    Example, in CI:
      holdover ledger recheck --all --trust --no-record
    """
    place = Place()
    ledgers, errors = shelf.survey(place.ledgers) if every else ([place.ledger(name)], [])
    if errors:
        raise errors[0]
    by_command: dict[tuple[str, str], list[tuple[Ledger, Claim]]] = {}
    for ledger in (ledger for ledger in ledgers if name or ledger.ending != "abandoned"):
        shelf.refuse_conflict(ledger.path, ledger.conflict)
        for claim in (claim for claim in ledger.standing if claim.command):
            by_command.setdefault((claim.command, claim.recorded("folder")), []).append((ledger, claim))
    results = []
    for number, ((command, folder), claims) in enumerate(by_command.items(), 1):
        results.append(result := Result(command, folder, [claim.text for _, claim in claims]))
        output.say(
            f"[{number}/{len(by_command)}] {command}{f' (in {folder})' * bool(folder)}", bold=True, error=as_json
        )
        try:
            if not (trust or place.ledgers.is_trusted(folder, command) or _is_confirmed()):
                raise HoldoverError("your own `verify` did not record it on this machine; read it, then pass --trust")
            _run(place, result, claims, records=not no_record, show_on=2 if as_json else 1)
        except HoldoverError as error:
            result.reason = error.cause
        detail = result.reason or "; ".join(result.claims)
        output.say(f"{result.result}: {detail}", "green" if result.result == "passed" else "red", error=as_json)
    passed = sum(result.result == "passed" and not result.reason for result in results)
    if as_json:
        output.say_json([asdict(result) for result in results])
    else:
        output.say(f"{passed} of {len(results)} passed." if results else "No claim has a command to run.")
    sys.exit(passed < len(results))


def _is_confirmed() -> bool:
    """A ledger may come from anyone."""
    can_ask = sys.stdin.isatty() and not client.inside_claude()
    return can_ask and click.confirm(plain("This command was recorded elsewhere. Run it?"), err=True)


def _run(place: Place, result: Result, claims: list[tuple[Ledger, Claim]], *, records: bool, show_on: int) -> None:
    if not (cwd := place.project.own_file(result.folder)):
        raise HoldoverError(f"{result.folder} is outside the project")
    watched = [claim.watched[0] for _, claim in claims] if records else []
    check = verifying.Verification(place.ledgers, claims[0][0].path, watched, result.folder)
    run = check.execute(verifying.words_of(claims[0][1]), cwd=cwd, show_on=show_on)
    result.result, result.exit_code = "failed" if run.exit_code else "passed", run.exit_code

    def record(claim: Claim, writer: Writer) -> None:
        if run.exit_code:
            writer.add_failure(claim.text, run)
        else:
            verifier = check.verifier(claim.watched[0])
            writer.add_claim(claim.text, verifier, claim["covers"], claim["not"], clears_failure=True)

    for ledger, claim in claims if records else ():
        shelf.change(place.project, ledger.path, partial(record, claim), may_be_ended=True)
