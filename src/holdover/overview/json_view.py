"""The status and the digest as data. A key that was released stays."""

from dataclasses import asdict
from datetime import datetime

from holdover.ledger import report
from holdover.overview import status_view, texts
from holdover.overview.morning import Digest, ProjectDigest
from holdover.overview.picture import GateChange, Overview, SessionGate, standing_failures
from holdover.overview.progress import News, Task
from holdover.runs.history import Run, Stoppage
from holdover.views import question

Data = dict[str, object]
_ENGLISH = texts.wording("en")


def status(overview: Overview) -> Data:
    entries = [question.entry for question in overview.waiting.questions]
    return {
        "project": overview.project.root,
        "mode": overview.project.config.gate.mode,
        "workspace_flag": overview.workspace_flag,
        "sessions": list(map(_session, overview.sessions)),
        "questions": [{"id": entry.id, "question": entry["question"]} for entry in entries],
        "awaiting_proof": len(overview.awaiting_proof),
        "ledgers": list(map(_counted_ledger, overview.unfinished_tasks.found)),
        "stoppages": list(map(_stoppage, overview.stoppages)),
        "stalls": list(map(asdict, overview.stalls)),
        "problems": status_view.problems(overview),
    }


def digest(found: Digest) -> Data:
    return {"since": _time(found.since), "projects": list(map(_project, found.projects))}


def _session(session: SessionGate) -> Data:
    return {
        "id": session.id,
        "flag": session.flag,
        "mode": session.mode,
        "cause": texts.cause(session.cause, _ENGLISH),
        "cause_code": session.cause,
        "requests": session.requests,
        "changes": list(map(_change, session.changes)),
    }


def _change(change: GateChange) -> Data:
    cause = filter(None, [texts.cause(change.cause, _ENGLISH), change.words])
    return {
        "time": change.time,
        "kind": change.flag,
        "cause": ": ".join(cause),
        "code": change.cause,
        "words": change.words,
    }


def _counted_ledger(task: Task) -> Data:
    claims = task.count_claims()
    return {
        **report.summary(task.ledger, task.name),
        "claims": claims.total() - claims["failing"],
        "verified": claims["verified"],
        "failing": claims["failing"],
        "stale": claims["stale"],
        "unchecked": claims["unchecked"],
        "unknown": claims["unknown"],
        "not_run": claims["asserted"] + claims["written"],
        "open": len(task.open),
        "for_user": len(task.for_user),
    }


def _project(found: ProjectDigest) -> Data:
    failures = standing_failures(found.runs)
    return {
        "project": found.project.root,
        "questions": [
            {"id": entry.id, "question": entry["question"], "overdue": entry.is_overdue}
            for entry in found.questions
        ],
        "settled_by_agent": [
            question.Question.of(each.entry, found.project).model_dump()
            | {"acknowledged": each.is_acknowledged}
            for each in found.settlements
        ],
        "problems": found.problems,
        "proposals": [
            {"session": each.session, "requests": each.requests, "proposal": each.text}
            for each in found.proposals
        ],
        "ledgers": [_moved_ledger(task, news) for task, news in found.tasks],
        "runs": [_run(run) | {"needs_you": run in failures} for run in found.runs],
        "stoppages": list(map(_stoppage, found.stoppages)),
        "stalls": list(map(asdict, found.stalls)),
    }


def _moved_ledger(task: Task, news: News) -> Data:
    return {
        **report.summary(task.ledger, task.name),
        "lane": task.lane,
        "changed": news.has_changed,
        "claims": [each.text for each in news.verified],
        "other_claims": [{"claim": each.text, "state": each.kind} for each in news.doubtful],
        "failing": task.failing,
        "for_user": task.for_user,
        "files": news.files,
    }


def _run(run: Run) -> Data:
    ended = _time(run.ended) if run.ended else None
    return asdict(run) | {"started": _time(run.started), "ended": ended}


def _stoppage(stopped: Stoppage) -> Data:
    return {
        "lane": stopped.lane,
        "reason": stopped.reason,
        "cause": stopped.cause,
        "when": _time(stopped.when),
    }


def _time(moment: datetime) -> str:
    return moment.isoformat(timespec="seconds")
