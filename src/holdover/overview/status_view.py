"""The status: the gate, the questions and the ledgers at a glance, as labelled rows."""

from holdover.core.messages import Wording
from holdover.overview import run_lines, texts
from holdover.overview.layout import fit
from holdover.overview.picture import GateChange, Overview, SessionGate
from holdover.overview.progress import Task

Row = tuple[str, str]
_ROWS = 8


def rows(overview: Overview) -> list[Row]:
    say = texts.wording(overview.project.config.language)
    return [
        (say("project"), overview.project.root),
        *_gate_rows(overview, say),
        *_labelled(say("questions"), _question_lines(overview, say)),
        *_ledger_rows(overview.unfinished_tasks.found, say),
        *_labelled(say("runs"), _run_lines(overview, say)),
    ]


def problems(overview: Overview) -> list[str]:
    return [
        *overview.project.settings.problems,
        *overview.waiting.problems,
        *overview.unfinished_tasks.problems,
    ]


def _run_lines(overview: Overview, say: Wording) -> list[str]:
    return [
        *(run_lines.running(run, say) for run in overview.latest_runs if not run.ended),
        *(run_lines.unapproved(each, say) for each in overview.held_runs),
        *(run_lines.retry(each, say) for each in overview.retries),
        *(run_lines.stoppage(each, say) for each in overview.stoppages),
        *(run_lines.stall(each, say) for each in overview.stalls),
    ]


def _labelled(label: str, lines: list[str]) -> list[Row]:
    return [(label, line) for line in lines[:1]] + [("", line) for line in lines[1:]]


def _limited(lines: list[str], say: Wording) -> list[str]:
    if len(lines) <= _ROWS:
        return lines
    return [*lines[:_ROWS], say.count("more", len(lines) - _ROWS)]


def _gate_rows(overview: Overview, say: Wording) -> list[Row]:
    """A session shows the mode that it is in, so the project's is shown only where none runs."""
    lines = []
    if not overview.sessions:
        lines.append(say("no_session", mode=overview.project.config.gate.mode))
    if overview.workspace_flag:
        lines.append(say("workspace_flag", path=overview.workspace_flag))
    found = _labelled(say("gate"), lines)
    for session in overview.sessions[:_ROWS]:
        changes = [_change(change, say) for change in session.changes]
        found += _labelled(say("session"), [_session(session, say), *changes])
    return found


def _session(session: SessionGate, say: Wording) -> str:
    if session.mode == "off":
        return say("labelled", label=session.id, text=say("flag_off"))
    state = say(f"flag_{session.flag}")
    if session.flag == "up" and session.cause:
        state = say("held_after", cause=texts.cause(session.cause, say))
    return say("session_state", id=session.id, state=state, mode=session.mode)


def _change(change: GateChange, say: Wording) -> str:
    words = fit(change.words, 60)
    if not change.cause:
        text = say("labelled", label=say(f"flag_{change.flag}"), text=words)
    else:
        text = say(f"went_{change.flag}", cause=texts.cause(change.cause, say))
        if words:
            text = say("labelled", label=text, text=words)
    return f"{change.time} {text}"


def _question_lines(overview: Overview, say: Wording) -> list[str]:
    entries = [question.entry for question in overview.waiting.questions]
    for_user = sum(len(task.for_user) for task in overview.unfinished_tasks.found)
    counts = [say.count("open_questions", len(entries)) if entries else say("no_open_questions")]
    if overview.awaiting_proof:
        counts.append(say.count("awaiting_proof", len(overview.awaiting_proof)))
    if for_user:
        counts.append(say.count("in_ledger_only", for_user))
    listed = [f"{entry.id} · {fit(entry['question'], 80)}" for entry in entries]
    return [say("comma").join(counts), *_limited(listed, say)]


def _ledger_rows(tasks: list[Task], say: Wording) -> list[Row]:
    if not tasks:
        return [(say("ledger"), say("none_unfinished"))]
    found = []
    for task in tasks[:_ROWS]:
        lines = [
            say("labelled", label=task.name, text=_counts(task, say)),
            say("goal", text=fit(task.ledger.goal, 100)),
            say("next", text=fit(task.ledger.next, 100) or "…"),
        ]
        found += _labelled(say("ledger"), lines)
    if len(tasks) > _ROWS:
        found.append(("", say.count("more", len(tasks) - _ROWS)))
    return found


def _counts(task: Task, say: Wording) -> str:
    claims = task.count_claims()
    others = {
        "stale": claims["stale"],
        "unchecked": claims["unchecked"],
        "failing": claims["failing"],
        "unknown": claims["unknown"],
        "not_run": claims["asserted"] + claims["written"],
        "open": len(task.open),
    }
    counts = [say.count("count_verified", claims["verified"])]
    counts += [say.count(f"count_{kind}", number) for kind, number in others.items() if number]
    return say("comma").join(counts)
