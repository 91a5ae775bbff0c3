"""The words of a registry, in each language: its labels, its headings and our own texts."""

import re
from functools import lru_cache
from typing import Literal, TypeVar

from holdover.core.markdown import fold
from holdover.core.messages import LANGUAGES, Wording

Field = Literal[
    "id", "question", "other_version", "context", "option", "recommend", "expect", "done_when",
    "if_unanswered", "due", "blocks", "plan", "asked", "lane", "project", "repository", "status",
    "note", "earlier", "answer", "via", "proof", "dropped", "closed", "replaces", "key",
]  # fmt: skip
State = Literal["open", "answered", "example"]  # what a heading says of all that stands under it
Meaning = TypeVar("Meaning", bound=str)

# Each field's labels in each language. We write the first, and read them all.
# An entry's fields are written in this order.
_LABELS: dict[Field, tuple[str, str, str]] = {
    "id": ("#|id|no|number|question id", "#|n|numero", "#|編號|编号|序號|序号|問題編號|问题编号"),
    "question": ("Question|question action|q", "Question", "問題|问题"),
    "other_version": ("In another copy", "Dans une autre copie", "另一份副本"),
    "context": ("Context|background", "Contexte|ce qui se passe", "背景|情境"),
    "option": ("Option|options|choices", "Option|choix", "選項|选项"),
    "recommend": (
        "Recommended|recommendation|recommend",
        "Recommandation|ce que la lane recommande|ce que je recommande",
        "建議|建议",
    ),
    "expect": (
        "Expected|expect|expects|expected of the user|expected from user"
        "|expected from the user|what is expected",
        "Attendu|attendu du user|attendu de l'utilisateur|ce qui est demandé du user"
        "|ce qui est demandé|demande",
        "需要你|期望|預期|预期|期待|需要使用者|需要用户",
    ),
    "done_when": (
        "Done when|death criterion|death criteria|done|closes when|criterion",
        "Critère|critère de mort|comment vérifier qu'elle est morte|comment vérifier",
        "結案條件|结案条件|完成條件|完成条件|關閉條件|关闭条件|死亡條件|死亡条件",
    ),
    "if_unanswered": (
        "If unanswered",
        "Sans réponse|ce qui arrive sans réponse",
        "若未回覆|若未回复",
    ),
    "due": ("Due|deadline", "Échéance", "期限|截止"),
    "blocks": ("Blocks|blocking", "Bloque", "阻擋|阻挡"),
    "plan": ("Plan", "Plan", "計畫|计划|計劃"),
    "asked": (
        "Asked|since|open since|opened|date",
        "Ouverte depuis|depuis",
        "提問日期|提问日期|日期|自",
    ),
    "lane": ("Lane", "Voie", "工作線|工作线"),
    "project": ("Project", "Projet", "專案|项目"),
    "repository": ("Repository", "Dépôt", "儲存庫|仓库"),
    "status": ("Status", "Statut|état", "狀態|状态"),
    "note": ("Note|notes", "Note", "備註|备注"),
    "earlier": ("Earlier answer", "Réponse précédente", "先前的回答"),
    "answer": ("Answer", "Réponse", "回答|答覆|回覆|回复|答复|答案|處理意見|处理意见"),
    "via": ("Answer came", "Réponse reçue", "回答方式"),
    "proof": ("Proof", "Preuve", "證明|证明"),
    "dropped": ("Dropped", "Abandonnée", "已撤回"),
    "closed": ("Closed", "Fermée le", "結案日期|结案日期"),
    "replaces": ("Replaces wordings", "Remplace les formulations", "取代的版本"),
    "key": ("Key", "Clé", "識別碼"),
}
FIELDS = tuple(_LABELS)
BODY_FIELDS = FIELDS[2:]  # all but the id and the question, which stand in an entry's title

_HEADINGS: dict[State, tuple[str, str, str]] = {
    "open": (
        "Open|open questions|questions open|pending|pending questions|unanswered"
        "|open entries|open items",
        "Ouvertes|questions ouvertes|ouverte|ouverts|en attente",
        "待回覆|待回复|待回答|未回答|未回覆|未回复|開放|开放|未解決|未解决|待處理|待处理|待確認"
        "|待确认|開放問題|开放问题|待回答問題|待答",
    ),
    "answered": (
        "Answered|answered questions|closed|closed questions|resolved|resolved questions|done"
        "|archive|resolved open questions",
        "Répondues|questions répondues|répondue|répondus|fermées|résolues",
        "已回覆|已回复|已回答|已解決|已解决|已結案|已结案|已關閉|已关闭|已答",
    ),
    "example": (
        "format|example|template|entry format|how to use",
        "exemple|modèle|format d'une entrée",
        "格式|範例|范例",
    ),
}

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


def _index(table: dict[Meaning, tuple[str, str, str]]) -> dict[str, tuple[Meaning, str]]:
    """What each name means, and the first language that has it."""
    index: dict[str, tuple[Meaning, str]] = {}
    for meaning, by_language in table.items():
        for language, names in zip(LANGUAGES, by_language, strict=True):
            for name in names.split("|"):
                index.setdefault(fold(name), (meaning, language))
    return index


_FIELD_BY_LABEL = _index(_LABELS)
_STATE_BY_TITLE = _index(_HEADINGS)


def label(field: Field, language: str) -> str:
    return _LABELS[field][LANGUAGES.index(language)].partition("|")[0]


def heading(state: State, language: str) -> str:
    return _HEADINGS[state][LANGUAGES.index(language)].partition("|")[0]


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
