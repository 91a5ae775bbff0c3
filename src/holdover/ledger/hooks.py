"""The ledger's part in the frequent hooks.

They parse a ledger only when they must, so the modules that do it are imported late.
"""

import os

from holdover.core import files
from holdover.core.display import clip
from holdover.core.event import Event
from holdover.core.outcome import NOTHING, Outcome
from holdover.ledger.state import LedgerState

_LONGEST_CHECKPOINT = 395
_LAST_WORDS = 400
# Hooked calls since the last checkpoint: in any case, and when the agent edits another file.
_CALLS_BETWEEN = 40
_CALLS_BETWEEN_ON_SWITCH = 25
# Whatever their cause, there are at most 5 checkpoints in any 100 calls.
_WINDOW = 100
_MOST_IN_WINDOW = 5


def on_tool(event: Event) -> Outcome:
    state = LedgerState(event.session, event.project)
    edited = event.edited_file
    agent_id = event.payload.agent_id
    if state.is_ledger(edited):
        from holdover.ledger.hand_edits import on_edit

        return on_edit(event, edited)
    path = state.in_use if edited or agent_id else state.sessions_binding
    if not path:
        return NOTHING
    if edited and files.is_inside(edited, event.project.root):
        state.add_to_trail(path, edited[len(event.project.root) + 1 :])
    if agent_id:
        return _brief(state, agent_id, path, is_start=False)
    if not state.sessions_binding:  # this may be other work, which a reminder would only disturb
        return NOTHING
    return _checkpoint(state, path, "switch" if edited and state.switches_to(edited) else "call")


def on_subagent_start(event: Event) -> Outcome:
    state = LedgerState(event.session, event.project)
    is_unbound = state.in_session and not state.sessions_binding
    if is_unbound and (os.path.isdir(event.project.ledger_root) or state.elsewhere):
        from holdover.ledger.locating import refresh_unfinished

        refresh_unfinished(state)  # which notes whether there is just one
    if not state.in_use:
        return NOTHING
    return _brief(state, event.payload.agent_id, state.in_use, is_start=True)


def on_stop(event: Event) -> Outcome:
    state = LedgerState(event.session, event.project)
    if event.payload.reply and (path := state.in_use) and state.edited_since_change(path):
        from holdover.core.secrets import mask

        # More is masked than is kept, since what marks a secret stands before it.
        ending = mask(event.payload.reply[-4 * _LAST_WORDS :])
        state.keep_last_words(path, ending[-_LAST_WORDS:])
    return NOTHING


def on_subagent_return(event: Event) -> Outcome:
    state = LedgerState(event.session, event.project)
    path = state.sessions_binding
    return _checkpoint(state, path, "return") if path and not event.payload.agent_id else NOTHING


def _brief(state: LedgerState, agent_id: str, path: str, *, is_start: bool) -> Outcome:
    stamp = files.stamp(path)
    if not stamp or (not is_start and state.is_briefed(agent_id, stamp)):
        return NOTHING
    from holdover.ledger.handover import brief

    return brief(state, agent_id, path, stamp, is_start=is_start)


def _checkpoint(state: LedgerState, path: str, cause: str) -> Outcome:
    calls = state.count_call()
    past = [at for at in state.checkpoints if at <= calls]
    if not _is_due(cause, calls, past) or not (stamp := files.stamp(path)):
        return NOTHING
    name = f"{max(past, default=0)}-{calls // _CALLS_BETWEEN}"
    if not state.claim_checkpoint(name, [*past[-_MOST_IN_WINDOW:], calls]):
        return NOTHING
    text = _goal_and_next(state, path, stamp)
    if text and (edited := state.edited_since_change(path)):
        text += f" | Edited since: {', '.join(edited)}"
    return Outcome(context=clip(text, _LONGEST_CHECKPOINT))


def _is_due(cause: str, calls: int, past: list[int]) -> bool:
    """`past` is the count of calls at each of the last checkpoints."""
    if len([at for at in past if calls - at < _WINDOW]) >= _MOST_IN_WINDOW:
        return False
    since_last = calls - max(past, default=0)
    if cause == "switch":
        return not past or since_last >= _CALLS_BETWEEN_ON_SWITCH
    return cause == "return" or since_last >= _CALLS_BETWEEN


def _goal_and_next(state: LedgerState, path: str, stamp: str) -> str:
    text = state.checkpoint_text(stamp)
    if text is None:
        from holdover.ledger.handover import checkpoint_text

        text = checkpoint_text(path)
        state.keep_checkpoint_text(stamp, text)
    return text
