"""night: a whole job, in the foreground, until it is done."""

import gc
import sys
import time
from contextlib import ExitStack
from dataclasses import replace

import click
from rich.live import Live
from rich.text import Text
from wakepy import keep

from holdover.cli import arguments, output
from holdover.core import project as projects
from holdover.core.display import one_line, plain
from holdover.core.messages import Wording
from holdover.errors import HoldoverError
from holdover.host import client
from holdover.jobs import editable, phone, signals, tasks
from holdover.jobs import job as jobs
from holdover.jobs import night as nights
from holdover.jobs.job import Job, Night
from holdover.jobs.night import NightRunner
from holdover.questions.block import QuestionBlock
from holdover.questions.registry import RegistryFile, entries_of
from holdover.views import digest, picture

_INTERRUPTED = 130
_BETWEEN_LOOKS = 1.0  # seconds
_BETWEEN_SIGNALS = 3.0
_AFTER_FAILED_SIGNAL = 60.0


@click.command(cls=arguments.RunsCommand)
@click.argument("goal", default="")
@click.option("--check", metavar="COMMAND", help="Your own test of done, which must pass.")
@click.option(
    "--budget",
    type=click.FloatRange(min=0, min_open=True),
    metavar="USD",
    help="The most that the whole job may cost, by Claude Code's estimate.",
)
@click.option("--allow-shell", is_flag=True, help="Let the agent run any shell command.")
@click.option("--here", is_flag=True, help="Work in this checkout, and commit nothing.")
@arguments.max_runs
@arguments.timeout
def night(
    goal: str,
    check: str | None,
    budget: float | None,
    allow_shell: bool,
    here: bool,
    max_runs: int | None,
    timeout: float | None,
    command: list[str],
) -> None:
    """Work on GOAL until it is done, on a branch of its own. With no GOAL, take the job up again.

    Whatever follows -- goes to `claude`.

    \b
    Example:
      holdover night "Cache the prices" --check "pytest -q" --budget 10
    """
    project = projects.find(projects.current_folder())
    say = Wording("jobs", project.config.language)
    if client.inside_claude():
        raise HoldoverError(say("not_for_agents", command="night"), say("night_for_user_hint"))
    job = nights.find(project, goal.strip())
    if not (job or goal.strip()):
        raise HoldoverError(say("no_night"), 'holdover night "GOAL"')
    if job and job.night.process.is_alive:
        raise HoldoverError(say("night_is_running"), say("night_is_running_hint"))
    before = job.night if job else Night(goal.strip())
    asked = replace(
        before,
        check=before.check if check is None else check.strip(),
        budget=budget or before.budget,
        allowance=budget or before.allowance,
        allows_shell=allow_shell or before.allows_shell,
        flags=command or before.flags,
        terms=before.terms.with_limits(max_runs, timeout),
    )
    if check and asked.check:
        nights.check_program(project, asked.check, say, here=here or bool(job and not before.base))
    nights.check_claude(asked.flags, say)
    if job:
        job.night = asked
    else:
        if not here:
            nights.check_checkout(project, say)
        if not allow_shell and sys.stdin.isatty() and sys.stdout.isatty():
            asked.allows_shell = click.confirm(say("may_use_shell"), default=False)
        job = nights.create(project, asked, here=here)
    nights.take_up(job, before)
    editable.redirect_imports(job)
    sys.exit(_Watch(job, say).until_done())


class _Watch:
    """Ticks the job, and shows how it goes: on a live line, or in a pipe as plain lines."""

    def __init__(self, job: Job, say: Wording) -> None:
        self._project = nights.project_of(job)
        self._runner = NightRunner(self._project, job.id, job.night.terms)
        self._runner.meanwhile = lambda: self._attend(0)
        self._runner.on_check = lambda: self._show(say("checking"))
        self._say = say
        self._listener = phone.Listener(self._project)
        self._live = Live(auto_refresh=False, transient=True) if sys.stdout.isatty() else None
        self._began = time.monotonic()
        self._next_signals = 0.0
        self._last_shown: tuple[object, ...] = ()
        self._shown_questions: set[str] = set()

    def until_done(self) -> int:
        """The exit code."""
        gc.enable()
        job = self._runner.job
        key = "works_on_branch" if job.night.base else "works_here"
        output.say(self._say(key, folder=job.root, branch=job.branch))
        try:
            with keep.running(on_fail="pass") as awake, self._live or ExitStack():
                if not awake.active:
                    self._print(self._say("may_sleep"))
                is_done = self._work()
        except KeyboardInterrupt:
            is_done = False
        if not is_done:
            output.say(self._say("interrupted_night"), error=True)
            return _INTERRUPTED
        signals.announce(self._project)
        job = self._runner.job
        output.say()
        for line in digest.job_lines(picture.job_of(job, self._project), self._say.language):
            output.say(line.text, line.colour, bold=line.bold)
        return 1 if job.status.cause.key == "ended_by_user" else 0

    def _work(self) -> bool:
        """False after Ctrl-C."""
        while True:
            ended = self._runner.tick()
            if ended and ended.was_interrupted:
                return False
            look = self._runner.look()
            if look.job.status.state == "done" and not look.seen.order and not look.question:
                return True
            self._attend(0 if ended else _BETWEEN_LOOKS)

    def _attend(self, seconds: float) -> None:
        """To the screen and the phone, during a run too."""
        job = self._runner.job
        self._show(jobs.state_in_words(job, self._say.language))
        self._show_new_questions(job)
        if time.monotonic() >= self._next_signals:
            is_sent = signals.announce(self._project)
            self._next_signals = time.monotonic() + (
                _BETWEEN_SIGNALS if is_sent else _AFTER_FAILED_SIGNAL
            )
        for news in self._listener.wait(seconds):
            if isinstance(news, phone.Connection) and news.failure:
                self._print(
                    Wording("phone", self._say.language)("reconnecting", cause=news.failure)
                )

    def _show(self, state: str) -> None:
        job = self._runner.job
        ledger = tasks.read(job.night.ledger)
        action = one_line(ledger.next, 100) if ledger and not ledger.ending else ""
        minutes, seconds = divmod(int(time.monotonic() - self._began), 60)
        parts = [
            one_line(state, 150),
            self._say("run_number", number=job.runs),
            f"{minutes // 60}:{minutes % 60:02}:{seconds:02}",
            f"${job.cost:.2f}",
            action and self._say("next", text=action),
        ]
        line = plain(" · ".join(filter(None, parts)))
        if self._live:
            self._live.update(Text(line, no_wrap=True, overflow="ellipsis"), refresh=True)
        elif (state, job.runs, action) != self._last_shown:
            self._last_shown = (state, job.runs, action)
            output.say(line)

    def _show_new_questions(self, job: Job) -> None:
        entries = entries_of(self._project)
        waiting = {
            each.key + each.version
            for each in entries
            if each.waits_for_user and each["lane"] == job.lane
        }
        if waiting - self._shown_questions:
            block = QuestionBlock(RegistryFile(self._project).load(), self._project)
            self._print(f"\n{block.text(sys.maxsize)}\n")
        self._shown_questions = waiting

    def _print(self, text: str) -> None:
        if self._live:
            self._live.console.print(Text(plain(text)))
        else:
            output.say(text)
