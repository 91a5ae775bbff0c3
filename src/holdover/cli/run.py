"""run: for cron, around the user's own `claude -p`."""

import sys
from datetime import datetime
from pathlib import Path

import click

from holdover.cli import output
from holdover.core import project as projects
from holdover.core.messages import Wording
from holdover.core.project import Project
from holdover.cron import child
from holdover.cron.child import Exit
from holdover.cron.job import Job
from holdover.cron.schedule import Decision, Reason
from holdover.cron.tick import tick
from holdover.errors import HoldoverError
from holdover.host import client
from holdover.questions.block import QuestionBlock
from holdover.questions.entry import Entry
from holdover.questions.registry import RegistryFile
from holdover.runs import history
from holdover.runs.lane import CronLine


@click.command(context_settings={"allow_interspersed_args": False})
@click.option(
    "--max-runs",
    type=click.IntRange(min=1),
    default=12,
    metavar="N",
    help="The most runs in one day; by default 12.",
)
@click.option(
    "--when-changed",
    multiple=True,
    metavar="PATH",
    help="Also run after this file or folder has changed. Can be repeated.",
)
@click.option("--force", is_flag=True, help="Run now, unless another run of this lane is going.")
@click.option("--dry-run", is_flag=True, help="Say what would happen, and why.")
@click.argument("command", nargs=-1, required=True, type=click.UNPROCESSED, metavar="-- COMMAND…")
def run(
    max_runs: int,
    when_changed: tuple[str, ...],
    force: bool,
    dry_run: bool,
    command: tuple[str, ...],
) -> None:
    """Run a command only when there is work for it. Meant for cron, every few minutes.

    There is work the first time, after an answer, after a change to the ledger, and after a run
    that failed, or that changed something and did not end the task. Otherwise it prints nothing.

    \b
    Example:
      holdover run -- claude -p "Carry on with the ledger." --permission-mode acceptEdits
    """
    project = projects.find(str(Path.cwd()))
    say = Wording("cron", project.config.language)
    watched = [str(Path(path).expanduser().absolute()) for path in when_changed]
    job = Job(project, command, watched, max_runs, force)
    if dry_run:
        output.say(_in_words(job.foresee(_tapped(project)), say))
    elif client.inside_claude():
        raise HoldoverError(say("not_for_agents"), say("not_for_agents_hint"))
    elif ended := tick(job):
        _show_block(project, on_stderr=client.prints_json(command))
        _show_what_follows(job.load_line(), ended, say)
        child.die_likewise(ended)
        sys.exit(ended.code)
    elif force and sys.stderr.isatty():  # cron would mail it at every tick
        output.say(say("not_forced"), error=True)


def _tapped(project: Project) -> list[Entry]:
    from holdover.signals import taps  # an idle tick does without these
    from holdover.signals.failures import SignalError

    try:
        return taps.peek(project)
    except (SignalError, HoldoverError) as error:
        say = Wording("phone", project.config.language)
        output.warn(say("not_collected", cause=str(error)), say.language)
        return []


def _in_words(decision: Decision, say: Wording) -> str:
    obstacle = decision.obstacle or Reason("no_work")
    obstacle_in_words = say(obstacle.key, **obstacle.blanks)
    if not decision.work:
        return say("would_wait", obstacle=obstacle_in_words)
    work = say(decision.work.key, **decision.work.blanks)
    if decision.obstacle:
        return say("would_put_off", work=work, obstacle=obstacle_in_words)
    return say("would_run", work=work)


def _show_block(project: Project, *, on_stderr: bool) -> None:
    """A registry that cannot be read must not take the place of the command's exit code."""
    try:
        block = QuestionBlock(RegistryFile(project).prepare_to_show(), project)
    except HoldoverError as error:
        output.say(f"holdover: {error}", error=True)
        return
    block.add_unreported()
    if block.entries or block.settled or block.faults:
        output.say(f"\n{block.text(sys.maxsize)}", error=on_stderr)


def _show_what_follows(line: CronLine, ended: Exit, say: Wording) -> None:
    if line.cause == "no_hooks":
        output.say(say("no_hooks"), error=True)
    if ended.not_started:
        output.say(say("not_started", cause=ended.not_started), error=True)
    if line.stopped_by:
        cause = history.as_stoppage(line, say.language).cause
        output.say(say("gives_up", number=len(line.failures), cause=cause), error=True)
    elif (next_try := datetime.fromtimestamp(line.not_before)) > datetime.now():
        output.say(say("tries_later", time=f"{next_try:%H:%M}"), error=True)
