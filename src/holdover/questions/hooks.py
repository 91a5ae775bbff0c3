"""What the hooks ask of the questions.

This module is light: it settles most events from the registry's stamp and the session's state, and
imports the rest of the package only when there is work. Hence the imports within functions.
"""

import os
from collections.abc import Callable

from holdover.core import files
from holdover.core.event import Event
from holdover.core.outcome import NOTHING, Outcome
from holdover.host import client, prompts, tools
from holdover.questions.state import QuestionsState

# How an agent that follows the rule in prose marks a question in its report
_MARKS_OF_A_QUESTION = ("[ask user]", "actions user en attente")


def watch(event: Event) -> Outcome:
    """Have Claude Code tell us when the registry changes. It forgets that at each `cd`."""
    if not (event.project.config.questions.wake and client.attended()):
        return NOTHING
    if event.payload.transcript_path:  # Claude Code is calling, and needs the folder to exist
        files.make_private_folder(event.project.memory)
    return Outcome(watch=[event.project.registry])


def on_typed_prompt(event: Event) -> Outcome:
    state = QuestionsState(event.session)
    state.forget_dialogs()
    if _calls_a_skill(event.payload.prompt):
        state.note_typed_skill()
    return NOTHING


def _calls_a_skill(prompt: str) -> bool:
    """Not so /loop and /goal, which start work that the user means to leave."""
    typed = prompts.pieces(prompt)[0][0][0] if "/" in prompt else ""
    command = "".join(typed.split(None, 1)[:1])
    if not command.startswith("/") or command in ("/loop", "/goal"):
        return False
    name = command[1:].replace(":", "").replace("-", "").replace("_", "")
    return name.isalnum() and not os.path.exists(command)


def pick_test(event: Event) -> Callable[[str, str], bool]:
    """For `answer_lines`. The registry is read only if a line has an id that may lead a pick."""

    def is_pick(question_id: str, text: str) -> bool:
        from holdover.questions import chat

        return chat.of(event).is_pick(question_id, text)

    return is_pick


def record_answers(
    event: Event, answers: dict[str, str], *, has_preface: bool
) -> tuple[Outcome, dict[str, str]]:
    """What to say, and the lines that turned out to be no answers."""
    from holdover.questions import chat

    return chat.of(event).record(answers, has_preface=has_preface)


def waiting_among(event: Event, question_ids: list[str]) -> list[str]:
    if not question_ids or not os.path.exists(event.project.registry):
        return []
    from holdover.questions import chat

    return chat.of(event).waiting_among(question_ids)


def how_to_answer(event: Event, question_id: str, *, meant_to_approve: bool) -> Outcome:
    from holdover.questions import chat

    if meant_to_approve:
        return chat.of(event).no_approval(question_id)
    return chat.of(event).how_to_answer(question_id)


def tell_answers(event: Event) -> Outcome:
    """At a prompt or a hooked call."""
    if event.payload.agent_id or not event.session.folder:
        return NOTHING
    stamp = files.stamp(event.project.registry)
    if not stamp or QuestionsState(event.session).is_up_to_date(stamp):
        return NOTHING
    from holdover.questions import answers

    return answers.tell(event, stamp)


def has_told_answers(event: Event) -> bool:
    stamp = files.stamp(event.project.registry)
    state = QuestionsState(event.session)
    return not stamp or (state.is_up_to_date(stamp) and not state.watches_others)


def on_tool(event: Event, *, in_conversation: bool) -> Outcome:
    if event.payload.tool_name == tools.DIALOG:
        from holdover.questions import dialog_calls

        return dialog_calls.on_call(event, in_conversation=in_conversation)
    if event.edited_file and event.edited_file == os.path.realpath(event.project.registry):
        from holdover.questions import guard

        return guard.on_edit(event)
    return NOTHING


def on_stop(event: Event, *, flag_is_up: bool) -> Outcome:
    if event.payload.subagent_is_running:
        return NOTHING
    state = QuestionsState(event.session)
    state.end_typed_skill()
    stamp = files.stamp(event.project.registry)
    is_unfiled = _asks_without_filing(event, state)
    # Of an unattended run only the last message is read, and this one may replace the block.
    may_be_last = not client.attended() and event.payload.stop_hook_active
    may_be_due = may_be_last or not state.has_nothing_to_show(stamp, flag_is_up=flag_is_up)
    if client.is_quiet() or not (is_unfiled or (stamp and may_be_due)):
        return NOTHING
    from holdover.questions import delivery

    return delivery.deliver(event, stamp, flag_is_up=flag_is_up, is_unfiled=is_unfiled)


def _asks_without_filing(event: Event, state: QuestionsState) -> bool:
    if client.attended():
        return False
    report = event.payload.reply.lower()
    return any(mark in report for mark in _MARKS_OF_A_QUESTION) and not state.has_filed
