"""What a session has seen of the registry, by which most hooks know that they have nothing to do.

Every prompt, call and Stop loads this, so it never reads the registry itself.
"""

import os
import re
from dataclasses import dataclass, field, replace
from typing import Any

from holdover.core import files, store
from holdover.core.event import NOTHING, Event, Outcome
from holdover.core.session import load as load_session
from holdover.host import client, prompts

# The topics of the store's `seen` table. Unless a remark says otherwise, the audience is a session
# and the subject a question's key.
SHOWN = "block"
INHERITED = "block: inherited"  # open when the session began
CHECKED = "block: checked"  # by outcome, the registry's stamp at the last Stop
REMINDED = "block: reminded"  # the agent owes the user a block
CHOICES = "choices"  # by id, the question that the user last saw under it
FILED = "has filed"
TOLD = "answer"
KNOWS_A_SECRET = "answer: secret"  # so its replies may repeat it
WOKEN = "answer: woken"
TO_ECHO = "answer: to echo"
REPORTED = "agent's word"  # to the user of a registry

# How an agent that follows the rule in prose marks a question in its report
_MARKS_OF_A_QUESTION = ("[ask user]", "actions user en attente")
_MAX_WORDS = 2_000
_NEGATIONS = "not t dont never pas jamais 不 別 别 勿"
_HOW_TO_RELAY = (
    "Holdover: if this answers an open question ({ids}), record it in the user's exact words: "
    'holdover answer ID "…" --via chat'
)


@dataclass
class Heard:
    """The registry, as it was when the session last heard of its answers."""

    stamp: str = ""
    waiting: dict[str, str] = field(default_factory=dict)  # by id, each open question's version
    with_sessions: list[str] = field(default_factory=list)  # to which an answer was left
    with_lanes: list[str] = field(default_factory=list)  # likewise, by their folders


@dataclass
class Turn:
    """Since the user last typed."""

    words: list[str] = field(default_factory=list)  # a checksum of each: any may be a password
    answerable: list[str] = field(default_factory=list)  # the versions that waited as they typed
    wants_dialog: bool = False  # `/holdover questions`
    runs_skill: bool = False
    deferred: list[str] = field(default_factory=list)  # the questions kept out of the dialog


HEARD = store.Table("answers heard", Heard)
TURNS = store.Table("questions turn", Turn)


def has_news(event: Event) -> bool:
    """Whether an answer may be new, or one that was left to others may have come free."""
    stamp = files.stamp(event.project.registry)
    if event.payload.agent_id or not (event.session.id and stamp):
        return False
    heard = HEARD.get(event.session.id)
    if stamp != heard.stamp or not all(map(os.path.isdir, heard.with_lanes)):
        return True
    return not all(load_session(each).is_alive for each in heard.with_sessions)


def is_quiet_until_a_change(event: Event) -> bool:
    """Whether only a change to the registry can bring news."""
    stamp = files.stamp(event.project.registry)
    heard = HEARD.get(event.session.id)
    return not stamp or (stamp == heard.stamp and not (heard.with_sessions or heard.with_lanes))


def watch(event: Event) -> Outcome:
    """Have Claude Code tell us when the registry changes. It forgets that at each `cd`."""
    if not (event.project.config.questions.wake and client.attended()):
        return NOTHING
    if event.payload.transcript_path:  # Claude Code is calling, and needs the folder to exist
        files.make_private_folder(event.project.memory)
    return Outcome(watch=[event.project.registry])


# The block


def block_may_be_due(event: Event, *, flag_is_up: bool) -> bool:
    if event.payload.subagent_is_running or client.is_quiet():
        return False
    if asks_without_filing(event):
        return True
    stamp = files.stamp(event.project.registry)
    # Of an unattended run only the last message is read, and this one may replace the block.
    may_be_last = not client.attended() and event.payload.stop_hook_active
    checked = store.seen(event.session.id, CHECKED)
    is_checked = stamp == checked.get("shown") or (flag_is_up and stamp == checked.get("put off"))
    return bool(stamp) and (may_be_last or not is_checked)


def asks_without_filing(event: Event) -> bool:
    report = "" if client.attended() else event.payload.reply.lower()
    asks = any(mark in report for mark in _MARKS_OF_A_QUESTION)
    return asks and not store.has_seen(event.session.id, FILED, "")


def make_block_due(session_id: str) -> None:
    for topic in (SHOWN, INHERITED, CHECKED):
        store.forget_seen(session_id, topic)


# The user's last prompt


def begin_turn(event: Event) -> None:
    TURNS.put(event.session.id, Turn(runs_skill=_calls_a_skill(event.payload.prompt)))


def change_turn(session_id: str, **values: Any) -> None:
    before = TURNS.get(session_id)
    if (after := replace(before, **values)) != before:
        TURNS.put(session_id, after)


def keep_words(event: Event, typed: str) -> Outcome:
    """While a question waits, anything that the user types may be its answer."""
    heard = HEARD.get(event.session.id)
    is_open = heard.waiting and heard.stamp == files.stamp(event.project.registry)
    if not (is_open and client.attended() and (words := _checksums(typed)[:_MAX_WORDS])):
        return NOTHING
    change_turn(event.session.id, words=words, answerable=list(heard.waiting.values()))
    return Outcome(context=_HOW_TO_RELAY.format(ids=", ".join(list(heard.waiting)[:10])))


def was_typed(session_id: str, version: str, answer: str) -> bool:
    """Whether it stands word for word in the last prompt, and its question waited by then.

    "Delete it" does not stand in "don't delete it".
    """
    turn = TURNS.get(session_id)
    words = _checksums(answer)
    if not words or version not in turn.answerable:
        return False
    negations = _checksums(_NEGATIONS)
    return any(
        turn.words[at : at + len(words)] == words and before not in negations
        for at, before in enumerate(["", *turn.words])
    )


def _checksums(text: str) -> list[str]:
    """Chinese has no spaces, so beyond the Latin alphabet each character counts as a word."""
    return list(map(files.checksum, re.findall(r"[a-z0-9à-ÿ]+|\w", text.casefold())))


def _calls_a_skill(prompt: str) -> bool:
    """Not so /loop and /goal, which start work that the user means to leave."""
    typed = prompts.pieces(prompt)[0][0][0] if "/" in prompt else ""
    command = "".join(typed.split(None, 1)[:1])
    if not command.startswith("/") or command in ("/loop", "/goal"):
        return False
    name = command[1:].replace(":", "").replace("-", "").replace("_", "")
    return name.isalnum() and not os.path.exists(command)
