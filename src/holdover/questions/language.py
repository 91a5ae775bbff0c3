"""The registry's labels and headings, in each language."""

import re
from functools import lru_cache
from typing import Literal, TypeVar

from holdover.text.markdown import fold
from holdover.text.phrases import LANGUAGES

Field = Literal[
    "id", "question", "context", "option", "recommend", "expect", "done_when", "if_unanswered", "due", "blocks", "plan",
    "asked", "lane", "project", "repository", "status", "note", "earlier", "answer", "via", "proof",
    "dropped", "closed",
]  # fmt: skip
Heading = Literal["open", "answered", "example"]
Key = TypeVar("Key", bound=str)

# field: its labels in each language. We write the first, and read them all. The order is the order in an entry.
_LABELS: dict[Field, tuple[str, str, str]] = {
    "id": ("#|id|no|number", "#|n|numero", "#|編號|编号"),
    "question": ("Question|question action|q", "Question", "問題|问题"),
    "context": ("Context|background", "Contexte|ce qui se passe", "背景|情境"),
    "option": ("Option|options|choices", "Option|choix", "選項|选项"),
    "recommend": (
        "Recommended|recommendation|recommend",
        "Recommandation|ce que la lane recommande|ce que je recommande",
        "建議|建议",
    ),
    "expect": (
        "Expected|expect|expects|expected of the user|expected from user|expected from the user|what is expected",
        "Attendu du user|attendu|attendu de l'utilisateur|ce qui est demandé du user|ce qui est demandé|demande",
        "需要你|期望|預期|预期|期待|需要使用者|需要用户",
    ),
    "done_when": (
        "Done when|death criterion|death criteria|done|closes when|criterion",
        "Critère de mort|comment vérifier qu'elle est morte|comment vérifier|critère",
        "結案條件|结案条件|完成條件|完成条件|關閉條件|关闭条件|死亡條件|死亡条件",
    ),
    "if_unanswered": ("If unanswered", "Sans réponse|ce qui arrive sans réponse", "若未回覆|若未回复"),
    "due": ("Due|deadline", "Échéance", "期限|截止"),
    "blocks": ("Blocks|blocking", "Bloque", "阻擋|阻挡"),
    "plan": ("Plan", "Plan", "計畫|计划|計劃"),
    "asked": ("Asked|since|open since|opened|date", "Ouverte depuis|depuis", "提問日期|提问日期|日期|自"),
    "lane": ("Lane", "Lane", "工作線|工作线"),
    "project": ("Project", "Projet", "專案|项目"),
    "repository": ("Repository", "Dépôt", "儲存庫|仓库"),
    "status": ("Status", "Statut|état", "狀態|状态"),
    "note": ("Note|notes", "Note", "備註|备注"),
    "earlier": ("Earlier answer", "Réponse précédente", "先前的回答"),
    "answer": ("Answer", "Réponse", "回答|答覆|回覆|回复"),
    "via": ("Answer came", "Réponse reçue", "回答方式"),
    "proof": ("Proof", "Preuve", "證明|证明"),
    "dropped": ("Dropped", "Abandonnée", "已撤回"),
    "closed": ("Closed", "Fermée le", "結案日期|结案日期"),
}
FIELDS = tuple(_LABELS)

_SECTIONS: dict[Heading, tuple[str, str, str]] = {
    "open": (
        "Open|open questions|questions open|pending|pending questions|unanswered|open entries|open items",
        "Ouvertes|questions ouvertes|ouverte|ouverts|en attente",
        "待回覆|待回复|待回答|未回答|未回覆|未回复|開放|开放|未解決|未解决|待處理|待处理|待確認|待确认|開放問題|开放问题|待回答問題|待答",
    ),
    "answered": (
        "Answered|answered questions|closed|closed questions|resolved|resolved questions|done|archive",
        "Répondues|questions répondues|répondue|répondus|fermées|résolues",
        "已回覆|已回复|已回答|已解決|已解决|已結案|已结案|已關閉|已关闭|已答",
    ),
    "example": (
        "format|example|template|entry format|how to use",
        "exemple|modèle|format d'une entrée",
        "格式|範例|范例",
    ),
}


def _index(table: dict[Key, tuple[str, str, str]]) -> dict[str, tuple[Key, str]]:
    pairs = [(key, *named) for key, names in table.items() for named in zip(LANGUAGES, names, strict=True)]
    return {fold(name): (key, language) for key, language, names in reversed(pairs) for name in names.split("|")}


_FIELD_BY_LABEL, _SECTION_BY_TITLE = _index(_LABELS), _index(_SECTIONS)
# A section's title may also be one of these words, among others that say nothing of their own: "Recently resolved".
_STATES: dict[Heading, str] = {
    "open": r"open|pending|unanswered|unresolved|outstanding|undecided|waiting|awaiting|ouverte?s?|attente|suspens"
    r"|待\w+|未\w+|\w*開放\w*|\w*开放\w*",
    "answered": r"answered|closed|resolved|done|archived?|archives|decided|settled|completed|history|repondue?s?"
    r"|resolue?s?|fermee?s?|tranchee?s?|archivee?s?|已\w+|\w*[歸归存][檔档]\w*",
}
_EMPTY_WORDS = frozenset(
    """questions question items entries decisions issues points list log current currently recent recently still old
    older past previously previous the for on user answer answers a an and or of en les des du de pour""".split()
)
_PROSE = frozenset(
    """purpose about overview introduction intro scope notes note background context legend conventions rules usage
    instructions guidelines process references links summary see how objet but contexte regles legende 目的 說明 说明
    背景 備註 备注 規則 规则""".split()
)
_NO_ANSWER = frozenset(
    """tbd|tba|tbc|todo|to do|pending|open|awaiting|waiting|unanswered|none yet|not yet|no answer|no answer yet||
    awaiting answer|awaiting user|to be decided|to be determined|not answered|not yet answered|your answer here|
    en attente|a venir|a definir|待定|待回覆|待回复|待回答|待確認|待确认|未回答""".replace("\n    ", "").split("|")
)
_ARTICLE = re.compile(r"^(?:\d+ )?(?:(?:the|l|le|la|les) )?")
_ASIDE = re.compile(r"[(（][^()（）]*[)）]")


def label(field: Field, language: str) -> str:
    return _LABELS[field][LANGUAGES.index(language)].partition("|")[0]


def heading(section: Heading, language: str) -> str:
    return _SECTIONS[section][LANGUAGES.index(language)].partition("|")[0]


@lru_cache(maxsize=1024)
def field_of(text: str) -> tuple[Field | None, str]:
    """The field that a label names, and the label's language."""
    name = fold(_ASIDE.sub("", text[:200]))
    found = _FIELD_BY_LABEL.get(name) or (name and _FIELD_BY_LABEL.get(_ARTICLE.sub("", name) or name))
    return found if found and (name or "#" in text) else (None, "")


def column_of(title: str) -> tuple[Field | None, str]:
    """The same for a table's column, whose title may go on: "Expected answer", "Attendu du user, obligatoire"."""
    words = fold(title[:200]).split()
    beginnings = (field_of(" ".join(words[:length])) for length in range(len(words), 0, -1))
    longer = next((found for found in beginnings if found[0] in ("expect", "done_when")), (None, ""))
    return field_of(title) if field_of(title)[0] else longer


def section_of(title: str, *, with_suffix: bool) -> tuple[Heading | None, str]:
    """The same for a heading, such as `Open (3)` or, with a suffix, `Ouvertes — à trancher`."""
    title = _ASIDE.sub("", title[:200])
    name = fold(re.split(r"[—–:：/]| - ", title)[0] if with_suffix else title).strip("0123456789 ")
    words = [word for word in name.split() if word not in _EMPTY_WORDS and not word.isdigit()]
    is_title = words and len(name) < (10 if name[:1] > "\u2e80" else 60) and not title.rstrip().endswith(("?", "？"))
    kinds = (kind for kind, states in _STATES.items() if is_title and all(re.fullmatch(states, word) for word in words))
    return _SECTION_BY_TITLE.get(name) or (next(kinds, None), "")


def is_prose_title(title: str) -> bool:
    """As "Purpose" and "How to use this file" are."""
    words = fold(title[:200]).split()
    return bool(words) and words[0] in _PROSE and (len(words) < 3 or words[1] in ("to", "this", "it"))


def is_no_answer(text: str) -> bool:
    """A place that is kept for one: `TBD`, `(pending)`, `—`."""
    return len(text) < 60 and fold(text) in _NO_ANSWER and (bool(fold(text)) or not text.strip(" _*-—–.…?()[]"))
