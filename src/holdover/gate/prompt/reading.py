"""What a person's prompt means."""

from __future__ import annotations

import os
import re
from unicodedata import normalize

from holdover.gate.prompt import approval, choices, clauses, errands, preference, quotes
from holdover.gate.prompt import words as known
from holdover.gate.prompt.assent import Assent, declines
from holdover.gate.prompt.clauses import Clause, Phrases
from holdover.gate.prompt.offer import Offer

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Literal

    from holdover.core.config import Gate
    from holdover.gate.verdict import Errand

    Kind = Literal[
        "scheduled",
        "notification",
        "hold",
        "approval",
        "errand",  # "commit and push"
        "command",  # a slash command
        "answer",  # to a filed question, and nothing else
        "aside",  # one of our own slash commands that only shows or asks something
        "neutral",
        "request",
    ]

_THUMBS_UP = ("👍", "👌", "✅", ":+1:")


class Reading:
    def __init__(self, kind: Kind, text: str = "") -> None:
        self.kind = kind
        self.text = text  # the prompt without its answers, pastes and IDE context
        self.chosen: dict[str, str] = {}  # label -> the option's text
        self.errands: list[Errand] = []
        self.wraps_up = False
        self.near_miss = False  # it does not approve, but may have been meant to
        self.names_option = False  # it speaks of an option on offer, so the offer stands


class Reader:
    def __init__(self, gate: Gate, proposal: str = "", last_reply: Offer | None = None) -> None:
        """`proposal` is the reply that waits for an approval, if one does. A remark may have followed it."""
        self._gate, self._proposal = gate, proposal
        self._last_reply = last_reply or Offer(proposal)
        self.is_plain = gate.consent == "plain"
        self._approve = Phrases(phrases=(clauses.phrase(w) for w in gate.approve_words if not w.startswith("/")))
        self._hold = Phrases(phrases=(clauses.phrase(w) for w in gate.hold_words if not w.startswith("/")))

    def read_without_approval(self, text: str) -> Reading:
        """For text that may hold or ask for work, but that we cannot trust to approve."""
        return Reading("hold" if self.read(text).kind == "hold" else "request", text)

    def is_signal(self, line: str) -> bool:
        """Whether a line among answers is meant for the gate. Only the bare word is: "B" may well be an answer."""
        if len(line) > 200 or line.startswith(("  ", "\t")):
            return False
        said = clauses.split(quotes.own_words(normalize("NFKC", line)))
        meant = [clause for clause in said if not known.FILLER.cover(clause.words)]
        return bool(meant) and (
            any(approval.tail(clause.words, self._approve) is not None for clause in (meant[0], meant[-1]))
            or all(approval.holds([clause], self._hold) or _wraps_up(clause) for clause in meant)
        )

    def read(self, text: str) -> Reading:
        if command := _slash_command(text):
            holds, approves = command in self._gate.hold_words, command in self._gate.approve_words
            if self.is_plain and not (holds or approves) and re.fullmatch(r"/[\w:-]+", command):
                return Reading("hold" if self.read(text[len(command) :]).kind == "hold" else "command", text)
            return Reading("hold" if holds else "approval" if approves else "neutral", text)
        own = quotes.own_words(normalize("NFKC", text))
        said = clauses.split(f"ok, {own}" if self.is_plain and own.startswith(_THUMBS_UP) else own)
        reading = self._by_words(said, text)
        if self.is_plain and reading.kind != "hold":
            self._add_plain_consent(reading, said, own)
        return reading

    @property
    def offer(self) -> Offer:
        """What a yes would answer: the last reply, or the proposal if only a remark has followed it."""
        is_remark = self._proposal and not self._last_reply.awaits_reply
        return Offer(self._proposal) if is_remark else self._last_reply

    def _add_plain_consent(self, reading: Reading, said: list[Clause], own_words: str) -> None:
        is_same = self._proposal in ("", self._last_reply.text)
        proposal = self._last_reply if is_same else Offer(self._proposal)
        if reading.kind == "approval":
            is_menu = proposal.only_shows and not any(self._approve.within(clause.words) for clause in said)
            if reading.chosen and (is_menu or all(map(declines, reading.chosen.values()))):
                reading.kind, reading.chosen = "request", {}
            return
        assent = Assent(said, self._last_reply if is_same else self.offer, proposal, self._approve)
        if assent.counts:
            reading.kind, reading.chosen = "approval", assent.chosen
        elif found := errands.ordered(own_words):
            reading.kind, reading.errands = "errand", found
        else:
            reading.near_miss |= assent.looks_like_one
            is_question = bool(said) and "?" in said[-1].end and bool(known.WH.at(said[0].words))
            reading.names_option |= bool(assent.chosen) or (is_question and preference.mentions_option(said, proposal))

    def _by_words(self, said: list[Clause], text: str) -> Reading:
        """By hold words, approval words and bare labels alone."""
        meant = [
            at for at, clause in enumerate(said) if not known.FILLER.cover(clause.words) or self._tail(clause) == ()
        ]
        reading = Reading("request", text)
        reading.wraps_up = any(_wraps_up(c) or c.words[-3:] == ("and", "wrap", "up") for c in said)
        if approval.holds(said, self._hold) or (self._gate.hold_words and approval.stops(said)):
            reading.kind = "hold"
        elif self._approves(said, meant, reading):
            reading.kind = "approval"
        elif all(_wraps_up(said[at]) for at in meant):
            reading.kind = "neutral"
            reading.near_miss = not meant and any(known.YES.within(clause.words) for clause in said)
        else:
            reading.near_miss |= any(self._tail(c) is not None for c in said) or self._is_bare_word(text)
        return reading

    def _approves(self, said: list[Clause], meant: list[int], reading: Reading) -> bool:
        """By an approval word at either end, or by nothing but a choice."""
        if not meant:
            return False
        picks, texts = self._picks(said, meant)
        only_choices = all(at in picks or self._tail(said[at]) == () for at in meant)
        reading.near_miss = reading.names_option = bool(texts) and (meant[0] in picks or meant[-1] in picks)
        if any(not labels for at, labels in picks.items() if texts or self._approve.within(said[at].words)):
            return False  # it names an option that was not on offer
        others = [at for at in meant if not picks.get(at)] or meant
        for at in dict.fromkeys((meant[0], meant[-1], others[0], others[-1])):
            rest = self._tail(said[at])
            if picks.get(at) and (only_choices or self._approve.within(said[at].words)):
                rest = rest or ()
            if rest is not None and approval.stands(said, at, rest, self._approve, self._hold):
                reading.chosen = {label.upper(): texts[label] for labels in picks.values() for label in labels}
                return True
        return False

    def _picks(self, said: list[Clause], meant: list[int]) -> tuple[dict[int, list[str]], dict[str, str]]:
        """The labels in each clause that is a choice, and the options on offer."""
        found = {at: choice for at in meant if (choice := choices.read(said[at].words, self._approve))}
        if not found:
            return {}, {}
        options = Offer(self._proposal).options
        offered = list(options.texts)
        return {at: choice.labels(offered, is_offer=options.is_offer) for at, choice in found.items()}, options.texts

    def label_approves(self, label: str) -> bool:
        """Of an option that the user picked in the dialog: "Go ahead", or "Go ahead: Redis"."""
        said = clauses.phrase(label)
        is_put_off = known.RETRACTION.within(said) or known.LATER.within(said)
        return bool(self._approve.at(said)) and not is_put_off and not declines(label)

    def _tail(self, clause: Clause) -> clauses.Words | None:
        return approval.tail(clause.words, self._approve)

    def _is_bare_word(self, text: str) -> bool:
        """As when the user copies the backticks along with the word."""
        return "`" in text and approval.tail(clauses.phrase(text.replace("`", "")), self._approve) == ()


def _wraps_up(clause: Clause) -> bool:
    return approval.says(clause, known.WRAP_UP, known.WRAP_LEAD, known.WRAP_TRAIL)


def _slash_command(text: str) -> str:
    """`/review x` is one; `/etc/hosts is wrong` and `/tmp is full` are not."""
    found = re.match(r"/[^\s/.]+(?!\S)", text)
    return found[0] if found and not os.path.exists(found[0]) else ""
