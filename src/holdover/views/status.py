"""The status: the gate, the questions, the jobs and the ledgers at a glance."""

from rich.cells import cell_len, set_cell_size

from holdover.core.messages import Wording
from holdover.views.digest import job_title, unapproved
from holdover.views.lines import at_most, fit
from holdover.views.picture import Change, CountedTask, SessionGate, Status, cause_in_words

_ROWS = 8


def lines(status: Status, language: str, *, with_history: bool = False) -> list[str]:
    say = Wording("views", language)
    groups = [
        ("gate", _gate(status, say, with_history)),
        ("questions", _questions(status, say)),
        *(("job", [fit(job_title(job, say), 200)]) for job in status.jobs),
        ("job", [unapproved(each, say) for each in status.proposals]),
        *(("ledger", _ledger(task, say)) for task in status.ledgers[:_ROWS]),
        ("ledger", [] if status.ledgers else [say("none_unfinished")]),
        (
            "ledger",
            [say.count("more", len(status.ledgers) - _ROWS)] * (len(status.ledgers) > _ROWS),
        ),
        ("project", [status.project]),
    ]
    width = max(cell_len(say(key)) for key, _ in groups)
    return [
        f"{set_cell_size('' if number else say(key), width)}  {text}"
        for key, texts in groups
        for number, text in enumerate(texts)
    ]


def _gate(status: Status, say: Wording, with_history: bool) -> list[str]:
    """A session shows the mode that it is in, so the project's is shown only where none runs."""
    found = [] if status.sessions else [say("no_session", mode=status.mode)]
    for session in status.sessions[:_ROWS]:
        text = _state(session, say)
        if with_history or len(status.sessions) > 1:
            text = say("in_session", text=text, id=session.id)
        found.append(text)
        if with_history:
            found += [f"  {_change(change, say)}" for change in session.changes]
    if status.workspace_flag:
        found.append(say("workspace_flag", path=status.workspace_flag))
    return found


def _state(session: SessionGate, say: Wording) -> str:
    if session.mode == "off":
        return say("flag_off")
    state = say(f"flag_{session.flag}")
    if session.flag == "up" and session.cause_code:
        state = say("held_after", cause=cause_in_words(session.cause_code, say.language))
    return say("in_mode", state=state, mode=session.mode)


def _change(change: Change, say: Wording) -> str:
    text = say(f"flag_{change.kind}")
    if change.code:
        text = say(f"went_{change.kind}", cause=cause_in_words(change.code, say.language))
    if change.words:
        text = say("labelled", label=text, text=fit(change.words, 60))
    return f"{change.time} {text}"


def _questions(status: Status, say: Wording) -> list[str]:
    numbers = {
        "awaiting_proof": status.awaiting_proof,
        "in_ledger_only": sum(task.for_user for task in status.ledgers),
    }
    number = len(status.questions)
    counts = [say.count("open_questions", number) if number else say("no_open_questions")]
    counts += [say.count(key, number) for key, number in numbers.items() if number]
    listed = [f"{each.id} · {fit(each.question, 80)}" for each in status.questions]
    return [say("comma").join(counts), *at_most(listed, _ROWS, say)]


def _ledger(task: CountedTask, say: Wording) -> list[str]:
    others = task.model_dump(
        include={"stale", "unchecked", "failing", "unknown", "not_run", "open"}
    )
    counts = [say.count("count_verified", task.verified)]
    counts += [say.count(f"count_{kind}", number) for kind, number in others.items() if number]
    return [
        say("labelled", label=fit(task.id, 60), text=say("comma").join(counts)),
        say("goal", text=fit(task.goal, 100)),
        say("next", text=fit(task.next, 100) or "…"),
    ]
