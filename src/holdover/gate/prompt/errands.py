"""A message that only orders a version-control errand: "commit", "commit and push", "open a PR"."""

import re
from typing import get_args

from holdover.gate.prompt import clauses
from holdover.gate.prompt.lexicon import Sense, Terms, has, only, skip
from holdover.gate.prompt.message import Message
from holdover.gate.prompt.verbs import ASSENT, SMALL
from holdover.gate.verdict import Errand
from holdover.host.prompts import QUOTED

_ERRANDS: tuple[Errand, ...] = get_args(Errand)
_POLITE: tuple[Sense, ...] = (*SMALL, *ASSENT, "bid", "polite")
_OBJECTS: tuple[Sense, ...] = (*SMALL, *_ERRANDS, "that", "work", "git", "preposition", "thanks")
_MAX_LENGTH = 400
# What is the user's to name: a message, a file or a branch, a number, and which changes
_NAMED = (
    r"(?: -m |\bwith (?:\w+ ){0,3}message\b).*"
    r"|(?<![\w-])\w[\w.]*[./_-][\w./-]*\w|#\d+|(?<=\bpr )\d+"
    r"|(?<=\bthe )(?:\w+ ){1,2}(?=changes|fix|files|work)"
)


def ordered(message: Message) -> list[Errand]:
    """Empty unless every clause is an errand, leaves one out, or is mere politeness."""
    is_mentioned = any(has(clause.clause.terms, *_ERRANDS) for clause in message.said)
    if not is_mentioned or len(message.own_words) > _MAX_LENGTH:
        return []
    text = re.sub(_NAMED, f" {QUOTED} ", message.own_words.lower())
    found: list[Errand] = []
    for clause in clauses.split(text, message.offer.lexicon):
        if clause.is_asked and not has(clause.terms, "polite", "bid"):
            return []
        for step in _steps(clause.terms):
            errands = _errands_of(step)
            if errands is None:
                return []
            found += errands
    return found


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
    if errand is None or not only(objects, *_OBJECTS):
        return None
    if errand == "merge" and not _merges_branches(said[1:]):
        return None
    return [errand, "branch"] if errand == "commit" and has(objects, "branch") else [errand]


def _merges_branches(objects: Terms) -> bool:
    """ "Merge it" and "merge x into main" do, and "merge a.py into b.py" does not."""
    return has(objects, "git", "branch", "pull request") or only(objects, "that", "filler")
