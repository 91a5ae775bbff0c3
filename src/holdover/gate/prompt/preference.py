"""A choice in the user's own words: "option 2 seems best", "the latter", "both", "let's go with Redis"."""

from __future__ import annotations

from holdover.gate.prompt import clauses, words
from holdover.gate.prompt import plain_words as known
from holdover.gate.prompt.clauses import Clause, Words
from holdover.gate.prompt.offer import Offer

_BEFORE = known.OPENERS.plus("i, id, ill, we, the, both")
_MAX_NAME, _MAX_CLAUSE = 6, 150  # in words


def chosen(said: list[Clause], head: int, offer: Offer) -> dict[str, str]:
    """The options that the message opens by choosing. `head` is its first clause that is not mere politeness."""
    if head == len(said) or not offer.text or _is_numbered_list(said[head:]):
        return {}
    labels: list[str] = []
    for clause in said[head:]:
        if not (more := _labels(clause.words, offer)):
            break
        labels += more
    is_offer = labels and not offer.only_shows and (offer.options.is_offer or _says_option(said) or offer.question)
    return {label.upper(): offer.choices[label] for label in labels} if is_offer and offer.stance != "asks" else {}


def mentions_option(said: list[Clause], offer: Offer) -> bool:
    """Whether the message speaks of the options, as "which is faster?" and "why Redis?" do."""
    used = {word for clause in said for word in clause.words}
    names = {word for text in offer.options.texts.values() for word in _name(text) if len(word) > 2} - {"the"}
    speaks = known.WHICH.within(tuple(used)) or _says_option(said) or used & names
    return bool(offer.options.texts and (speaks or used & offer.options.texts.keys() - {"a"}))


def _is_numbered_list(said: list[Clause]) -> bool:
    """As in "1. yes 2. no", which answers questions one by one."""
    numbers = [at for at, clause in enumerate(said) if len(clause.words) == 1 and clause.words[0].isdigit()]
    return numbers[:1] == [0] and len(said) > len(numbers) and (len(numbers) > 1 or said[0].end[:1] in ".):")


def _says_option(said: list[Clause]) -> bool:
    return any(words.OPTION.within(clause.words) for clause in said)


def _labels(said: Words, offer: Offer) -> list[str]:
    """Polite words and "I'd go with", then the picks, then only praise or a reason."""
    at = 0
    while at < len(said) <= _MAX_CLAUSE:
        labels, end = _picks(said, at, offer)
        rest = known.FAVOURS.after(said[end:])
        if labels and (not rest or known.BECAUSE.at(rest)) and said[end : len(said) - len(rest)][-1:] != ("is",):
            return labels
        if not (step := max(table.at(said, at) for table in (_BEFORE, known.PICKS, words.OPTION))):
            break
        at += step
    return []


def _picks(said: Words, at: int, offer: Offer) -> tuple[list[str], int]:
    """The labels of "1 and 3", and where that ends."""
    labels, length = _pick(said, at, offer)
    end = at + length
    if labels and (words.JOIN.at(said, end) or set(said[end : end + 1]) <= offer.choices.keys()):
        joined = end + words.JOIN.at(said, end)
        more, further = _picks(said, joined + words.OPTION.at(said, joined), offer) if said[joined:] else ([], 0)
        if more and (further == len(said) or said[joined] != "a"):  # not the article of "and a test"
            return labels + more, further
    return labels, end


def _pick(said: Words, at: int, offer: Offer) -> tuple[list[str], int]:
    if at >= len(said) or not (offered := list(offer.choices)):
        return [], 0
    if (label := words.NUMERALS.get(said[at], said[at])) in offered:
        return [label], 1
    if length := known.ALL.at(said, at):
        return offered, length
    for place, names in (*enumerate(words.ORDINALS), (0, known.FORMER), (len(offered) - 1, known.LATTER)):
        if (length := names.at(said, at)) and place < len(offered):
            return [offered[place]], length + words.AFTER_ORDINAL.at(said, at + length)
    for length in range(min(_MAX_NAME, len(said) - at), 0, -1):
        name = tuple(word for word in said[at : at + length] if not known.LITTLE.at((word,)))
        named = [label for label, text in offer.choices.items() if set(name) <= set(_name(text))]
        if len(named) == 1 and not any(table.cover(name) for table in (known.PICKS, known.FAVOURS, _BEFORE)):
            return named, length
    return [], 0


def _name(option: str) -> Words:
    """An option is named by its first clause."""
    return next((clause.words[:12] for clause in clauses.split(option[:200])), ())
