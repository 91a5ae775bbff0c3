"""What the verbs of a clause call for. The user's orders and the agent's offers are read alike."""

from holdover.gate.prompt.lexicon import Sense, Terms, has, only, skip

ORDERS: tuple[Sense, ...] = ("change", "do", "run")
VERBS: tuple[Sense, ...] = (*ORDERS, "look", "draft")
ASSENT: tuple[Sense, ...] = ("approval word", "firm", "yes", "agree", "okay", "fine", "thanks")
SMALL: tuple[Sense, ...] = ("filler", "little", "and", "also", "now", "but")
_BEFORE_VERB: tuple[Sense, ...] = (*SMALL, *ASSENT, "bid", "polite", "first", "git")
_PLAN_WITHIN = 5  # terms from the verb, as in "write up a detailed plan"
_MAX_PARTS = 30


def from_verb(terms: Terms) -> Terms:
    """The clause from where its verb would stand, past "please", "ok now" and the like."""
    rest = skip(terms, *_BEFORE_VERB, until=VERBS)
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
