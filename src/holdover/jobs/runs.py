"""The record of runs: how each one ended, and what it changed.

A run is one command of a job, with all the sessions that it starts. Any other session is a run by
itself, from its start or resume to its end.
"""

import os
import signal
import time
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from holdover.core import files, secrets, session, store
from holdover.core.display import one_line
from holdover.core.event import Event
from holdover.core.processes import Process
from holdover.core.project import Project
from holdover.core.tree import CannotTellError, Snapshot, Tree
from holdover.errors import HoldoverError
from holdover.gate.state import Gate
from holdover.host import client, transcript
from holdover.host.transcript import LastTurn
from holdover.jobs.child import BY_SIGNAL, TIMED_OUT, Exit
from holdover.jobs.machine import Reason
from holdover.questions import answers
from holdover.questions.registry import RegistryFile, learn_secrets

KEPT = 300  # of each project
_KEPT_FILES = 50
_LONGEST_TEXT = 300
_LAST_WRITES = 5  # seconds for which files may still change after a session's last sign of life
_TOLD_FILES = 12


@dataclass
class Run:
    id: str = ""
    main: str = ""
    root: str = ""
    lane: str = ""
    job: str = ""  # its id, if a job has started it
    started: float = 0.0
    is_attended: bool = False
    sessions: dict[str, float] = field(default_factory=dict)  # when each began; the latest last
    transcripts: dict[str, str] = field(default_factory=dict)
    ledgers: list[str] = field(default_factory=list)  # that it has made or taken up

    # While it is open
    process: Process = field(default_factory=Process)  # the command's, or the session's
    runner: Process = field(default_factory=Process)  # the `holdover` that waits for the command
    deadline: float = 0.0
    starts_claude: bool = False  # whether the command line names it

    ended: float = 0.0
    ending: str = "running"  # or finished, failed, cut_off or held
    cause: Reason = field(default_factory=Reason)
    files: list[str] = field(default_factory=list)
    more_files: int = 0
    files_unknown: bool = False
    reply: str = ""
    refused: str = ""
    cost: float = 0.0
    closed: list[str] = field(default_factory=list)  # the ids of the questions

    @property
    def session(self) -> str:
        return next(reversed(self.sessions), "")

    @property
    def is_alive(self) -> bool:
        if not self.job:
            current = session.load(self.session)
            return current.is_alive and current.process == self.process
        of_sessions = [session.load(each).process for each in self.sessions]
        return any(each.is_alive for each in (self.runner, self.process, *of_sessions))


@dataclass
class Ending:
    """A closed run, with what is too long for its record."""

    run: Run
    files: list[str] | None  # whole paths
    report: str


OPEN = store.Table("open run", Run)  # the machine's, by id
BASELINES = store.Table("baseline", Snapshot)  # likewise
ENDED = store.Table("run", Run)  # a main work tree's, by id
_FAILURES = store.Table("failure", LastTurn)  # a session's


def still_open(project: Project) -> list[Run]:
    """One whose process was killed stays open until a writer comes by."""
    return [run for run in OPEN.of(store.MACHINE) if run.main == project.main]


def ended(project: Project) -> list[Run]:
    """The oldest first."""
    return sorted(ENDED.of(project.main), key=lambda run: run.started)


def in_lane(project: Project, among: list[Run]) -> list[Run]:
    return [run for run in among if (run.root, run.lane) == (project.root, project.lane)]


def since(project: Project, moment: float) -> list[Run]:
    """Those of all lanes that had not ended by then, the oldest first. This writes nothing."""
    unclosed = filter(None, map(_as_it_stands, still_open(project)))
    found = [run for run in [*ended(project), *unclosed] if not 0 < run.ended < moment]
    return sorted(found, key=lambda run: run.started)


def current() -> Run | None:
    """The job's run that this process is part of."""
    return OPEN.find(store.MACHINE, client.tick()) if client.tick() else None


def begin(project: Project, tree: Tree, run: Run) -> Run:
    run = replace(run, id=os.urandom(8).hex(), started=time.time())
    run = replace(run, main=project.main, root=project.root, lane=project.lane)
    with suppress(CannotTellError):
        BASELINES.put(store.MACHINE, tree.snapshot, run.id)
    OPEN.put(store.MACHINE, run, run.id)
    return run


def keep(found: Ending) -> None:
    run = found.run
    with store.transaction():
        discard(run)
        ENDED.put(run.main, run, run.id)
        for old in sorted(ENDED.of(run.main), key=lambda each: each.started)[:-KEPT]:
            ENDED.drop(run.main, old.id)


def discard(run: Run) -> None:
    OPEN.drop(store.MACHINE, run.id)
    BASELINES.drop(store.MACHINE, run.id)


def masked(text: str, limit: int = _LONGEST_TEXT) -> str:
    """More is masked than is kept, so that the cut leaves no half of a secret."""
    return one_line(secrets.mask(text[: 10 * limit], secrets.values_around([])), limit)


# Hooks


def on_start(event: Event, tree: Tree) -> None:
    """A process serves one session at a time, and a resumed session gets a new record."""
    own = event.session
    for run in still_open(event.project):
        is_replaced = run.session == own.id or (own.process.id and run.process == own.process)
        if not run.job and (is_replaced or not run.is_alive):
            _close(
                event.project,
                run,
                tree if run.root == tree.root else Tree(run.root),
                ends_now=False,
            )
    if not own.id:
        return
    run = current() or begin(
        event.project, tree, Run(is_attended=client.attended(), process=own.process)
    )
    with OPEN.changing(store.MACHINE, run.id) as stored:
        stored.sessions[own.id] = stored.sessions.pop(own.id, time.time())
        stored.transcripts[own.id] = event.payload.transcript_path


def on_failure(event: Event) -> None:
    """Where no transcript is kept, only StopFailure tells of an API error."""
    sent = event.payload
    _FAILURES.put(
        event.session.id, transcript.failed(sent.error[:50], masked(sent.reply), time.time())
    )


def on_end(event: Event) -> None:
    for run in still_open(event.project):
        if not run.job and run.session == event.session.id:
            _close(event.project, run, Tree(run.root), ends_now=True)


def briefing(project: Project) -> list[str]:
    """What the lane's last run did, lest the next take those edits for the user's.

    A person who has just left a session knows what it did.
    """
    earlier = in_lane(project, ended(project))
    if not earlier or (client.attended() and earlier[-1].is_attended):
        return []
    lines = _describe("The last session here", earlier[-1])
    with_edits = [run for run in earlier if run.files]
    if with_edits and not earlier[-1].files:
        lines += _describe("The last one that changed files", with_edits[-1])
    return lines


def _describe(title: str, run: Run) -> list[str]:
    began = time.strftime("%Y-%m-%d %H:%M", time.localtime(run.started))
    cause = f" ({one_line(run.cause.in_words('en'), 100)})" if run.cause else ""
    lines = [f"{title}, {began}: {run.ending.replace('_', ' ')}{cause}."]
    if run.files:
        names = ", ".join(one_line(name, 80) for name in run.files[:_TOLD_FILES])
        others = len(run.files[_TOLD_FILES:]) + run.more_files
        lines.append(f"- Changed while it ran: {names}" + (f" and {others} more" if others else ""))
    if run.closed:
        lines.append(f"- It closed {', '.join(run.closed)}")
    if run.reply:
        lines.append(f"- Its last reply began: {one_line(run.reply, 160)}")
    return lines


# What came of a run. Nothing below writes, but for `_close`.


def _close(project: Project, run: Run, tree: Tree, *, ends_now: bool) -> None:
    found = conclude(project, run, tree, ends_now=ends_now)
    if found.run.cause.key == "nothing_asked":
        discard(run)
    else:
        keep(found)


def _as_it_stands(opened: Run) -> Run | None:
    """None for a window in which nothing has been asked."""
    is_alive = opened.is_alive
    run = conclude(None, opened, Tree(opened.root), ends_now=is_alive).run
    if run.cause.key == "nothing_asked":
        return None
    return replace(run, ended=0.0, ending="running", cause=Reason()) if is_alive else run


def conclude(
    project: Project | None, run: Run, tree: Tree, *, ends_now: bool, exit: Exit | None = None
) -> Ending:
    """Without `ends_now` it ended unseen, and what has changed since is somebody else's work.

    Without a project, the registry is not read for its secrets or the questions that were closed.
    """
    if project:
        learn_secrets(project)
    turns = [_last_turn(run, each) for each in run.sessions] or [LastTurn()]
    turn = turns[-1]
    last_sign = max(run.started, turn.time or session.load(run.session).last_active)
    end = time.time() if ends_now else last_sign
    names = _changed_files(run, tree, 0.0 if ends_now or run.job else end + _LAST_WRITES)
    ending, cause = _by_session(run, turn)
    if exit:
        ending, cause = _by_exit(run, exit, ending, cause)
    elif run.job and (ending == "cut_off" or not run.sessions):
        ending, cause = "cut_off", Reason("unseen")
    bound = [session.load(each).ledger for each in run.sessions]
    closed = replace(
        run,
        ledgers=[path for path in dict.fromkeys(run.ledgers + bound) if path],
        ended=end,
        ending=ending,
        cause=cause,
        files=(names or [])[:_KEPT_FILES],
        more_files=len((names or [])[_KEPT_FILES:]),
        files_unknown=names is None,
        reply=masked(turn.reply),
        refused=masked(turn.refused),
        cost=sum(each.cost for each in turns),
        closed=_closed_by(project, run) if project else [],
    )
    paths = None if names is None else [os.path.join(tree.top, name) for name in names]
    return Ending(closed, paths, secrets.mask(turn.reply, secrets.values_around([])))


def _last_turn(run: Run, session_id: str) -> LastTurn:
    """The hooks' word counts where there is no transcript, as under --no-session-persistence."""
    began = run.sessions[session_id]
    current = session.load(session_id)
    path = current.transcript or run.transcripts.get(session_id, "")
    turn = transcript.read(path, began)
    if turn.result != "none":
        return turn
    gate = _gate_of(session_id)
    if gate and gate.record.turn.has_stopped and not os.path.isfile(path):
        return LastTurn("complete", reply=gate.record.reply)
    failure = _FAILURES.get(session_id)
    return failure if failure.time >= began else turn


def _gate_of(session_id: str) -> Gate | None:
    current = session.load(session_id)
    project = current.project
    return Gate(current, project) if project else None


def _by_session(run: Run, turn: LastTurn) -> tuple[str, Reason]:
    match turn.result:
        case "complete" if _is_held(run.session):
            return "held", Reason("gate")
        case "complete":
            return "finished", Reason()
        case "api_error" | "usage_limit" | "not_logged_in":
            return "failed", Reason(turn.result, masked(turn.error), turn.resets_at)
        case "max_turns":
            return "cut_off", Reason("max_turns")
        case "none" if run.is_attended and store.calls(run.session).time < run.started:
            return "cut_off", Reason("nothing_asked")
    return "cut_off", Reason("interrupted")


def _is_held(session_id: str) -> bool:
    """A question that was simply answered also leaves the flag up, but waits for nothing."""
    gate = _gate_of(session_id)
    if not gate or gate.flag != "up":
        return False
    return gate.record.wanted_to_write or (gate.has_own_request and gate.is_waiting)


def _by_exit(run: Run, exit: Exit, ending: str, cause: Reason) -> tuple[str, Reason]:
    """A session knows better than an exit code why it did not finish."""
    code = str(exit.code)
    if not run.sessions:
        ending, cause = "finished", Reason()
    if exit.not_started:
        return "failed", Reason("not_started", masked(exit.not_started))
    if ending == "failed" or cause.key == "max_turns":
        return ending, cause
    if exit.code == TIMED_OUT:
        return "cut_off", Reason("time_limit")
    is_clean = exit.code == 0 and ending != "cut_off"  # `claude -p` exits 0 on SIGINT
    if exit.stopped_by and not is_clean:
        name = next((each.name for each in signal.Signals if each == exit.stopped_by), code)
        return "cut_off", Reason("signal", name)
    if run.starts_claude and not run.sessions and client.switch() != "off":
        return "finished" if is_clean else "failed", Reason("no_hooks", code)
    if exit.code == 0 or (ending == "cut_off" and exit.code > BY_SIGNAL):
        return ending, cause
    return "failed", Reason("unexplained" if ending == "cut_off" else "exit_code", code)


def _changed_files(run: Run, tree: Tree, latest: float) -> list[str] | None:
    """None if that cannot be told. With `latest`, only those that were written by then."""
    before = BASELINES.find(store.MACHINE, run.id)
    if not before or not os.path.isdir(run.root):
        return None
    try:
        names = tree.changed_since(before)
    except CannotTellError:
        return None
    return [name for name in names if _is_work(Path(tree.top, name), latest)]


def _is_work(path: Path, latest: float) -> bool:
    """Not so are Claude Code's state in the home folder, and `holdover run … >> night.log`."""
    state = files.resolve(client.config_dir())
    if files.is_inside(str(path), state) or str(path).startswith(f"{state}.json"):
        return False
    with suppress(OSError):
        info = path.lstat()
        is_our_log = any(os.path.samestat(info, os.fstat(stream)) for stream in (1, 2))
        return not is_our_log and not 0 < latest < info.st_mtime
    return True


def _closed_by(project: Project, run: Run) -> list[str]:
    """Those whose answer was its to act on. A resumed session may have closed some before."""
    path = Path(project.registry)
    if not path.is_file() or path.stat().st_mtime < run.started - 1:
        return []
    try:
        entries = RegistryFile(project).load().closed
    except HoldoverError:  # whoever shows the questions says why
        return []
    told = {each for old in ended(project) if old.session in run.sessions for each in old.closed}
    closed = [entry for entry in entries if entry.state == "closed" and entry.id not in told]
    return [entry.id for entry in closed if answers.last_session(project, entry) in run.sessions]
