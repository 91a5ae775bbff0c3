"""A clause that chooses: "B", "go ahead with option 2", "A+D", "the latter", "let's use Redis"."""

from typing import Literal, NamedTuple

from holdover.gate.prompt import clauses
from holdover.gate.prompt.lexicon import Sense, Term, Terms, has, only, skip
from holdover.gate.prompt.offer import Offer
from holdover.gate.prompt.options import NUMERALS
from holdover.gate.prompt.verbs import ASSENT, SMALL

_LABELS = frozenset("abcdefgh123456789")
_PLACES: dict[Sense, int] = {"1st": 0, "2nd": 1, "3rd": 2, "4th": 3, "last": -1}
_BEFORE: tuple[Sense, ...] = (
    *SMALL,
    *ASSENT,
    "pick",
    "do",
    "subject",
    "option",
    "bid",
    "preposition",
)
_AFTER: tuple[Sense, ...] = ("filler", "little", "option", "thanks", "approval word", "yet", "and")
_MAX_LEAD = 10  # terms before the first pick
_MAX_CLAUSE = 150  # terms
_MAX_NAME = 8  # terms in an option's name

How = Literal["label", "remark", "name"]  # "B", "B seems best", "Redis"


class Choice(NamedTuple):
    labels: list[str]  # none, if one of them was not on offer
    how: How


def read(terms: Terms, offer: Offer) -> Choice | None:
    """Polite words and "I'd go with", then the picks, then only praise or a reason."""
    if len(terms) > _MAX_CLAUSE:
        return None
    for at, term in enumerate(terms[:_MAX_LEAD]):
        lead = terms[:at]
        rest = terms[at:]
        if choice := _by_label(lead, rest, offer) or _by_name(lead, rest, offer):
            return choice
        if not term.means(*_BEFORE):
            break
    return None


def _by_label(lead: Terms, terms: Terms, offer: Offer) -> Choice | None:
    if not is_pick(terms[0]):
        return None
    picks, rest = _picks(terms)
    is_bare = only(rest, *_AFTER)
    if not is_bare and not _is_remark(rest, is_option=has(lead, "option")):
        return None
    says_option = has([*lead, *rest], "option")
    if has(picks, *_PLACES, "all") and not offer.choices:  # "do both" then points back
        return None
    labels = [label for pick in picks for label in _labels(pick, list(offer.choices))]
    is_on_offer = set(labels) <= offer.choices.keys() and (says_option or offer.lists_choices)
    is_label = is_bare and not has(picks, "all") and (says_option or not has(picks, *_PLACES))
    return Choice(labels if is_on_offer else [], "label" if is_label else "remark")


def _picks(terms: Terms) -> tuple[list[Term], Terms]:
    """The picks of "1 and 3", and what follows them."""
    picks = [terms[0]]
    rest = terms[1:]
    while True:
        further = skip(rest, "and", "option")
        if not further or not is_pick(further[0]) or _is_article(further):
            break
        picks.append(further[0])
        rest = further[1:]
    return picks, rest


def is_pick(term: Term) -> bool:
    return _label(term) in _LABELS or term.means(*_PLACES, "all")


def _is_article(terms: Terms) -> bool:
    """As in "B and a test"."""
    return terms[0].means("little") and not only(terms[1:], *_AFTER)


def _label(term: Term) -> str:
    text = " ".join(term.words)
    return NUMERALS.get(text, text)


def _labels(pick: Term, offered: list[str]) -> list[str]:
    if pick.means("all"):
        return offered
    for sense, place in _PLACES.items():
        if pick.means(sense):
            return [offered[place] if place < len(offered) else ""]
    return [_label(pick)]


def _is_remark(rest: Terms, *, is_option: bool = False) -> bool:
    """Whether what follows a pick goes along with it: "is fine", "and add a test", "for speed"."""
    rest = skip(rest, "option", "filler", until=["favour"])
    if has(rest[:1], "and", "because", "preposition"):
        return True
    opens_praise = is_option or has(rest[:1], "is") or only(rest, "favour", "filler")
    is_negated = has(rest, "not", "no", "denial", "trouble")
    return opens_praise and has(rest, "favour") and not is_negated


def _by_name(lead: Terms, terms: Terms, offer: Offer) -> Choice | None:
    """The longest run of words that belong to one option's name, and to no other."""
    if terms[0].means(*_BEFORE, "favour") or not offer.text or not offer.asks_to_choose:
        return None
    names = {label: name_of(text, offer) for label, text in offer.choices.items()}
    for length in range(min(_MAX_NAME, len(terms)), 0, -1):
        said = {word for term in terms[:length] if not term.means("little") for word in term.words}
        named = [label for label, name in names.items() if said <= name]
        rest = terms[length:]
        is_meant = has(lead, "pick") or has(rest, "favour")
        if len(named) == 1 and (only(rest, *_AFTER) or (is_meant and _is_remark(rest))):
            return Choice(named, "name")
    return None


def name_of(option: str, offer: Offer) -> set[str]:
    """An option is named by the words of its first clause."""
    first = clauses.split(option[:200], offer.lexicon)[:1]
    return {word for clause in first for word in clause.words[:12]}
