"""The grammar that prompts and replies share: clauses, their verbs, and what is only quoted."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from holdover.gate.prompt import lexicon
from holdover.gate.prompt.lexicon import Lexicon, Sense, Term, Terms, Words, has, only, skip
from holdover.host.prompts import QUOTED, WRAPPERS

ORDERS: tuple[Sense, ...] = ("change", "do", "run")
VERBS: tuple[Sense, ...] = (*ORDERS, "look", "draft")
ASSENT: tuple[Sense, ...] = ("approval word", "firm", "yes", "agree", "okay", "fine", "thanks")
SMALL: tuple[Sense, ...] = ("filler", "little", "and", "also", "now", "but")
_BEFORE_VERB: tuple[Sense, ...] = (*SMALL, *ASSENT, "bid", "polite", "first", "git")
_PLAN_WITHIN = 5  # terms from the verb, as in "write up a detailed plan"
_MAX_PARTS = 30
_QUOTES = (("「", "」"), ("『", "』"), ("“", "”"), ("«", "»"), ('"', '"'))


@dataclass(eq=False, repr=False)  # each method that it writes costs every prompt time
class Clause:
    terms: Terms
    end: str  # all the punctuation that follows it
    sentence: int

    @property
    def is_asked(self) -> bool:
        return "?" in self.end

    @property
    def words(self) -> Words:
        return lexicon.words_of(self.terms)


def split(text: str, known: Lexicon, *, with_cues: bool = False) -> list[Clause]:
    clauses: list[Clause] = []
    pending: list[str] = []
    sentence = 0
    for token in lexicon.tokens(text):
        if not lexicon.is_punctuation(token):
            pending.append(token)
            continue
        if pending:
            terms = known.terms(tuple(pending), with_cues=with_cues)
            clauses.append(Clause(terms, token, sentence))
            pending = []
        elif clauses and token not in clauses[-1].end:
            clauses[-1] = replace(clauses[-1], end=clauses[-1].end + token)
        if token in lexicon.SENTENCE_ENDS:
            sentence += 1
    return clauses


def terms_of(clauses: Iterable[Clause]) -> list[Term]:
    return [term for clause in clauses for term in clause.terms]


def from_verb(terms: Terms) -> Terms:
    """The clause from where its verb would stand, past "please", "ok now" and the like."""
    rest = skip(terms, *_BEFORE_VERB, until=VERBS)
    from_word_before = terms[-len(rest) - 1 :]
    if has(rest[:1], *VERBS) and from_word_before[0].means("article"):
        return from_word_before  # "the build failed" orders no build
    if rest and rest[0].means(*_BEFORE_VERB) and has(skip(rest[1:3], "filler"), *VERBS):
        return from_verb(rest[1:])  # "start" and 確認 are verbs only if no other follows
    return rest


def parts(terms: Terms) -> list[Terms]:
    """The clause from its start and from each "and" or "please", each time from the verb."""
    starts = [at for at, term in enumerate(terms) if at == 0 or term.means("and", "bid")]
    found = (from_verb(terms[at : at + 60]) for at in starts[:_MAX_PARTS])
    return [part for part in found if part]


def only_looks(part: Terms) -> bool:
    """Whether it begins as "explain it" or "write a plan" do."""
    if has(part[:1], "draft") and has(part[1:_PLAN_WITHIN], "plan"):
        return not has(part[:1], "do") or not has(part[1:2], "that")
    return has(part[:1], "look")


def is_report(part: Terms) -> bool:
    """As in "let me know" and "tell me when…", but not "tell me why"."""
    if not has(part[:1], "report"):
        return False
    return only(part[1:2], "when", "if") or not part[0].means("look")


def orders(part: Terms) -> bool:
    return has(part[:1], *ORDERS) and not only_looks(part)


def changes(part: Terms) -> bool:
    return orders(part) and has(part[:1], "change", "do")


def own_words(text: str) -> str:
    """The text with QUOTED in the place of code, quotations and our own messages pasted back."""
    for fence in ("```", "~~~"):
        text = _mask(text, fence, fence, f"\n{QUOTED}\n")
    for wrapper in WRAPPERS:
        if wrapper.startswith("<"):
            text = _mask(text, wrapper, f"</{wrapper[1:]}>", f"\n{QUOTED}\n")
    text = "\n".join(map(_own_line, text.strip().split("\n")))
    if _is_emphasis(whole := text.rstrip("!.。 ")):
        return whole[1:-1]
    for opening, closing in (("`", "`"), ("~~", "~~"), ("<!--", "-->"), *_QUOTES):
        text = _mask(text, opening, closing, f" {QUOTED} ")
    return text


def _own_line(line: str) -> str:
    is_quoted = line.lstrip().startswith((">", "⎿"))
    is_code = line.startswith(("    ", "\t"))
    if is_quoted or is_code or "Holdover:" in line:
        return QUOTED
    return line.removeprefix("# ")


def _is_emphasis(message: str) -> bool:
    """Quotes around the whole of a short message, as in 「執行」, quote nobody."""
    return len(message) < 30 and any(
        message.startswith(opening) and message.find(closing, 1) == len(message) - 1
        for opening, closing in _QUOTES
    )


def _mask(text: str, opening: str, closing: str, mask: str) -> str:
    """What is opened and never closed runs to the end."""
    kept = []
    end = 0
    while (start := text.find(opening, end)) >= 0:
        kept += [text[end:start], mask]
        stop = text.find(closing, start + len(opening))
        end = len(text) if stop < 0 else stop + len(closing)
    return "".join([*kept, text[end:]])
