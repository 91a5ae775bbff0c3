"""The questions' part in Claude Code's own dialog."""

from shlex import quote

from holdover.core.event import Event
from holdover.core.outcome import Outcome
from holdover.host import dialog
from holdover.text.display import one_line


def defer(event: Event) -> Outcome:
    commands = []
    for question in dialog.questions(event.payload)[:4] or [dialog.Question("", {})]:
        labels = [f"{label}: {description}".strip(": ") for label, description in question.options.items()]
        options = "".join(f" --option {quote(one_line(label, 200))}" for label in labels[:4])
        wording = one_line(question.wording, 600).lstrip("- ") or "QUESTION"
        commands.append(f"holdover ask {quote(wording)}{options} --expect '…' --done-when '…'")
    return Outcome(
        "deny",
        "Holdover: questions wait for the end of the session. Complete and run this, then go on with work that does "
        "not depend on the answer. If there is none, file it and end your turn.\n" + "\n".join(commands),
    )
