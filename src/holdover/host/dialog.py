"""AskUserQuestion, the dialog in which Claude Code puts the agent's questions to the user."""

from holdover.host.payload import Payload, objects, table, text

MAX_QUESTIONS = MAX_OPTIONS = 4


class Question:
    def __init__(self, wording: str, options: dict[str, str]) -> None:
        self.wording = wording
        self.options = options  # label -> description

    def picked(self, answer: str) -> list[str]:
        """The labels in an answer, which joins several with commas. None if the user typed it."""
        labels = [label for label in self.options if label and f", {label}, " in f", {answer}, "]
        return (
            [answer]
            if answer in self.options
            else labels
            if len(", ".join(labels)) == len(answer)
            else []
        )


def questions(payload: Payload) -> list[Question]:
    return [
        Question(
            text(asked, "question"),
            {text(o, "label"): text(o, "description") for o in objects(asked, "options")},
        )
        for asked in objects(payload.tool_input, "questions")
        or objects(payload.tool_response, "questions")
    ]


def as_input(asked: list[Question]) -> dict[str, object]:
    """The dialog takes up to MAX_QUESTIONS, each with two to MAX_OPTIONS options."""
    return {
        "questions": [
            {
                "question": question.wording,
                "header": question.wording.split()[0][:12],
                "options": [
                    {"label": label, "description": more}
                    for label, more in question.options.items()
                ],
                "multiSelect": False,
            }
            for question in asked
        ]
    }


def prefilled(payload: Payload) -> dict[str, str]:
    """Before the dialog: the answers that the agent wrote itself."""
    return {
        wording: str(answer) for wording, answer in table(payload.tool_input, "answers").items()
    }


def answered(payload: Payload, agents_own: dict[str, object]) -> list[tuple[Question, str]]:
    """After it: what a person picked or typed. The terminal UI overwrites `agents_own`; others may echo them."""
    response = payload.tool_response
    if response.get("afkTimeoutMs") is not None:
        return []
    answers, notes = table(response, "answers"), table(response, "annotations")
    return [
        (question, answer)
        for question in questions(payload)
        if (answer := text(answers, question.wording))
        and answer != agents_own.get(question.wording)
        and not table(notes, question.wording).get("unanswered")
    ]
