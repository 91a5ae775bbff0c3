"""AskUserQuestion, the dialog in which Claude Code puts the agent's questions to the user."""

from holdover.host.payload import Payload, objects, text


class Question:
    def __init__(self, wording: str, options: dict[str, str]) -> None:
        self.wording = wording
        self.options = options  # label -> description


def questions(payload: Payload) -> list[Question]:
    return [
        Question(text(asked, "question"), {text(o, "label"): text(o, "description") for o in objects(asked, "options")})
        for asked in objects(payload.tool_input, "questions")
    ]
