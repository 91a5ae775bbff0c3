"""Gives each clause of a message one tag, and a shade that says which kind of that tag it is."""

from dataclasses import dataclass, replace
from itertools import pairwise, takewhile
from typing import Literal

from holdover.gate.prompt import clauses
from holdover.gate.prompt.clauses import ASSENT, SMALL, Clause
from holdover.gate.prompt.lexicon import URL, Sense, Term, Terms, has, only, skip, words_of
from holdover.gate.prompt.offer import NUMERALS, Offer
from holdover.host.prompts import QUOTED

Tag = Literal["assent", "choice", "order", "question", "condition", "refusal", "other"]
Shade = Literal[
    # assent
    "approval word",
    "handover",  # "don't wait for me"
    "firm",  # "yes please"
    "yes",
    "okay",
    "thanks",
    # choice
    "label",  # "B"
    "remark",  # "B seems best"
    "name",  # "Redis"
    # order
    "back",  # "fix it"
    "echo",  # the offer's own words
    "change",
    "run",
    "wish",  # "it should be blue"
    "limit",  # "don't touch the tests"
    # question
    "asks",
    "looks",  # "explain it"
    # condition
    "if",
    "later",
    # refusal
    "hold word",
    "ask first",  # "show me the plan before you touch anything"
    "stop",
    "no edits",
    "no code",  # "don't change the code", which beside an order may only limit it
    "negation",  # "don't"
    "no",
    "objection",  # "add a todo instead"
    # other
    "filler",
    "wrap up",
    "report",  # "let me know"
    "statement",
    "detail",  # "with a TTL of 60 s", or an order whose verb we do not know
]
_STRENGTHS: dict[Sense, Shade] = {
    "approval word": "approval word",
    "firm": "firm",
    "yes": "yes",
    "agree": "yes",
    "thanks": "thanks",
    "okay": "okay",
    "fine": "okay",
}
_NEGATIONS: tuple[Sense, ...] = ("not", "without")
_REFUSALS: tuple[Sense, ...] = ("not", "no", "decline", "stop", "hold word", "later")
_STATES: tuple[Sense, ...] = ("subject", "is", "denial", "past", "trouble", "not", "no")
_ECHO_SHARE = 0.65
_MAX_ECHO = 25  # terms

# Of a choice
Choice = tuple[Shade, list[str]]  # with the labels that it picks
_LABELS = frozenset("abcdefgh123456789")
_PLACES: dict[Sense, int] = {"1st": 0, "2nd": 1, "3rd": 2, "4th": 3, "last": -1}
_PICKING: tuple[Sense, ...] = ("pick", "do", "subject", "option", "bid", "preposition")
_BEFORE: tuple[Sense, ...] = (*SMALL, *ASSENT, *_PICKING)
_AFTER: tuple[Sense, ...] = ("filler", "little", "option", "thanks", "approval word", "yet", "and")
_MAX_LEAD = 10  # terms before the first pick
_MAX_CLAUSE = 150  # terms
_MAX_NAME = 8  # terms in an option's name


@dataclass(eq=False, repr=False)
class Tagged(Clause):
    tag: Tag
    shade: Shade
    labels: list[str]  # of a choice; none, if one of them was not on offer

    def is_a(self, *kinds: Tag | Shade) -> bool:
        return self.tag in kinds or self.shade in kinds

    def opens_with(self, *senses: Sense) -> bool:
        return has(skip(self.terms, "filler", "and", until=senses)[:1], *senses)


def tagged(text: str, offer: Offer, proposal: Offer) -> list[Tagged]:
    """`offer` is what a yes would answer, and `proposal` has the options."""
    return [
        Tagged(piece.terms, piece.end, piece.sentence, *_tag(piece, offer, proposal))
        for clause in clauses.split(text, offer.lexicon)
        for piece in _pieces(clause)
    ]


def _tag(clause: Clause, offer: Offer, proposal: Offer) -> tuple[Tag, Shade, list[str]]:
    """The first test that fits decides."""
    if shade := _hold(clause):
        return "refusal", shade, []
    if shade := _assent(clause):
        return "assent", shade, []
    if shade := _question(clause):
        return "question", shade, []
    if shade := refusal(clause.terms):
        return "refusal", shade, []
    if shade := _condition(clause.terms):
        return "condition", shade, []
    if choice := _choice(clause.terms, proposal):
        return "choice", *choice
    if shade := _order(clause, offer):
        return "order", shade, []
    return "other", _other(clause.terms), []


def _pieces(clause: Clause) -> list[Clause]:
    """People leave commas out. Cut after an opening "yes", and before "but", "if" and the like."""
    terms = clause.terms
    cuts = {0, _end_of_opening_assent(terms), len(terms)}
    for at in range(1, len(terms)):
        if _begins_clause(terms, at):
            cuts.add(at)
    places = sorted(cuts)
    inner_end = "?" if clause.is_asked else ""
    pieces = [Clause(terms[a:b], inner_end, clause.sentence) for a, b in pairwise(places)]
    return [*pieces[:-1], replace(pieces[-1], end=clause.end)]


def _end_of_opening_assent(terms: Terms) -> int:
    """An approval word must be followed by "and" or "with", since 執行測試 is no approval."""
    end = 0
    for at, term in enumerate(terms):
        if term.means("approval word"):
            tail = skip(terms[at + 1 : at + 6], "filler", until=["and"])
            is_joined = has(tail[:1], "and", "with") and not any(term.is_past for term in tail[1:2])
            if is_joined:
                end = at + 1
        elif term.means("firm", "yes", "okay"):
            end = at + 1
        elif not term.means("filler", "bid", "that", "and"):
            break
    return 0 if only(terms[end:], "filler") else end


def _begins_clause(terms: Terms, at: int) -> bool:
    term = terms[at]
    if term.means("but"):
        return True
    if only(terms[max(at - 4, 0) : at], *SMALL, "or", "bid", "yet", "subject") and at <= 4:
        return False
    if term.means("if", "away", "trust"):
        return True
    if term.means("polite"):
        return not terms[at - 1].means("wh")
    if not term.means(*_NEGATIONS, "yet", "hands off"):
        return False
    rest = terms[at : at + 8]
    if _hands_over(rest):
        # But not in "never push without asking me", nor in "it does not ask me".
        return not has(terms[:at], "not", "is")
    return bool(_forbids_edits(rest)) and _is_own_clause(terms[:at], rest)


def _is_own_clause(before: Terms, forbidding: Terms) -> bool:
    """Not where a subject goes before: "these flags don't change anything", 測試先不要改."""
    if has(before[-20:], "look", "asks", "wh") or has(forbidding[:1], "without"):
        return True
    is_general = forbidding[0].means("not") or has(forbidding, "code", "anything")
    return is_general and has(forbidding, "yet")


def _hold(clause: Clause) -> Shade | None:
    terms = clause.terms
    said = skip(terms, "filler", "but", "no", "okay", "yes", "yet", until=["hold word", "not"])
    if has(said[:1], "hold word") and only(said, "hold word", "stop", "filler", "yet", "little"):
        return "hold word"
    said = skip(said, "hold word")
    rest = skip(said, "stop", "filler", "yet", "that", "little", until=["and"])
    is_then_look = has(rest[:1], "and") and clauses.only_looks(clauses.from_verb(rest))
    if has(said[:1], "stop") and (not rest or is_then_look):
        return "stop"
    if _wants_a_say_first(terms):
        return "ask first"
    if clause.is_asked and not has(terms, "yet"):
        return None
    return _forbids_edits(terms)


def _wants_a_say_first(terms: Terms) -> bool:
    """As in "ask me first" and "let's discuss first", but not "ask me before you push"."""
    if not has(terms, "consult", "discuss") or not has(terms, "first"):
        return False
    what_waits: tuple[Sense, ...] = ("edit", "anything", "code", "subject", "first", "when last")
    the_say: tuple[Sense, ...] = ("consult", "discuss", "plan", "okay")
    return only(terms, *the_say, *what_waits, *SMALL, "bid", "polite")


def _forbids_edits(terms: Terms) -> Shade | None:
    """As in "don't edit yet" and "no code changes", but not "don't change the tests"."""
    said = skip(terms, *SMALL, "bid", "yet", "or", until=[*_NEGATIONS, "hands off"])
    if not has(said[:1], *_NEGATIONS, "hands off"):
        return None
    verb_senses: tuple[Sense, ...] = ("edit", "anything", "code", "hands off", *_NEGATIONS)
    rest = skip(said, *verb_senses, "yet", "first", "that", "or", *SMALL, until=["and"])
    said = said[: len(said) - len(rest)]
    has_object = bool(rest) and not has(rest[:1], "and", "when", "preposition")
    if has_object or not has(said, "edit", "hands off"):
        return None
    if has(rest[:1], "preposition") and not has(rest[1:2], "that"):  # "… in src/"
        return None
    if has(terms, "yet") or has(rest[:1], "when") or has(said, "anything"):
        return "no edits"
    if has(said, "code"):
        return "no code"
    is_about_a_thing = any(term.means("that") and not term.means("edit") for term in said)
    return None if is_about_a_thing else "no edits"


def _question(clause: Clause) -> Shade | None:
    terms = clause.terms
    parts = clauses.parts(terms)
    opening = skip(terms, *SMALL, "okay", "or", until=["wh", "polite", "auxiliary"])
    is_polite = has(opening[:1], "polite") or (has(opening[:1], "bid") and clause.is_asked)
    if any(map(clauses.orders, parts)) and (is_polite or not _is_asked(clause, opening)):
        return None
    if parts and clauses.is_report(parts[0]):
        return None
    is_a_response = has(terms, "object") or only(terms, *ASSENT, *SMALL)
    if any(map(clauses.only_looks, parts)) and not is_a_response:
        return "looks"
    if has(opening[:1], "polite"):
        return None
    return "asks" if _is_asked(clause, opening) else None


def _is_asked(clause: Clause, opening: Terms) -> bool:
    if clause.is_asked or has(clause.terms, "asks") or has(clause.terms[-1:], "asks last"):
        return True
    if has(opening[:1], "auxiliary"):
        is_whole = len(opening[0].words) > 1  # "do you"
        cannot_be_cut_short = opening[0].means("is") and not has(opening[1:], "favour")  # "is fine"
        return is_whole or cannot_be_cut_short or has(opening[1:2], "subject", "little")
    return has(opening[:1], "wh") and not has(opening[:1], "when")


def _assent(clause: Clause) -> Shade | None:
    terms = clause.terms
    if clause.is_asked or _is_pick(terms[0]):
        return None
    if _hands_over(terms):
        return "handover"
    is_content = has(terms[:1], "subject") and only(terms[1:], "okay", "fine")  # "it's fine"
    if is_content or has(terms, "but", "if"):
        return None
    if _is_praise(terms):
        return "yes"
    lead = skip(terms, "that", "subject", "bid", "little", "and", "filler", "do", until=ASSENT)
    if not only(lead, *ASSENT, "filler", "that"):
        return None
    return next((shade for sense, shade in _STRENGTHS.items() if has(lead, sense)), None)


def _is_praise(terms: Terms) -> bool:
    """As in "that all sounds reasonable to me"."""
    said = skip(terms, "that", *SMALL, *ASSENT)
    return has(said[:1], "seems") and has(said, "favour") and only(said[1:], "favour", "filler")


def _hands_over(terms: Terms) -> bool:
    said = skip(terms, *SMALL, "bid", "subject", until=[*_NEGATIONS, "trust"])
    if has(said[:1], "trust"):
        return only(said[1:], *SMALL, "run") or has(said[1:2], "and")
    asked = skip(said[1:], "filler", "little", "and", "wish")
    if not has(said[:1], *_NEGATIONS) or not has(asked[:1], "consult"):
        return False
    names_the_user = len(asked[0].words) > 1  # "ask me", but not "ask for a password"
    return names_the_user or only(asked[1:], *SMALL, "first")


def refusal(terms: Terms) -> Shade | None:
    """A refusal has no object: "skip it" is one, and "skip the empty rows" is an order."""
    if has(terms, "object"):
        return "objection"
    padding: tuple[Sense, ...] = (*SMALL, *ASSENT, "that", "yet", "edit", "do", "bid", "or", "if")
    is_bare = only(terms, *_REFUSALS, *padding, "preposition", "subject")
    if not has(terms, *_REFUSALS) or not is_bare:
        return None
    return "negation" if has(terms, "not") else "no"


def _condition(terms: Terms) -> Shade | None:
    pointing: tuple[Sense, ...] = (*SMALL, *ASSENT, "do", "that", "bid")
    opens_with_when = has(skip(terms, *pointing, until=["when"])[:1], "when")
    comes_first = has(terms[:1], "but") and has(terms, "first", "consult", "when")
    if has(terms, "if") or opens_with_when or comes_first or has(terms[-1:], "when last"):
        return "if"
    return "later" if has(terms, "later", "own step") else None


def _order(clause: Clause, offer: Offer) -> Shade | None:
    terms = clause.terms
    parts = clauses.parts(terms)
    is_polite = has(terms, "polite")
    if _other(terms) in ("wrap up", "report"):
        return None
    if not clause.is_asked and _points_back(clause, offer):
        return "back"
    if not clause.is_asked and _repeats_offer(clause, offer):
        return "echo"
    if any(map(clauses.changes, parts)):
        return "change"
    if any(map(clauses.orders, parts)):
        return "run"
    if parts and has(parts[0][:1], *_NEGATIONS) and not has(terms, "denial"):
        return "limit"
    is_bidden = bool(parts) and has(skip(terms, *SMALL, until=["bid"])[:1], "bid")
    is_wished = has(terms, "wish") and not has(terms, "denial", "past")
    if is_polite and parts:
        return "change"
    return "wish" if is_wished or is_bidden else None


def _points_back(clause: Clause, offer: Offer) -> bool:
    """As "fix it" and "start with the index" do. "Delete it" does if the offer has that verb."""
    said = clauses.from_verb(clause.terms)
    if not clauses.orders(said) or ":" in clause.end or has(said[:3], "past"):
        return False
    rest = skip(said[1:], "that", "little", "filler", "do", "thanks", until=["and"])
    if has(said[1:2], "that") and rest and rest[0].words[0].isdigit():  # "fix all 11 issues"
        rest = skip(rest[1:], "that", "filler")
    picks_a_part = said[0].means("pick") and len(said[0].words) > 1  # "start with"
    is_offered_part = picks_a_part and all(map(offer.mentions, words_of(rest)))
    if rest and not has(rest[:1], "and") and not is_offered_part:
        return False
    return said[0].means("do") or (offer.proposes_change and offer.closes_with(said[0].words[0]))


def _repeats_offer(clause: Clause, offer: Offer) -> bool:
    """Whether its words, up to the first "and", are mostly the offer's."""
    said = list(takewhile(lambda term: not term.means("and"), clauses.from_verb(clause.terms)))
    if not 0 < len(said) <= _MAX_ECHO or _states(said) or ":" in clause.end:
        return False
    is_order = clauses.orders(said)
    if said[0].means("do") and len(said) > 1:
        said = said[1:]
    words = words_of(term for term in said if not term.means(*SMALL, "that"))
    shared = [word for word in words if offer.closes_with(word)]
    if not words or len(shared) < _ECHO_SHARE * len(words):
        return False
    if is_order:
        return offer.awaits_reply
    return offer.stance == "offers" and offer.is_question


def _other(terms: Terms) -> Shade:
    if has(terms, "wrap up") and only(terms, "wrap up", "bid", "polite", "yet", *SMALL):
        return "wrap up"
    if all(term.means(*SMALL) or term.words == (URL,) for term in terms):
        return "filler"
    if clauses.is_report(clauses.from_verb(terms)):
        return "report"
    return "statement" if _states(terms) else "detail"


def _states(terms: Terms) -> bool:
    """An order has no subject, no tense and no "not"."""
    said = skip(terms, *SMALL, until=_STATES)
    is_quoted = bool(said) and said[0].words == (QUOTED,)
    has_subject = has(said[:1], "subject")
    is_past = bool(said) and said[0].is_past
    return is_quoted or has_subject or is_past or has(said, *_STATES[1:])


# A clause that chooses: "B", "go ahead with option 2", "A+D", "the latter", "let's use Redis".


def _choice(terms: Terms, offer: Offer) -> Choice | None:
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
    if not _is_pick(terms[0]):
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
    return "label" if is_label else "remark", labels if is_on_offer else []


def _picks(terms: Terms) -> tuple[list[Term], Terms]:
    """The picks of "1 and 3", and what follows them."""
    picks = [terms[0]]
    rest = terms[1:]
    while True:
        further = skip(rest, "and", "option")
        if not further or not _is_pick(further[0]) or _is_article(further):
            break
        picks.append(further[0])
        rest = further[1:]
    return picks, rest


def _is_pick(term: Term) -> bool:
    return _label_of(term) in _LABELS or term.means(*_PLACES, "all")


def _is_article(terms: Terms) -> bool:
    """As in "B and a test"."""
    return terms[0].means("little") and not only(terms[1:], *_AFTER)


def _label_of(term: Term) -> str:
    text = " ".join(term.words)
    return NUMERALS.get(text, text)


def _labels(pick: Term, offered: list[str]) -> list[str]:
    if pick.means("all"):
        return offered
    for sense, place in _PLACES.items():
        if pick.means(sense):
            return [offered[place] if place < len(offered) else ""]
    return [_label_of(pick)]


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
            return "name", named
    return None


def name_of(option: str, offer: Offer) -> set[str]:
    """An option is named by the words of its first clause."""
    first = clauses.split(option[:200], offer.lexicon)[:1]
    return {word for clause in first for word in clause.words[:12]}
