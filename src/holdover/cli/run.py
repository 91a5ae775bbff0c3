"""run: one tick of a job, for cron, around the user's own `claude -p`."""

import shutil
import sys
import time
from pathlib import Path

import click

from holdover.cli import arguments, output
from holdover.core import dates, files
from holdover.core import project as projects
from holdover.core.messages import Wording
from holdover.core.project import Project
from holdover.errors import HoldoverError
from holdover.host import client
from holdover.jobs import child, machine, phone, runs, signals, situation
from holdover.jobs import job as jobs
from holdover.jobs.child import Exit
from holdover.jobs.job import Terms
from holdover.jobs.machine import Reason
from holdover.jobs.runner import Runner
from holdover.jobs.services import SignalError
from holdover.questions.block import QuestionBlock
from holdover.questions.entry import Entry
from holdover.questions.registry import RegistryFile


@click.command(context_settings={"allow_interspersed_args": False})
@arguments.max_runs
@arguments.timeout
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
    max_runs: int | None,
    timeout: float | None,
    when_changed: tuple[str, ...],
    force: bool,
    dry_run: bool,
    command: tuple[str, ...],
) -> None:
    """Run a command only when there is work for it. Meant for cron, every few minutes.

    There is work the first time, after an answer, after you make a ledger or give it a Next in a
    terminal, and for as long as the runs make progress. Otherwise it prints nothing.

    \b
    Example:
      holdover run -- claude -p "Carry on with the ledger." --permission-mode acceptEdits
    """
    project = projects.find(projects.current_folder())
    say = Wording("jobs", project.config.language)
    watched = [str(Path(path).expanduser().absolute()) for path in when_changed]
    terms = Terms(watched=watched, force=force).with_limits(max_runs, timeout)
    # With the program that it finds, so that a mended PATH makes it a new command.
    line = files.checksum(repr([*command, shutil.which(command[0])]))
    runner = Runner(project, jobs.id_of_line(project.root, project.lane, line), terms, command)
    if dry_run:
        output.say(_foresee(runner, say))
        return
    if client.inside_claude():
        raise HoldoverError(say("not_for_agents", command="run"), say("not_for_agents_hint"))
    phone.collect(project)
    ended = runner.tick()
    signals.announce(project)
    if ended:
        _show_block(project, on_stderr=client.prints_json(command))
        _show_what_follows(runner, ended, say)
        child.die_likewise(ended)
        sys.exit(ended.code)
    if force and sys.stderr.isatty():  # cron would mail it at every tick
        obstacle = Reason("busy") if runner.open_runs else runner.job.status.obstacle
        output.say(say("not_forced", obstacle=obstacle.in_words(say.language)), error=True)


def _foresee(runner: Runner, say: Wording) -> str:
    if any(each.is_alive for each in runner.open_runs):
        return say("would_wait", obstacle=say("busy"))
    look = situation.look(runner.project, runner.job, runner.terms, _tapped(runner.project))
    status = look.job.status
    work = machine.work(status, look.seen)
    if runner.open_runs and not look.seen.order:
        work = Reason("unseen")
    if look.is_due:
        return say("would_run", work=work.in_words(say.language))
    if work:
        obstacle = status.obstacle or Reason("pausing", dates.clock(status.cause.until))
        words = {"work": work.in_words(say.language), "obstacle": obstacle.in_words(say.language)}
        return say("would_put_off", **words)
    if status.state == "done":
        return say("would_wait", obstacle=say("no_work"))
    return say("would_wait", obstacle=status.cause.in_words(say.language).rstrip("."))


def _tapped(project: Project) -> list[Entry]:
    try:
        return phone.peek(project)
    except (SignalError, HoldoverError) as error:
        say = Wording("phone", project.config.language)
        output.warn(say("not_collected", cause=str(error)), say.language)
        return []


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


def _show_what_follows(runner: Runner, ended: Exit, say: Wording) -> None:
    job = runner.job
    last = [each for each in runs.ended(runner.project) if each.job == job.id][-1:]
    if any(each.cause.key == "no_hooks" for each in last):
        output.say(say("run_without_hooks"), error=True)
    if ended.not_started:
        output.say(say("run_not_started", cause=ended.not_started), error=True)
    if job.status.state == "needs_you":
        output.say(f"holdover run: {jobs.state_in_words(job, say.language)}", error=True)
    elif job.status.cause.until > time.time():
        output.say(say("tries_later", time=dates.clock(job.status.cause.until)), error=True)
