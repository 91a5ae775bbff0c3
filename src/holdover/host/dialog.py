"""AskUserQuestion, the dialog in which Claude Code puts the agent's questions to the user."""

from __future__ import annotations

from typing import Any

from holdover.host.payload import Payload, objects, table, text

MAX_QUESTIONS = 4
MAX_OPTIONS = 4
_MAX_HEADER = 12


class Question:
    def __init__(self, wording: str, options: dict[str, str]) -> None:
        self.wording = wording
        self.options = options  # label -> description

    def picked(self, answer: str) -> list[str]:
        """The labels in an answer, which joins several with commas. A typed answer has none."""
        if answer in self.options:
            return [answer]
        labels = [label for label in self.options if label and f", {label}, " in f", {answer}, "]
        is_only_labels = len(", ".join(labels)) == len(answer)
        return labels if is_only_labels else []


def questions(payload: Payload) -> list[Question]:
    asked = objects(payload.tool_input, "questions") or objects(payload.tool_response, "questions")
    return [_from_json(question) for question in asked]


def as_input(asked: list[Question]) -> dict[str, object]:
    """The dialog takes up to MAX_QUESTIONS, each with two to MAX_OPTIONS options."""
    return {"questions": [_to_json(question) for question in asked]}


def prefilled(payload: Payload) -> dict[str, str]:
    """Before the dialog: the answers that the agent wrote itself."""
    answers = table(payload.tool_input, "answers")
    return {wording: str(answer) for wording, answer in answers.items()}


def answered(payload: Payload, agents_own: dict[str, str]) -> list[tuple[Question, str]]:
    """After the dialog: what a person picked or typed.

    The terminal UI overwrites the agent's own answers. Other clients may hand them back.
    """
    response = payload.tool_response
    if response.get("afkTimeoutMs") is not None:  # nobody was there
        return []
    found = []
    for question in questions(payload):
        answer = text(table(response, "answers"), question.wording)
        notes = table(table(response, "annotations"), question.wording)
        if answer and answer != agents_own.get(question.wording) and not notes.get("unanswered"):
            found.append((question, answer))
    return found


def _from_json(question: dict[str, Any]) -> Question:
    options = objects(question, "options")
    descriptions = {text(option, "label"): text(option, "description") for option in options}
    return Question(text(question, "question"), descriptions)


def _to_json(question: Question) -> dict[str, object]:
    return {
        "question": question.wording,
        "header": question.wording.split()[0][:_MAX_HEADER],
        "options": [
            {"label": label, "description": description}
            for label, description in question.options.items()
        ],
        "multiSelect": False,
    }
