"""What a person's prompt means."""

import os
import re
from collections.abc import Sequence
from functools import cache
from typing import Literal, NamedTuple, Protocol
from unicodedata import normalize

from holdover.gate.prompt import choices, errands, quotes, rules
from holdover.gate.prompt.lexicon import Lexicon, has
from holdover.gate.prompt.message import Message
from holdover.gate.prompt.offer import Offer
from holdover.gate.prompt.rules import Meaning
from holdover.gate.verdict import Errand

Kind = Literal[
    Meaning,
    "scheduled",
    "notification",
    "command",  # a slash command
    "answer",  # to a filed question, and nothing else
    "aside",  # one of our own slash commands that only shows or asks something
]
HOLDS = ("hold", "stop")
_THUMBS_UP = ("👍", "👌", "✅", ":+1:")
_lexicon = cache(Lexicon)  # a hook may make several readers, and indexes the words once


class Settings(Protocol):
    """What the reader needs of the gate's config."""

    @property
    def consent(self) -> str: ...

    @property
    def approve_words(self) -> Sequence[str]: ...

    @property
    def hold_words(self) -> Sequence[str]: ...


class Reading(NamedTuple):
    kind: Kind
    text: str = ""  # the prompt without its answers, pastes and IDE context
    chosen: dict[str, str] = {}  # noqa: RUF012  # label -> the option's text
    errands: tuple[Errand, ...] = ()
    orders_change: bool = False
    is_request_too: bool = False  # it approves work that it orders itself
    wraps_up: bool = False
    near_miss: bool = False  # it does not approve, but may have been meant to
    keeps_proposal: bool = False  # it speaks of what is on offer, and asks for nothing new


class Reader:
    def __init__(
        self, gate: Settings, proposal: str = "", reply: str = "", *, wanted_to_write: bool = False
    ) -> None:
        """`proposal` is the reply that waits for an approval. The last reply may be a later one."""
        self._gate = gate
        self.is_plain = gate.consent == "plain"
        lexicon = _lexicon(tuple(gate.approve_words), tuple(gate.hold_words))
        self._reply = Offer(reply or proposal, lexicon, wanted_to_write=wanted_to_write)
        is_earlier = proposal and proposal != self._reply.text
        self.proposal = Offer(proposal, lexicon) if is_earlier else self._reply

    @property
    def offer(self) -> Offer:
        """What a yes would answer: the last reply, or the proposal if only a remark followed it."""
        if self.proposal is self._reply or self._reply.awaits_reply:
            return self._reply
        return self.proposal

    def read(self, text: str) -> Reading:
        if command := _slash_command(text):
            return Reading(self._kind_of_command(command, text[len(command) :]), text)
        message = self._message(text)
        kind = self._meaning(message)
        is_settled = kind in ("approval", "errand", *HOLDS)
        return Reading(
            kind,
            text,
            chosen=message.chosen if kind == "approval" else {},
            errands=tuple(errands.ordered(message)) if kind == "errand" else (),
            orders_change=kind != "question" and message.has("change", "wish", "back", "echo"),
            is_request_too=message.has("handover") and message.has("change", "run", "wish"),
            wraps_up=any(map(rules.wraps_up, message.said)),
            near_miss=not is_settled and (_may_approve(message) or self._is_word_in_code(text)),
            keeps_proposal=_speaks_of_options(message),
        )

    def read_without_approval(self, text: str) -> Reading:
        """For text that may hold or ask for work, but that we cannot trust to approve."""
        reading = self.read(text)
        if reading.kind in (*HOLDS, "question", "request"):
            return reading._replace(near_miss=False)
        return Reading("remark", text)

    def is_signal(self, line: str) -> bool:
        """Whether a line among answers is meant for the gate. "B" or "yes" may be an answer."""
        if len(line) > 200 or line.startswith(("  ", "\t")):
            return False
        message = self._message(line)
        if rules.has_approval_word_at_an_end(message):
            return True
        says_nothing_else = message.has_only("hold word", "wrap up", "assent")
        return message.has("hold word", "wrap up") and says_nothing_else

    def label_approves(self, label: str) -> bool:
        """Of an option that the user picked in the dialog: "Go ahead", or "Go ahead: Redis"."""
        message = self._message(label)
        terms = [term for clause in message.all for term in clause.clause.terms]
        is_put_off = has(terms, "later") or message.has("no", "negation", "no edits", "hold word")
        return has(terms[:1], "approval word") and not is_put_off

    def _message(self, text: str) -> Message:
        own_words = quotes.own_words(normalize("NFKC", text))
        if own_words.startswith(_THUMBS_UP):
            own_words = f"ok, {own_words}"
        return Message(own_words, self.offer, self.proposal)

    def _meaning(self, message: Message) -> Meaning:
        for rule in rules.RULES:
            is_in_force = self.is_plain or rule.under_words
            if rule.meaning in HOLDS and not self._gate.hold_words:
                is_in_force = False
            if is_in_force and rule.fits(message):
                return rule.meaning
        return "request"

    def _kind_of_command(self, command: str, arguments: str) -> Kind:
        if command in self._gate.hold_words:
            return "hold"
        if command in self._gate.approve_words:
            return "approval"
        if not self.is_plain or not re.fullmatch(r"/[\w:-]+", command):
            return "neutral"
        meaning = self._meaning(self._message(arguments))
        return meaning if meaning in HOLDS else "command"

    def _is_word_in_code(self, text: str) -> bool:
        """As when the user copies the backticks along with the approval word."""
        if "`" not in text or len(text) > 50:
            return False
        return self._message(text.replace("`", "")).opens_with("approval word")


def _may_approve(message: Message) -> bool:
    if message.has("approval word", "back"):
        return True
    opens_as_one = message.opens_with("firm", "yes", "okay", "choice") or any(
        has(clause.clause.terms[:1], "yes", "do")
        and clause.tag in ("question", "refusal", "condition")
        for clause in message.said[:1]
    )
    return opens_as_one and message.offer.stance != "looks"


def _speaks_of_options(message: Message) -> bool:
    """As "which is faster?", "why Redis?" and "B, if it is cheap" do."""
    if not message.has("question", "choice") or not message.proposal.text:
        return False
    options = message.proposal.options.texts
    names = set(options) - {"a"}
    for text in options.values():
        names |= {word for word in choices.name_of(text, message.proposal) if len(word) > 3}
    terms = [term for clause in message.said for term in clause.clause.terms]
    is_named = any(term.words[0] in names for term in terms)
    return bool(options) and (is_named or message.has("choice") or has(terms, "which", "option"))


def _slash_command(text: str) -> str:
    """`/review x` is one; `/etc/hosts is wrong` and `/tmp is full` are not."""
    if not text.startswith("/"):
        return ""
    found = re.match(r"/[^\s/.]+(?!\S)", text)
    return found[0] if found and not os.path.exists(found[0]) else ""
