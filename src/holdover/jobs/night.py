"""`holdover night`: a job with a worktree, a ledger and a check of its own, in the foreground."""

import json
import os
import re
import shlex
import shutil
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import count
from pathlib import Path
from typing import IO

from holdover.core import git, processes, tree
from holdover.core import project as projects
from holdover.core.display import one_line
from holdover.core.messages import Wording
from holdover.core.project import Project
from holdover.errors import HoldoverError
from holdover.host import client, registration
from holdover.jobs import job as jobs
from holdover.jobs import machine, runs, situation, tasks
from holdover.jobs.child import Command
from holdover.jobs.job import Job, Night
from holdover.jobs.machine import Reason
from holdover.jobs.runner import Runner
from holdover.jobs.runs import Ending
from holdover.ledger import checks, writing

# With any of these, our hooks would not run, or the cost would not be known.
_OUR_FLAGS = ("--bare", "--settings", "--no-session-persistence", "--max-budget-usd", "--worktree")
_LONGEST_NAME = 30
_FIRST_STEP = "Read the code that the Goal concerns, then do the first part of the work"
_PROMPT = """\
Carry on with the task in the ledger {ledger}: read its Goal, and do its Next. The user has \
ordered this work, and is away.
- Keep Next up to date as you go. If you need a decision, file it with `holdover ask`, with \
options, and do what does not depend on it.
- {commits}
- {shell}
- When the Goal is met, record your checks with `holdover ledger verify`, and end the task with \
`holdover ledger done`.{check}
- Your last message is your report, which the user reads in the morning: what you did, what you \
did not verify, and any risk."""
_COMMITS = "Holdover commits your work after each run. Do not commit, push or switch branch."
_NO_COMMITS = "Do not commit, push or switch branch."
_ANY_SHELL = "You may run any shell command."
_NO_SHELL = (
    "You may edit files and use `holdover`, but most other shell commands will be refused. If you "
    "cannot run a check, record what you read with `ledger verify … --review`, and end the task "
    "with `--accept-gaps`."
)
_CHECK = " Holdover then runs the user's own check, which must pass. You may run it too: {}"
_CHECK_FAILED = "You ended the task, but the user's check failed, so it goes on. Its output ended:"


def check_claude(flags: list[str], say: Wording) -> None:
    for flag in flags:
        if flag.partition("=")[0] in _OUR_FLAGS:
            raise HoldoverError(say("our_flag", flag=flag.partition("=")[0]), say("our_flag_hint"))
    program = shutil.which("claude")
    if not program:
        raise HoldoverError(say("no_claude"), say("no_claude_hint"))
    status = [program, "auth", "status"]
    if subprocess.run(status, stdin=subprocess.DEVNULL, capture_output=True).returncode:
        raise HoldoverError(say("no_login"), say("no_login_hint"))


def check_checkout(project: Project, say: Wording) -> None:
    """A worktree begins at the last commit, and so would lack all that is not in it."""
    if not (tree.Tree(project.root).is_in_git and git.head(project.root)):
        raise HoldoverError(say("no_commit"), say("no_commit_hint"))
    ours = [f":(exclude){name}" for name in (".claude", project.config.ledger.root)]
    options = ("--porcelain", "--untracked-files=normal", "-z", "--no-renames")
    listed = _git(project.root, "status", *options, "--", ":/", *ours, *_not_generated())
    if names := [row[3:] for row in listed.split("\0") if row]:
        cause = say("uncommitted", files=one_line(", ".join(names), 200))
        raise HoldoverError(cause, say("uncommitted_hint"))


def check_program(project: Project, check: str, say: Wording, *, here: bool) -> None:
    """A script that is nowhere yet may be for the agent to write."""
    words = tasks.words_of_check(check)
    if not here and (top := next(checks.checkouts_named(project, words), "")):
        raise HoldoverError(say("check_names_checkout", folder=top), say("check_hint_relative"))
    program = words[0]
    if not os.path.dirname(program) and not shutil.which(program):
        raise HoldoverError(say("check_not_found", program=program), say("check_hint"))
    script = _script_of(check)
    in_root = os.path.join(project.root, script)
    is_ignored = git.output(project.root, "check-ignore", "--quiet", "--", script) is not None
    if script and os.path.isfile(script) and not os.path.isfile(in_root):
        raise HoldoverError(say("check_not_found", program=script), say("check_hint"))
    if os.path.isfile(in_root) and is_ignored and not (here or os.path.isabs(script)):
        raise HoldoverError(say("check_is_ignored", program=script), say("check_is_ignored_hint"))


def _script_of(check: str) -> str:
    """The file that the check begins with, as in `./test.sh` or `sh test.sh`."""
    words = check.split()
    if len(words) > 1 and re.fullmatch(r"sh|bash|python3?|node", words[0]):
        return os.path.normpath(words[1])
    return os.path.normpath(words[0]) if words and os.path.dirname(words[0]) else ""


def find(project: Project, goal: str) -> Job | None:
    """The night to take up again: with a goal, only an unfinished one that has the same."""
    nights = [job for job in jobs.in_use(project) if job.is_night]
    if goal:
        nights = [job for job in nights if job.night.goal == goal and job.status.state != "done"]

    def fit(job: Job) -> tuple[bool, bool, bool]:
        is_in_its_worktree = bool(job.night.base) and job.root == project.root
        has_work = job.status.state != "done" or bool(situation.answers_since_done(project, job))
        return is_in_its_worktree, has_work, not job.night.process.is_alive

    return max(reversed(nights), key=fit, default=None)


def create(project: Project, night: Night, *, here: bool) -> Job:
    top = git.top(project.root)
    for name in _names(night.goal):
        folder = f"{top}-night-{name}"
        has_branch = git.text(project.root, "rev-parse", "--verify", "--quiet", f"night/{name}")
        is_taken = not here and (has_branch or os.path.lexists(folder))
        if not (is_taken or Path(project.ledger_root, name).exists()):
            break
    if here:
        place = replace(project, lane=f"night-{name}")
    else:
        night.base = git.head(top)
        _git(top, "worktree", "add", "--quiet", "-b", f"night/{name}", folder, night.base)
        root = Path(folder, os.path.relpath(project.root, top)).resolve()
        (root / ".claude").mkdir(parents=True, exist_ok=True)
        place = replace(projects.find(str(root)), root=str(root), lane=Path(folder).name)
    night.ledger = writing.create(place, name, night.goal, _FIRST_STEP)
    job = Job(os.urandom(8).hex(), place.main, place.root, place.lane, git.branch(place.root))
    job.ledgers = [night.ledger]
    job.night = night
    job.status = machine.ordered(Reason("first_time"), time.time())
    return job


def _names(goal: str) -> Iterator[str]:
    words = re.findall(r"[^\W_]+", goal.lower())
    name = "-".join(words[:4])[:_LONGEST_NAME].strip("-") or "task"
    return (f"{name}-{number}" if number > 1 else name for number in count(1))


def take_up(job: Job, before: Night) -> None:
    """What stopped it counts as mended if that was the login, or if its terms have changed."""
    status = job.status
    is_mended = job.night != before or status.cause.key == "not_logged_in"
    if status.state == "needs_you" and is_mended and status.cause.key != "abandoned":
        job.status = machine.ordered(Reason("retry"), time.time())
    elif status.state == "working":  # Ctrl-C is no failure
        job.status = replace(status, failures=0)
    if job.started_by_hand:
        job.started_by_hand = time.time()
    job.night.process = processes.find(os.getpid())
    job.save()


def project_of(job: Job) -> Project:
    return replace(projects.find(job.root), root=job.root, lane=job.lane)


@dataclass
class NightRunner(Runner):
    meanwhile: Callable[[], None] = lambda: None
    on_check: Callable[[], None] = lambda: None
    _output: IO[bytes] = field(default_factory=tempfile.TemporaryFile)

    def prepare(self, job: Job) -> Command:
        night = job.night
        if night.check_result == "passed":  # on code that this run may change
            night.check_result = ""
        prompt = _PROMPT.format(
            ledger=os.path.relpath(night.ledger, job.root),
            commits=_COMMITS if night.base else _NO_COMMITS,
            shell=_ANY_SHELL if night.allows_shell else _NO_SHELL,
            check=_CHECK.format(night.check) if night.check else "",
        )
        rules = [f"Bash({night.check})"] if night.check else []
        settings = {
            "hooks": registration.for_one_run(job.root, job.main),
            "permissions": {"allow": ["Bash"] if night.allows_shell else rules},
        }
        words = ["claude", "-p", prompt, "--permission-mode", "acceptEdits"]
        words += ["--settings", json.dumps(settings)]
        if night.allowance:
            words += ["--max-budget-usd", f"{max(night.allowance - job.cost, 1e-6):.6f}"]
        variables = {
            "HOLDOVER": "quiet",
            "HOLDOVER_LANE": job.lane,
            client.CHECK_VARIABLE: night.check,
        }
        self._output.seek(0)
        self._output.truncate()
        return Command([*words, *night.flags], job.root, variables, self._output, self.meanwhile)

    def finish(self, job: Job, found: Ending) -> None:
        run = found.run
        if 0 < job.night.allowance <= job.cost and run.ending != "finished":
            run.ending, run.cause = "cut_off", Reason("budget", f"{job.night.allowance:.2f}")
        elif run.ending == "failed" and run.cause.key in ("unexplained", "no_hooks"):
            self._output.seek(0)
            if said := self._output.read().decode("utf-8", "replace").strip():
                run.cause = Reason("claude_failed", runs.masked(said[-300:]))
        if os.path.join(job.root, _script_of(job.night.check)) in (found.files or []):
            job.night.has_changed_check = True
        ledger = tasks.read(job.night.ledger)
        if job.night.check and ledger and ledger.ending == "done":
            self.on_check()
            output = tasks.run_check(self.project, ledger.path, job.night.check, self.terms.timeout)
            job.night.check_result = "passed" if output is None else "failed"
            job.message = "" if output is None else f"{_CHECK_FAILED}\n{output}"
        if job.night.base and not git.is_in_mid_merge(job.root):
            _commit(job)


def _commit(job: Job) -> None:
    """What cannot be committed stays in the worktree, and the digest says so."""
    goal = runs.masked(job.night.goal, 55)
    identity = []
    if not git.text(job.root, "var", "GIT_COMMITTER_IDENT"):
        identity = ["-c", "user.name=Holdover", "-c", "user.email=holdover@localhost"]
    with suppress(HoldoverError):  # as when there is nothing to commit
        _git(job.root, "add", "--all", "--", ":/", *_not_generated())
        message = f"{goal} (run {job.runs})"
        _git(job.root, *identity, "commit", "--quiet", "--no-gpg-sign", "--message", message)


def commits(job: Job) -> list[str]:
    """On its branch, the oldest first."""
    if not job.night.base:
        return []
    span = f"{job.night.base}..{job.branch}"
    folder = job.root if os.path.isdir(job.root) else job.main
    return git.text(folder, "log", "--reverse", "--format=%h %s", span, "--").splitlines()


def has_uncommitted(job: Job) -> bool:
    listed = git.text(job.root, "status", "--porcelain", "--", ":/", *_not_generated())
    return bool(job.night.base and listed)


def review_command(job: Job) -> str:
    if not job.night.base:
        return ""
    return f"git diff {job.night.base[:8]} {shlex.quote(job.branch)}"


def _not_generated() -> list[str]:
    return [f":(top,glob,exclude)**/{name}/**" for name in sorted(tree.GENERATED - {".git"})]


def _git(folder: str, *arguments: str) -> str:
    try:
        return os.fsdecode(git.run(folder, *arguments, timeout=None))
    except git.GitError as error:
        raise HoldoverError(
            f"git failed: {one_line(str(error), 300)}", "mend that, or use --here"
        ) from error
