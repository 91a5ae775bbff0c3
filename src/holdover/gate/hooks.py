"""The gate's part in the frequent hooks: a tool call, and Stop.

With the flag down these are the hottest paths, so the rest of the gate loads only when it is
needed. Hence the imports within functions.
"""

from holdover.core.event import Event
from holdover.core.outcome import NOTHING, Outcome, merge
from holdover.gate.state import GateState
from holdover.gate.verdict import Held, Ledgers
from holdover.host import tools


def on_tool(event: Event, ledgers: Ledgers) -> Outcome:
    state = GateState.of(event)
    correction = _settle_origin(event, state)
    return merge(_decide(event, state, ledgers), correction)


def on_stop(event: Event) -> Outcome:
    from holdover.gate import turn_end

    state = GateState.of(event)
    correction = _settle_origin(event, state).notice
    why = turn_end.close(event, state, may_remind=not correction)
    if not why:
        return Outcome(notice=correction)
    from holdover.gate import messages, notices

    word = messages.approval_word(event, state)
    return Outcome(notice=notices.still_held(event.config.language, word, why))


def verdict(event: Event, ledgers: Ledgers, *, is_held: bool) -> Held | None:
    """None if the call passes."""
    if held := _users_own(event.payload.command):
        return held
    if not is_held:
        return None
    if event.payload.tool_name in tools.SHELLS:
        from holdover.gate import shell_calls

        return shell_calls.verdict(event, ledgers)
    from holdover.gate import tool_calls

    return tool_calls.verdict(event, ledgers)


def _decide(event: Event, state: GateState, ledgers: Ledgers) -> Outcome:
    payload = event.payload
    if payload.tool_name in tools.SCHEDULERS:  # Stop lists these too, but Esc skips Stop
        with state.changing():
            scheduled = [*state.record.scheduled, payload.prompt_to_schedule]
            state.record = state.record.with_scheduled(scheduled)
        return NOTHING
    if event.project.is_in_scratchpad(event.edited_file):
        return Outcome("allow", "Holdover: a note in the scratchpad.")
    if "holdover" in payload.command:
        from holdover.gate import own_calls

        if own_calls.is_granted(event, ledgers):
            return Outcome("allow", "Holdover: the agent's own bookkeeping.")
    held = verdict(event, ledgers, is_held=state.holds(payload.agent_id, payload.prompt_id))
    if held is None:
        return NOTHING
    from holdover.gate import denial

    return denial.deny_or_ask(event, state, held)


def _users_own(command: str) -> Held | None:
    """The call of `holdover` in the command, if it is one that only the user may make."""
    if "holdover" not in command:
        return None
    from holdover.gate import own_calls
    from holdover.gate.shell import own

    if (arguments := own_calls.plain_call(command)) is not None:
        return own.users_own(arguments)
    if not any(word in command for word in own.TELLTALES):
        return None
    from holdover.gate.shell.command import users_own_part

    return users_own_part(command)


def _settle_origin(event: Event, state: GateState) -> Outcome:
    if state.undo is None:
        return NOTHING
    from holdover.gate import origin

    return origin.settle(event, state, _reread)


def _reread(event: Event, state: GateState, text: str) -> Outcome:
    from holdover.gate import user_input

    return user_input.reread(event, state, text)
