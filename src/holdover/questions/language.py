"""The words of a registry, in each language: its labels, its headings and our own texts."""

import re
from functools import lru_cache
from typing import Literal, TypeVar, get_args

from holdover.core.markdown import fold
from holdover.core.messages import LANGUAGES, Wording

Field = Literal[
    "id", "question", "other_version", "context", "option", "recommend", "expect", "done_when",
    "if_unanswered", "due", "blocks", "plan", "asked", "lane", "project", "repository", "status",
    "note", "earlier", "answer", "via", "proof", "dropped", "closed", "replaces", "key",
]  # fmt: skip
State = Literal["open", "answered", "example"]  # what a heading says of all that stands under it
Meaning = TypeVar("Meaning", bound=str)

# An entry's fields are written in this order.
FIELDS: tuple[Field, ...] = get_args(Field)
BODY_FIELDS = FIELDS[2:]  # all but the id and the question, which stand in an entry's title


# Any other heading is read word by word, as "Recently resolved" and "Decisions still pending" are.
_OPEN_WORD = re.compile(
    r"open|pending|unanswered|unresolved|outstanding|undecided|waiting|awaiting|remaining"
    r"|ouverte?s?|attente|suspens|trancher"
    r"|[待未]\w+|\w*(?:[開开]放|[待未](?:[確确][認认]|解?[決决]|[討讨][論论]|澄清|回|定))\w*"
)
_SETTLED_WORD = re.compile(
    r"answered|closed|resolved|done|archived?|archives|decided|settled|completed|history|confirmed"
    r"|made|(?:repondu|resolu|fermee|tranchee?|archivee?|decidee|reglee|confirmee|prise)e?s?"
    r"|(?:已(?:回[覆复答]|解[決决答]|[結结]案|[關关][閉闭]|答|[確确][認认定]|[決决][定策]?|完成|定"
    r"|[處处]理|拍板|澄清)|(?:已|[歷历]史)?[歸归存][檔档])"
    r"的?(?:[問问][題题]|事?[項项]|[決决][策定]|[記记][錄录]|[內内]容|[結结][論论]|[區区])?"
)
_SUBJECT_WORD = re.compile(r"questions?|items|entries|decisions|issues|points|sujets|[一-鿿]+")
_FILLER_WORD = re.compile(
    r"questions?|items|entries|decisions|issues|points|sujets|list|log|current|currently|recent"
    r"|recently|still|old|older|past|previously|previous|already|the|for|on|user|answers?|an|and"
    r"|or|of|en|et|les|des|du|de|pour|actuelles|actuels|encore|deja|[a-z]|\d+|[一二三四五六七八九十]+"
)
_SETTLED_ON = re.compile(r"(?:resolved|answered|decided|settled) (?:in|on|by|at|during|since) ")
_PROSE_TITLE = re.compile(
    r"(?:purpose|about|overview|introduction|intro|scope|notes?|background|context|legend"
    r"|conventions|rules|usage|instructions|guidelines|process|references|links|summary|see|how"
    r"|objet|but|contexte|regles|legende|目的|背景|[備备][註注]|[規规][則则])"
    r"(?: \w+| (?:to|this|it) .*)?"
    r"|.*\b(?:this (?:file|page|document|doc)|ce (?:document|fichier)|cette page)\b.*"
    r"|(?:change|update|revision|decision|document) ?(?:log|history)|historique(?: des \w+)?"
    r"|mode d emploi|comment (?:utiliser|se servir|lire).*|table of contents|contents|sommaire"
    r"|reading order|agenda|ordre (?:de lecture|du jour)"
    r"|(?:使用|文[檔档])?[說说]明|(?:[變变]更|修[訂订]|更新)(?:[記记][錄录]|[歷历]史)"
)
_NO_ANSWER = re.compile(
    r"to ?do|pending|open|waiting|unanswered|unknown|undecided|none yet|not yet|no answer(?: yet)?"
    r"|not (?:yet )?(?:answered|decided)(?: yet)?|your answer here|a venir|inconnue?|未知|未回答"
    # These may go on to say who or what is awaited.
    r"|(?:tbd|tba|tbc|awaiting|waiting (?:for|on)|to be (?:decided|determined|confirmed)|en attente"
    r"|a (?:definir|decider|voir|confirmer|trancher)|pas encore decidee?"
    r"|待(?:定|回[覆复答]|[確确][認认]|[討讨][論论])|(?:[還还][沒没]有?|尚?未)[決决]?定)(?: .*)?"
)
_CLAIM = re.compile(r"✅|^(?:\*\*)?~~|\b(?:RESOLVED|ANSWERED|CLOSED|DECIDED|RÉSOLUE?)\b|已解[決决]")
_QUESTION_MARK = re.compile(r"？|\?(?![A-Za-z0-9_=])")  # not that of a URL's query
_ARTICLE = re.compile(r"^(?:\d+ )?(?:(?:the|l|le|la|les) )?")
_ASIDE = re.compile(r"[(（][^()（）]*[)）]")


def _index(section: str, meanings: tuple[Meaning, ...]) -> dict[str, tuple[Meaning, str]]:
    """What each name in that section of locales/ means, and the first language that has it."""
    index: dict[str, tuple[Meaning, str]] = {}
    for meaning in meanings:
        for language in LANGUAGES:
            for name in Wording(section, language)(meaning).split("|"):
                index.setdefault(fold(name), (meaning, language))
    return index


_FIELD_BY_LABEL = _index("registry_labels", FIELDS)
_STATE_BY_TITLE: dict[str, tuple[State, str]] = _index("registry_headings", get_args(State))


def label(field: Field, language: str) -> str:
    return Wording("registry_labels", language)(field).partition("|")[0]


def heading(state: State, language: str) -> str:
    return Wording("registry_headings", language)(state).partition("|")[0]


@lru_cache(maxsize=1024)
def field_of(text: str) -> tuple[Field | None, str]:
    """The field that a label names, and the label's language."""
    name = fold(_ASIDE.sub("", text[:200]))
    if not name and "#" not in text:
        return None, ""
    bare_name = _ARTICLE.sub("", name) or name
    return _FIELD_BY_LABEL.get(name) or _FIELD_BY_LABEL.get(bare_name) or (None, "")


def column_of(title: str) -> tuple[Field | None, str]:
    """The same for a table's column, whose title may say more: "Expected answer"."""
    name, language = field_of(title)
    if name == "key":  # a column of that name is the user's own
        return None, ""
    if name:
        return name, language
    words = fold(title[:200]).split()
    for length in range(len(words), 0, -1):
        name, language = field_of(" ".join(words[:length]))
        if name in ("expect", "done_when"):
            return name, language
    return None, ""


def mentions_questions(title: str) -> bool:
    return bool(re.search(r"(?i)\bquestions?\b|問題|问题|待[確确][認认]", title[:200]))


def state_of(title: str, *, may_say_more: bool = True) -> State | None:
    """What a heading says of the questions under it. One that names both states counts as open.

    With `may_say_more`, the heading may also name a topic, as "Billing: open questions" does.
    """
    title = _ASIDE.sub("", title[:200])
    if has_question_mark(title):
        return None
    if not may_say_more:
        return _state_of_words(title)
    state = _state_of_words(_lead(title))
    if not state and _SETTLED_ON.match(fold(title)):
        return "answered"
    words = fold(title).split()
    if not state and any(map(_OPEN_WORD.fullmatch, words)):
        return "open" if any(map(_SUBJECT_WORD.fullmatch, words)) else None
    return state


def language_of_heading(title: str) -> str:
    """Empty unless it is one of the usual titles."""
    name = fold(_lead(_ASIDE.sub("", title[:200]))).strip("0123456789 ")
    return _STATE_BY_TITLE[name][1] if name in _STATE_BY_TITLE else ""


def _lead(title: str) -> str:
    """Of "Ouvertes — à trancher" and "Resolved / won't fix", the first word."""
    lead = re.split(r"[—–:：]| - ", title)[0]
    if any(map(_OPEN_WORD.fullmatch, fold(lead.partition("/")[2]).split())):
        return lead
    return lead.partition("/")[0]


def _state_of_words(title: str) -> State | None:
    name = fold(title).strip("0123456789 ")
    if name in _STATE_BY_TITLE:
        return _STATE_BY_TITLE[name][0]
    words = [word for word in name.split() if not _FILLER_WORD.fullmatch(word)]
    unsettled = [word for word in words if not _SETTLED_WORD.fullmatch(word)]
    if words and not unsettled:
        return "answered"
    is_sentence = any(len(word) > 11 for word in words)  # Chinese has no spaces
    if words and not is_sentence and all(map(_OPEN_WORD.fullmatch, unsettled)):
        return "open"
    return None


def is_prose_title(title: str) -> bool:
    """Whether a heading stands over explanations, as "Purpose" and "How to use this file" do."""
    return bool(_PROSE_TITLE.fullmatch(fold(title[:200])))


def has_question_mark(text: str) -> bool:
    return bool(_QUESTION_MARK.search(text))


def claims_to_be_settled(text: str) -> bool:
    return bool(_CLAIM.search(text))


def is_no_answer(text: str) -> bool:
    """Whether the text only keeps a place for an answer: `TBD`, `(pending)`, `—`."""
    if len(text) >= 60:
        return False
    words = fold(_ASIDE.sub("", text)) or fold(text)
    return bool(_NO_ANSWER.fullmatch(words)) or not text.strip(" _*-—–.…?()[]")


# Our own texts


# A registry is read by these words too, since earlier releases stored them.
_FORMER_TEXTS = {"prompt": ("donnée dans le prompt d'un run",)}


def translate(key: str, language: str, /, **blanks: object) -> str:
    return Wording("questions", language)(key, **blanks)


def begins_with(stored: str, key: str) -> bool:
    """Whether a value of the registry opens with that text, in any language."""
    texts = [translate(key, language) for language in LANGUAGES]
    return stored.startswith((*texts, *_FORMER_TEXTS.get(key, ())))
