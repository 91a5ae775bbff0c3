"""A message as its tagged clauses, and the facts about it that `reading` asks for."""

import re
from functools import cached_property
from itertools import pairwise, takewhile
from typing import get_args
from unicodedata import normalize

from holdover.gate.prompt import clauses, tags
from holdover.gate.prompt.clauses import ASSENT, SMALL
from holdover.gate.prompt.lexicon import Sense, Term, Terms, has, only, skip, words_in
from holdover.gate.prompt.offer import Offer
from holdover.gate.prompt.tags import Shade, Tag, Tagged
from holdover.gate.verdict import Errand
from holdover.host.prompts import QUOTED

_FIRM: tuple[Shade, ...] = ("approval word", "handover", "firm", "back", "label", "remark")
_THUMBS_UP = ("👍", "👌", "✅", ":+1:")
_MAX_TRIED = 20  # approving clauses whose surroundings are read

# Of an errand
_ERRANDS: tuple[Errand, ...] = get_args(Errand)
_POLITE: tuple[Sense, ...] = (*SMALL, *ASSENT, "bid", "polite")
_OBJECTS: tuple[Sense, ...] = (*SMALL, *_ERRANDS, "that", "work", "git", "preposition", "thanks")
_LONGEST_ERRAND = 400
_LONGEST_NAME = 3  # terms, as in "the billing module"
# What is the user's to name: a message, a file or a branch, a number, and which changes
_NAMED = (
    r"(?: -m |\bwith (?:\w+ ){0,3}message\b).*"
    r"|(?<![\w-])\w[\w.]*[./_-][\w./-]*\w|#\d+|(?<=\bpr )\d+"
    r"|(?<=\bthe )(?:\w+ ){1,2}(?=changes|fix|files|work)"
)


class Message:
    def __init__(self, text: str, offer: Offer, proposal: Offer) -> None:
        self.own_words = clauses.own_words(normalize("NFKC", text))
        if self.own_words.startswith(_THUMBS_UP):
            self.own_words = f"ok, {self.own_words}"
        self.offer = offer
        self.proposal = proposal
        self.all = tags.tagged(self.own_words, offer, proposal)
        self.said = [clause for clause in self.all if clause.shade != "filler"]
        self.terms = clauses.terms_of(self.said)

    def has(self, *kinds: Tag | Shade) -> bool:
        return any(clause.is_a(*kinds) for clause in self.said)

    def has_only(self, *kinds: Tag | Shade) -> bool:
        return all(clause.is_a(*kinds) for clause in self.said)

    def opens_with(self, *kinds: Tag | Shade) -> bool:
        return any(clause.is_a(*kinds) for clause in self.said[:1])

    def places(self, *kinds: Tag | Shade) -> list[int]:
        return [at for at, clause in enumerate(self.said) if clause.is_a(*kinds)]

    @cached_property
    def head_at(self) -> int:
        """The place of the first clause that does more than agree."""
        others = (at for at, clause in enumerate(self.said) if clause.tag != "assent")
        return next(others, len(self.said))

    @property
    def head(self) -> Tagged | None:
        return self.said[self.head_at] if self.head_at < len(self.said) else None

    def opening_has(self, *shades: Shade) -> bool:
        return any(clause.shade in shades for clause in self.said[: self.head_at])

    @property
    def is_pasted(self) -> bool:
        return QUOTED in self.own_words.split("\n") or self.own_words.count("\n") > 2

    @cached_property
    def chosen(self) -> dict[str, str]:
        """The options that the message picks, by label, if it opens or closes with them."""
        picks = [clause for clause in self.said if clause.tag == "choice"]
        if self.head is None or self.head.tag != "choice" or self._is_numbered_list:
            if not self.has("approval word"):
                return {}
            picks = [clause for clause in picks if clause.shade == "label"]
        labels = [label for clause in picks for label in clause.labels]
        return {label.upper(): self.proposal.choices[label] for label in labels}

    @property
    def _is_numbered_list(self) -> bool:
        """As in "1. it is intended 2. no idea", but not "2. An LRU", copied from the options."""
        items = [pair for pair in pairwise(self.said) if _is_numbered_item(*pair)]
        if len(items) != 1:
            return bool(items)
        number, text = items[0]
        option = self.proposal.choices.get(number.words[0], "")
        is_copied = set(text.words) <= set(words_in(option))
        return number.end[:1] in (".", ")", ":") and not is_copied

    @property
    def picks_what_is_not_offered(self) -> bool:
        return any(clause.shade == "label" and not clause.labels for clause in self.said[:3])

    @cached_property
    def errands(self) -> list[Errand]:
        """As in "commit and push". Each clause must be one, leave one out, or be politeness."""
        if not has(self.terms, *_ERRANDS) or len(self.own_words) > _LONGEST_ERRAND:
            return []
        text = re.sub(_NAMED, f" {QUOTED} ", self.own_words.lower())
        found: list[Errand] = []
        for clause in clauses.split(text, self.offer.lexicon):
            if clause.is_asked and not has(clause.terms, "polite", "bid"):
                return []
            for step in _steps(clause.terms):
                errands = _errands_of(step)
                if errands is None:
                    return []
                found += errands
        return found

    def is_unconditional(self, at: int) -> bool:
        """Whether no "if" stands before it in its sentence: "if the build is running, wait"."""
        return not any(clause.is_a("if") for clause in self._before_in_sentence(at))

    def has_condition_beside(self, at: int) -> bool:
        nearby = self._before_in_sentence(at) + self._after_in_sentence(at)[:1]
        return any(clause.is_a("if") for clause in nearby)

    def is_within_question(self, at: int) -> bool:
        follows_question = any(c.is_a("asks", "if") for c in self._before_in_sentence(at))
        return follows_question and any(c.is_asked for c in self._after_in_sentence(at))

    def any_stands(self, places: list[int]) -> bool:
        return any(map(self.stands, places[:_MAX_TRIED]))

    def stands(self, at: int) -> bool:
        """Whether nothing around an approving clause quotes, conditions, doubts or withdraws it."""
        return not (
            self._is_quoted_or_negated(at)
            or self._is_conditional(at)
            or self._is_doubted(at)
            or self._is_withdrawn(at)
        )

    def _is_quoted_or_negated(self, at: int) -> bool:
        """As in "the log says: proceed" and "don't. do it"."""
        nearby = self._before_in_sentence(at) + self._after_in_sentence(at)[:1]
        if any(has(clause.terms[-1:], "says") for clause in nearby):
            return True
        if ":" in self.said[at].end and self.said[at].shade in ("approval word", "name"):
            return True
        before = self._before_in_sentence(at) or self.said[:at][-1:]
        is_introduced = any(":" in c.end and c.tag != "assent" for c in before[-1:])
        return is_introduced or any(clause.is_a("negation") for clause in before)

    def _is_conditional(self, at: int) -> bool:
        before = self._before_in_sentence(at)
        if any(c.is_a("condition", "asks") or has(c.terms, "later") for c in before):
            return True
        if any(c.is_asked and len(c.words) < 3 for c in self.said[:at][-1:]):
            return True  # "CI green? Go ahead"
        later = range(at + 1, min(max(at, self.head_at) + 3, len(self.said)))
        return any(self._puts_condition_on(at, other) for other in later)

    def _puts_condition_on(self, at: int, other: int) -> bool:
        """As "but only if CI is green" does. "If it fails, revert" is an order of its own."""
        condition = self.said[other]
        if condition.tag != "condition" or self._is_on_telling(other):
            return False
        if condition.sentence == self.said[at].sentence:
            return True
        is_alone = not self._before_in_sentence(other) and not self._after_in_sentence(other)
        return condition.shade == "if" and (is_alone or condition.opens_with("but"))

    def _is_on_telling(self, at: int) -> bool:
        """In "tell me if it breaks" and "if it breaks, tell me", the "if" is on the telling."""
        before = self._before_in_sentence(at)[-1:]
        after = [c for c in self._after_in_sentence(at)[:1] if not c.opens_with("and")]
        return any(clause.shade == "report" for clause in before + after)

    def _is_doubted(self, at: int) -> bool:
        """By what comes next: "yes, but why?", or after a mere yes, "we tried that"."""
        following = [c for c in self.said[at + 1 :] if c.tag not in ("assent", "choice")]
        if not following:
            return False
        approving = self.said[at]
        clause = following[0]
        if clause.opens_with("also"):
            return False
        if clause.tag == "question" and approving.shade == "echo":
            return False
        if clause.tag == "question" and clause.sentence == approving.sentence:
            return True
        goes_on_to_order = self.has("back") or (approving.tag == "assent" and self.has("echo"))
        if approving.shade in _FIRM or goes_on_to_order:
            return False
        is_against = clause.opens_with("but") and clause.tag != "order"
        return is_against or clause.is_a("statement", "question")

    def _is_withdrawn(self, at: int) -> bool:
        """By a refusal soon after it. "If a test fails, skip it" is none."""
        if any(clause.shade == "objection" for clause in self.said[at + 1 : at + 4]):
            return True
        refusals = self.places("no", "negation", "stop", "hold word", "no edits")
        return any(self.is_unconditional(other) for other in refusals if at < other <= at + 8)

    def _before_in_sentence(self, at: int) -> list[Tagged]:
        sentence = self.said[at].sentence
        return [c for c in self.said[max(at - 20, 0) : at] if c.sentence == sentence]

    def _after_in_sentence(self, at: int) -> list[Tagged]:
        sentence = self.said[at].sentence
        return [c for c in self.said[at + 1 : at + 20] if c.sentence == sentence]


def _is_numbered_item(number: Tagged, text: Tagged) -> bool:
    words = number.words
    return len(words) == 1 and words[0].isdigit() and text.tag != "choice"


def _steps(terms: Terms) -> list[Terms]:
    starts = [at for at, term in enumerate(terms) if at == 0 or term.means("and", "but")]
    return [terms[start:stop] for start, stop in zip(starts, [*starts[1:], None], strict=True)]


def _errands_of(step: Terms) -> list[Errand] | None:
    """None if the step asks for anything else."""
    said = skip(step, *_POLITE, "git", "work", until=[*_ERRANDS, "make", "change", "do"])
    if not said or (has(said[:1], "not") and only(said[1:], *_OBJECTS, "yet")):
        return []
    is_made = said[0].means("make")
    if is_made:
        said = skip(said[1:], "little", "git")
    errand = next((errand for errand in _ERRANDS if has(said[:1], errand)), None)
    objects = [term for term in said[1:] if term.words != (QUOTED,)]
    if errand == "commit" and has(objects[:1], "article"):  # of the errands, only it takes any noun
        name = list(takewhile(_may_be_noun, objects[1 : 1 + _LONGEST_NAME]))
        objects = objects[1 + len(name) :]
    if errand is None or not only(objects, *_OBJECTS):
        return None
    if errand == "merge" and not _merges_branches(said[1:]):
        return None
    return [errand, "branch"] if errand == "commit" and has(objects, "branch") else [errand]


def _may_be_noun(term: Term) -> bool:
    return not term.senses or term.means(*clauses.VERBS)


def _merges_branches(objects: Terms) -> bool:
    """As in "merge it" and "merge x into main", but not "merge a.py into b.py"."""
    return has(objects, "git", "branch", "pull request") or only(objects, "that", "filler")
