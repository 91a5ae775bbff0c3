"""What a person's prompt means. The first row of RULES that fits decides."""

import os
import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache
from typing import NamedTuple, Protocol

from holdover.gate.prompt import clauses, tags
from holdover.gate.prompt.lexicon import URL, Lexicon, has, skip, words_of
from holdover.gate.prompt.message import Message
from holdover.gate.prompt.offer import Offer
from holdover.gate.prompt.tags import Tagged
from holdover.gate.verdict import HOLDS, Kind, Meaning, Reading
from holdover.host.prompts import QUOTED

_LONGEST_IMPRESSION = 5  # terms
_lexicon = cache(Lexicon)  # a hook may make several readers, and indexes the words once


class Settings(Protocol):
    """What the reader needs of the gate's config."""

    @property
    def consent(self) -> str: ...

    @property
    def approve_words(self) -> Sequence[str]: ...

    @property
    def hold_words(self) -> Sequence[str]: ...


class Reader:
    def __init__(
        self, gate: Settings, proposal: str = "", reply: str = "", *, wanted_to_write: bool = False
    ) -> None:
        """`proposal` is the reply that waits for an approval. The last reply may be a later one."""
        self._gate = gate
        self.is_plain = gate.consent == "plain"
        lexicon = _lexicon(tuple(gate.approve_words), tuple(gate.hold_words))
        self.reply = Offer(reply or proposal, lexicon, wanted_to_write=wanted_to_write)
        is_earlier = proposal and proposal != self.reply.text
        self.proposal = Offer(proposal, lexicon) if is_earlier else self.reply

    @property
    def offer(self) -> Offer:
        """What a yes would answer: the last reply, or the proposal if only a remark followed it."""
        if self.proposal is self.reply or self.reply.awaits_reply:
            return self.reply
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
            errands=tuple(message.errands) if kind == "errand" else (),
            orders_change=kind != "question" and message.has("change", "wish", "back", "echo"),
            wraps_up=any(map(_wraps_up, message.said)),
            near_miss=not is_settled and (_may_approve(message) or self._is_word_in_code(text)),
            keeps_proposal=_speaks_of_options(message),
        )

    def read_without_approval(self, text: str) -> Reading:
        """For text that may hold or ask for work, but that we cannot trust to approve."""
        reading = self.read(text)
        if reading.kind in (*HOLDS, "question", "request"):
            return replace(reading, near_miss=False)
        return Reading("remark", text)

    def is_signal(self, line: str) -> bool:
        """Whether a line among answers is meant for the gate. "B" or "yes" may be an answer."""
        if len(line) > 200 or line.startswith(("  ", "\t")):
            return False
        message = self._message(line)
        if _approval_words(message):
            return True
        says_nothing_else = message.has_only("hold word", "wrap up", "assent")
        return message.has("hold word", "wrap up") and says_nothing_else

    def label_approves(self, label: str) -> bool:
        """Of an option that the user picked in the dialog: "Go ahead", or "Go ahead: Redis"."""
        message = self._message(label)
        terms = clauses.terms_of(message.all)
        is_put_off = has(terms, "later") or message.has("no", "negation", "no edits", "hold word")
        return has(terms[:1], "approval word") and not is_put_off

    def _message(self, text: str) -> Message:
        return Message(text, self.offer, self.proposal)

    def _meaning(self, message: Message) -> Meaning:
        for rule in RULES:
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
        has(clause.terms[:1], "yes", "do") and clause.tag in ("question", "refusal", "condition")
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
        names |= {word for word in tags.name_of(text, message.proposal) if len(word) > 3}
    is_named = any(term.words[0] in names for term in message.terms)
    is_asked_about = has(message.terms, "which", "option")
    return bool(options) and (is_named or is_asked_about or message.has("choice"))


def _slash_command(text: str) -> str:
    """`/review x` is one; `/etc/hosts is wrong` and `/tmp is full` are not."""
    found = text.startswith("/") and re.match(r"/[^\s/.]+(?!\S)", text)
    return found[0] if found and not os.path.exists(found[0]) else ""


class Rule(NamedTuple):
    fits: Callable[[Message], bool]
    meaning: Meaning
    under_words: bool  # whether it also applies with gate.consent = "words"


def says_hold_word(message: Message) -> bool:
    for at in message.places("hold word"):
        ends_a_list = at > message.head_at and message.said[at].opens_with("etcetera")
        if not ends_a_list and message.is_unconditional(at):
            return True
    return False


def wants_a_say_first(message: Message) -> bool:
    """Not "if it is unclear, ask me first", nor "ask me first if it is unclear"."""
    places = message.places("ask first")
    return any(not message.has_condition_beside(at) for at in places[:20])


def opens_with_stop(message: Message) -> bool:
    """Not "fix it, then stop", nor "stop, if the build is red"."""
    said = [c for c in message.said if c.tag != "assent" and c.shade != "no"]
    if not said or said[0].shade != "stop":
        return False
    following = [c for c in said[1:2] if c.sentence == said[0].sentence]
    return not any(c.tag == "condition" for c in following)


def forbids_edits(message: Message) -> bool:
    """Beside nothing but orders, "don't change the code" only limits them."""
    places = message.places("no edits")
    if message.has("question") or not message.has("change", "back", "echo"):
        places += message.places("no code")
    return any(map(message.is_unconditional, places))


def says_approval_word(message: Message) -> bool:
    """At either end of the message, apart from a choice and what "and" or "but" adds to it."""
    if message.picks_what_is_not_offered or _chooses_nothing(message):
        return False
    return message.any_stands(_approval_words(message))


def is_bare_choice(message: Message) -> bool:
    is_bare = message.has("label") and message.has_only("label", "assent")
    return is_bare and _chooses(message)


def hands_over(message: Message) -> bool:
    places = message.places("handover")
    if has(message.terms, "away"):
        places += message.places("change", "run", "wish", "back", "echo")
    return message.any_stands(places)


def chooses_in_own_words(message: Message) -> bool:
    """A pasted log may happen to begin with an option's name."""
    is_by_accident = message.head is not None and message.head.shade == "name" and message.is_pasted
    return _chooses(message) and not is_by_accident


def points_back(message: Message) -> bool:
    if message.head is None or message.head.shade != "back":
        return False
    is_paste_next = any(c.words == (QUOTED,) for c in message.said[1:2])
    is_about_paste = message.head_at == 0 and is_paste_next
    has_proposal = message.offer.stance not in ("asks", "looks", "absent")
    is_errand = not message.offer.is_question and bool(message.errands)
    return has_proposal and not is_about_paste and not is_errand and message.stands(message.head_at)


def repeats_offer(message: Message) -> bool:
    """A pasted log may happen to begin with the offer's words, but not with its verb."""
    head = message.head
    if head is None or head.shade != "echo":
        return False
    is_order = clauses.orders(clauses.from_verb(head.terms))
    return (is_order or not message.is_pasted) and message.stands(message.head_at)


def says_yes_to_offer(message: Message) -> bool:
    """With an order or a "please", a yes is no mere answer to a question of fact."""
    if not message.opening_has("firm", "yes"):
        return False
    head = message.head
    offer = message.offer
    goes_on_to_order = head is not None and head.shade in ("back", "echo", "change")
    is_more_than_fact = goes_on_to_order or (message.opening_has("firm") and offer.stance == "asks")
    if not offer.proposes_change and not (offer.awaits_reply and is_more_than_fact):
        return False
    if head is None:
        return not message.offer.needs_a_choice
    moves_on = head.opens_with("now") or head.tag == "choice"
    return not moves_on and message.any_stands(message.places("firm", "yes")[:2])


def says_okay_to_offer(message: Message) -> bool:
    """Alone, or with an order. "Ok, now…" has moved on, and "ok thanks" is done."""
    if not message.opening_has("okay") or message.offer.stance != "offers":
        return False
    head = message.head
    if head is None:
        return not message.has("thanks") and not message.offer.needs_a_choice
    adds_order = head.tag == "order" and not head.opens_with("now")
    return adds_order and message.offer.is_question and message.stands(0)


def orders_errand(message: Message) -> bool:
    return bool(message.errands)


def asks_nothing(message: Message) -> bool:
    return message.has_only("yes", "firm", "okay", "thanks", "wrap up")


def declines(message: Message) -> bool:
    opening = message.said[: message.head_at + 1]
    return any(c.tag == "refusal" for c in opening) and not asks(message)


def asks(message: Message) -> bool:
    """A question in the middle of a long account belongs to a bug report or a pasted log."""
    ends = [*message.said[:1], *message.said[-2:]]
    sentences = {clause.sentence for clause in ends}
    asked = {clause.sentence for clause in message.said if clause.tag == "question"}
    return bool(asked & sentences) and not _orders(message) and not _reports_bug(message)


def ends_in_question(message: Message) -> bool:
    """Whatever came before, unless the last sentence is only an addition: "And …?", "(…?)"."""
    last = [clause for clause in message.said if clause.sentence == message.said[-1].sentence]
    if not any(clause.tag == "question" for clause in last):
        return False
    if last[0].opens_with("and", "also") or ")" in last[-1].end.partition("?")[2]:
        return False
    is_asked = last[-1].is_asked or (last[-1].shade == "asks" and not message.is_pasted)
    return is_asked and not _orders(message, start=len(message.said) - len(last))


def only_remarks(message: Message) -> bool:
    """It orders nothing, and agrees, puts off, or gives a fact that the agent asked for."""
    if message.has("change", "run", "wish") or message.is_pasted:
        return False
    is_brief = len(message.said) < 3 and not message.has("statement")
    gives_fact = is_brief and message.offer.stance == "asks"
    return gives_fact or message.opens_with("yes", "thanks", "choice") or message.has("later")


def shows_no_sign_of_work(message: Message) -> bool:
    """A word or two, such as "one sec", or an impression, such as "that sounds risky"."""
    terms = message.terms
    if message.has("order") or has(terms, "trouble", "denial", "not", "no"):
        return False
    if {QUOTED, URL} & set(words_of(terms)) or any(map(_has_unknown_verb, message.said)):
        return False
    telling = [term for term in terms if not term.means(*clauses.SMALL, "thanks")]
    return len(telling) <= 2 or (has(terms, "seems") and len(telling) <= _LONGEST_IMPRESSION)


RULES = (
    Rule(says_hold_word, "hold", under_words=True),
    Rule(opens_with_stop, "stop", under_words=True),
    Rule(forbids_edits, "stop", under_words=True),
    Rule(wants_a_say_first, "hold", under_words=True),
    Rule(says_approval_word, "approval", under_words=True),
    Rule(is_bare_choice, "approval", under_words=True),
    Rule(hands_over, "approval", under_words=False),
    Rule(chooses_in_own_words, "approval", under_words=False),
    Rule(points_back, "approval", under_words=False),
    Rule(repeats_offer, "approval", under_words=False),
    Rule(says_yes_to_offer, "approval", under_words=False),
    Rule(orders_errand, "errand", under_words=False),
    Rule(says_okay_to_offer, "approval", under_words=False),
    Rule(asks_nothing, "neutral", under_words=True),
    Rule(ends_in_question, "question", under_words=True),
    Rule(declines, "remark", under_words=True),
    Rule(asks, "question", under_words=True),
    Rule(only_remarks, "remark", under_words=True),
    Rule(shows_no_sign_of_work, "remark", under_words=True),
)


def _wraps_up(clause: Tagged) -> bool:
    """Also at the end of an order: "commit and wrap up"."""
    return has(skip(clause.terms[::-1], "filler", "little", "yet")[:1], "wrap up")


def _has_unknown_verb(clause: Tagged) -> bool:
    """As in "tweak the padding"."""
    said = clauses.from_verb(clause.terms)
    return len(said) > 1 and not said[0].senses and said[1].means("little", "that")


def _begins_with_change(clause: Tagged) -> bool:
    return clauses.changes(clauses.from_verb(clause.terms))


def _reports_bug(message: Message) -> bool:
    """In "it fails, check the logs" the user wants a fix, and in "check why" an answer."""
    questions = [clause for clause in message.said if clause.tag == "question"]
    only_probes = all(has(c.terms, "probe") and not has(c.terms, "wh", "asks") for c in questions)
    is_trouble = any(has(c.terms, "trouble") for c in message.said if c.shade == "statement")
    return only_probes and is_trouble and not any(clause.is_asked for clause in questions)


def _orders(message: Message, start: int = 0) -> bool:
    """From that clause on. Not so "should I add X, remove Y?", nor a wish: it may be the reason."""
    if message.said[start].shade == "echo":
        return True
    orders = message.places("change", "back")
    orders += [at for at in message.places("run") if has(message.said[at].terms, "polite")]
    orders += [at for at in message.places("echo") if _begins_with_change(message.said[at])]
    orders = [at for at in orders if at >= start]
    return any(not message.is_within_question(at) for at in orders[:50])


def _approval_words(message: Message) -> list[int]:
    """The clauses at either end that are an approval word, or a choice with one: 執行 B."""
    said = message.said
    others = [at for at, clause in enumerate(said) if clause.tag not in ("assent", "choice")]
    first = min(others, default=len(said))
    last = max((at for at in others if not said[at].opens_with("and", "with", "but")), default=0)
    return [
        at
        for at, clause in enumerate(said)
        if clause.shade in ("approval word", "label")
        and has(clause.terms, "approval word")
        and not first < at < last
    ]


def _chooses(message: Message) -> bool:
    if not message.chosen or message.picks_what_is_not_offered or _chooses_nothing(message):
        return False
    return message.stands(message.places("choice")[0])


def _chooses_nothing(message: Message) -> bool:
    """Whether each option that it picks is a way of doing nothing, such as "Leave it as is"."""
    lexicon = message.proposal.lexicon
    names = [clauses.split(text, lexicon)[:1] for text in message.chosen.values()]
    shades = [tags.refusal(clause.terms) for name in names for clause in name]
    return bool(shades) and all(shade in ("no", "negation") for shade in shades)
