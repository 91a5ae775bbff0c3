"""What the gate tells the agent, and the user.

An approval word is always in quotes, so that pasting a message back approves nothing.
"""

from collections.abc import Sequence

from holdover.core import store
from holdover.core.display import clip, one_line
from holdover.core.messages import Wording
from holdover.gate.state import Gate
from holdover.gate.verdict import Ground, Held
from holdover.host import client

NOT_APPROVED_IN_DIALOG = "Holdover: that answer was not an approval, and edits are still held."
ORDERED = "Holdover: edits pass again, for what the user now asks."
UNKNOWN_REQUEST = "(not known: edits were held from outside the chat)"
SCHEDULED = (
    "Holdover: this prompt is scheduled or a plugin's, not the user's. "
    "It approves nothing, and edits are still held."
)
SCHEDULED_AND_OPEN = (
    "Holdover: this prompt turns out not to be the user's, so it holds nothing. Go on with it."
)
FOR_SUMMARY_OF_ANY_WORK = (  # with only the workspace flag, which may well be stale
    'In the summary, say which work the user has approved, and mark any other "NOT APPROVED".'
)
_DO_NOT_PROMPT = "Answer in words, and do not ask for approval: the user will say when to go on."
_AS_BEFORE = "For a change, ask as before."
_CONFIG = ".claude/holdover.toml"
_USUAL_WORD = {"en": "go ahead", "fr": "vas-y", "zh-TW": "執行"}
_WAY_ON: dict[Ground, str] = {
    "unknown command": f". If it does, the user can add it to gate.allow_commands in {_CONFIG}",
    "unknown tool": f". If it does, the user can add it to gate.allow_tools in {_CONFIG}",
    "unreadable": "; run it in simpler pieces",
}
_WHAT_HOLDS = {
    "always": "a new request",
    "once": "the first request",
    "queries": "a question, or a request to explain, check or review,",
    "on-request": '"plan first"',
}
_LASTS_UNTIL = {"always": "the next request", "queries": "the next question"}


def approval_word(gate: Gate, prompt: str = "") -> str:
    """An approval word that will work: one in force, in the user's language, and no cron's text."""
    is_chinese = any("一" <= char <= "鿿" for char in prompt[:200])
    language = "zh-TW" if is_chinese else gate.project.config.language
    return suggested_word(language, gate.config.approve_words, gate.record.scheduled)


def suggested_word(language: str, in_force: Sequence[str], scheduled: Sequence[str] = ()) -> str:
    usual = _USUAL_WORD[language]
    usable = [word for word in in_force if word not in scheduled] or in_force
    return f'"{usual if usual in usable else usable[0]}"'


def reason(held: Held) -> str:
    why = held.why + _WAY_ON.get(held.kind, "")
    return f"`{held.part}`: {why}" if held.part else why


def rules(gate: Gate) -> str:
    """Said at each start."""
    mode = gate.config.mode
    assent = f"{approval_word(gate)} or an option"
    if gate.config.consent == "plain":
        assent = f"a yes to your offer, {assent}"
    if mode == "queries" and not gate.is_on_hold:
        assent += "; an order needs no approval"
    text = (
        f"The gate: {_WHAT_HOLDS[mode]} holds edits until the user approves ({assent}). "
        f"An approval covers what you proposed, until {_LASTS_UNTIL.get(mode, 'a hold word')}. "
    )
    if _has_dialog(gate):
        text += "Ask for it with AskUserQuestion. "
    return text + "The user turns the gate off with `holdover install --gate off`."


def raised(gate: Gate, prompt: str) -> str:
    if gate.record.cause == "stop_word":
        return f"Holdover: the user wants no changes for now, so edits are held. {_DO_NOT_PROMPT}"
    why = "this is a question, so " if gate.record.cause == "question" else ""
    head = f"Holdover: {why}edits are held until the user approves."
    if not _is_first_telling(gate):
        return f"{head} {_AS_BEFORE}"
    return (
        f"{head} Reading and tests pass. If no change is needed, just answer. "
        f"If one is: {_how_to_ask(gate, prompt)}"
    )


def not_approved(gate: Gate) -> str:
    head = "Holdover: that was not an approval, and edits are still held."
    if gate.record.cause == "stop_word":
        return f"{head} {_DO_NOT_PROMPT}"
    if not _is_first_telling(gate):
        return f"{head} {_AS_BEFORE}"
    return f"{head} If a change is still wanted: {_how_to_ask(gate)}"


def _is_first_telling(gate: Gate) -> bool:
    """How to ask is told once, and again if the session is resumed where it is another way."""
    return store.note_seen(gate.session.id, "gate", "how to ask", str(_has_dialog(gate)))


def forget_what_was_told(gate: Gate) -> None:
    store.forget_seen(gate.session.id, "gate")


def denial(gate: Gate, held: Held, *, to_subagent: bool) -> str:
    if gate.record.cause == "stop_word":
        way_on = f"The user wants no changes for now. {_DO_NOT_PROMPT}"
    elif to_subagent:
        way_on = "Instead, say in your report what you would change."
    else:
        way_on = f"Instead, {_how_to_ask(gate)}"
    return (
        f"Holdover: held until the user approves: {reason(held)}. Do not look for another way to "
        f"make the change. {way_on} Notes can go in {gate.project.scratchpad}"
    )


def _how_to_ask(gate: Gate, prompt: str = "") -> str:
    approval = approval_word(gate, prompt)
    if _has_dialog(gate):
        return (
            "say briefly what you will change, and call AskUserQuestion in this same turn. Begin "
            f"the label of each option that approves with {approval}, and add one to decline."
        )
    return (
        "propose it (label any options A, B, …) and end your turn by offering to make it; "
        f"the user approves by typing {approval} or an option."
    )


def _has_dialog(gate: Gate) -> bool:
    return client.attended() and gate.session.hears_dialog


def permitted(errands: Sequence[str], *, is_pending: bool) -> str:
    what = "what it calls for"
    if errands:
        what = f"{', '.join(dict.fromkeys(errands))}, with git or gh. Edits are held"
    text = f"Holdover: for this turn, the user's message authorises just this: {what}."
    return f"{text} Any earlier proposal is still not approved." if is_pending else text


def for_summary(requests: Sequence[str]) -> str:
    asked = f" ({one_line('; then: '.join(requests), 300)})" if requests else ""
    return (
        f"The user has NOT approved the pending request{asked}. In the summary, keep your proposal "
        'and its options, marked "NOT APPROVED: waits for the user", and do not list it as a next '
        "step to carry out."
    )


def approved(chosen: dict[str, str]) -> str:
    if not chosen:
        return "Holdover: the user approved, and edits pass."
    options = "\n".join(f"- {label}: {clip(text, 500)}" for label, text in chosen.items())
    return f"Holdover: the user chose this, and it is all that is authorised:\n{options}"


def after_compaction(*, is_up: bool) -> str:
    state = (
        "Edits are still held." if is_up else "Compaction ended the hold, but that is no approval."
    )
    return (
        f"Holdover: the request below was never authorised. {state} "
        "Restate the request and your proposal first, and wait for the user's approval before "
        "you build it."
    )


# For the user


def notice(gate: Gate, key: str, **blanks: str) -> str:
    return f"Holdover: {Wording('gate', gate.project.config.language)(key, **blanks)}"


def opened(gate: Gate, chosen: dict[str, str]) -> str:
    if not chosen:
        return notice(gate, "opened")
    # A letter needs its text. The label of an option in the dialog speaks for itself.
    options = [
        f"{label} ({one_line(text, 60)})" if len(label) == 1 else f'"{one_line(label, 60)}"'
        for label, text in chosen.items()
    ]
    return notice(gate, "opened_for", options=" + ".join(options))


def never_approved(gate: Gate) -> str:
    """What Claude Code shows, when it asks about the first write after compaction."""
    if not gate.record.requests:
        return notice(gate, "ask_after_hold")
    requests = ", ".join(f'"{one_line(request, 120)}"' for request in gate.record.requests)
    return notice(gate, "ask_to_approve", requests=requests)


def still_held(gate: Gate, why: str, prompt: str = "") -> str:
    say = Wording("gate", gate.project.config.language)
    return notice(gate, "to_approve", why=say(why), word=approval_word(gate, prompt))
