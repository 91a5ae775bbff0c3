"""The ledger's part in the frequent hooks. It parses the ledger only when that has changed and there is a need."""

from __future__ import annotations

import os

from holdover.core.event import Event
from holdover.core.outcome import NOTHING, Outcome
from holdover.ledger.state import LedgerState
from holdover.text import paths
from holdover.text.display import clip

_MAX_TEXT, _LAST_WORDS = 395, 400
_AFTER_CHAIN, _AFTER_SWITCH = 40, 25  # hooked calls since the last checkpoint
_WINDOW, _PER_WINDOW = 100, 5  # and whatever the cause, at most 5 in any 100 calls


def on_tool(event: Event) -> Outcome:
    state, edited = LedgerState(event.session, event.project), event.edited_file
    if state.is_ledger(edited):
        from holdover.ledger.hand_edits import on_edit

        return on_edit(event, edited)
    if not (path := state.in_use if edited or event.payload.agent_id else state.sessions_binding):
        return NOTHING
    if edited and paths.is_inside(edited, event.project.root):
        state.add_to_trail(path, edited[len(event.project.root) + 1 :])
    if event.payload.agent_id:
        return _brief(state, event.payload.agent_id, path, is_start=False)
    if not state.sessions_binding:  # this may be other work, which a reminder would only disturb
        return NOTHING
    return _checkpoint(state, path, "switch" if edited and state.switches_to(edited) else "chain")


def on_subagent_start(event: Event) -> Outcome:
    state = LedgerState(event.session, event.project)
    if (
        state.in_session
        and not state.sessions_binding
        and (os.path.isdir(event.project.ledger_root) or state.elsewhere)
    ):
        from holdover.ledger.shelf import survey

        survey(state, unfinished_only=True)  # which finds out whether there is just one
    return _brief(state, event.payload.agent_id, path, is_start=True) if (path := state.in_use) else NOTHING


def on_stop(event: Event) -> Outcome:
    state = LedgerState(event.session, event.project)
    if event.payload.reply and (path := state.in_use) and state.edited_since_change(path):
        from holdover.text.secrets import mask

        state.keep_last_words(path, mask(event.payload.reply[-4 * _LAST_WORDS :])[-_LAST_WORDS:])
    return NOTHING


def on_subagent_return(event: Event) -> Outcome:
    state = LedgerState(event.session, event.project)
    path = state.sessions_binding
    return _checkpoint(state, path, "return") if path and not event.payload.agent_id else NOTHING


def _brief(state: LedgerState, agent_id: str, path: str, *, is_start: bool) -> Outcome:
    stamp = paths.stamp(path)
    if not stamp or (not is_start and state.is_briefed(agent_id, stamp)):
        return NOTHING
    from holdover.ledger.handover import brief

    return brief(state, agent_id, path, stamp, is_start=is_start)


def _checkpoint(state: LedgerState, path: str, cause: str) -> Outcome:
    calls = state.count_call()
    past = [at for at in state.checkpoints if at <= calls]
    since = calls - max(past, default=0)
    is_due = cause == "return" or since >= _AFTER_CHAIN or (cause == "switch" and (since >= _AFTER_SWITCH or not past))
    if not is_due or sum(calls - at < _WINDOW for at in past) >= _PER_WINDOW or not (stamp := paths.stamp(path)):
        return NOTHING
    if not state.claim_checkpoint(
        f"{max(past, default=0)}-{calls // _AFTER_CHAIN}",
        [*past[-_PER_WINDOW:], calls],
    ):
        return NOTHING

    def read() -> str:
        from holdover.ledger.handover import checkpoint_text

        return checkpoint_text(path)

    text, edited = state.checkpoint_text(stamp, read), state.edited_since_change(path)
    return Outcome(
        context=clip(
            f"{text} | Edited since: {', '.join(edited)}" if text and edited else text,
            _MAX_TEXT,
        ),
    )
