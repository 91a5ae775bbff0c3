"""A message that only orders a version-control errand: "commit", "commit this and push", "open a PR"."""

from __future__ import annotations

import re

from holdover.gate.prompt import clauses, words
from holdover.gate.prompt.clauses import Phrases
from holdover.host.prompts import QUOTED

TYPE_CHECKING = False
if TYPE_CHECKING:
    from holdover.gate.verdict import Errand

_NAMES: dict[Errand, Phrases] = {
    "stage": Phrases("stage, git add, 暫存"),
    "commit": Phrases("commit, commits, check in, commite, committe, commitez, 提交"),
    "amend": Phrases("amend"),
    "push": Phrases("push, pushe, pousse, poussez, 推送, 推上去, 推"),
    "pull request": Phrases("pr, pull request, mr, merge request"),
    "branch": Phrases("new branch, a branch, feature branch, nouvelle branche, une branche, 新分支"),
    "merge": Phrases("merge, fusionne, 合並, 合併"),
    "pull": Phrases("pull"),
}
_BESIDE = words.FILLER.plus(
    """can you, could you, would you, can we, go ahead, also, but, &, +, open, create, make, raise, submit, put up, do,
    add, write, draft, git, gh, github, the, a, an, these, those, them, everything, my, our, your, what you have, of,
    what we have, so far, change, changes, work, files, code, fix, fixes, latest, last, current, staged, remaining,
    to, on, into, against, from, for, with, as, in, up, me, us, origin, upstream, remote, repo, main, master, develop,
    dev, branch, called, named, message, good, short, descriptive, meaningful, appropriate, suitable, clear, separate,
    separately, logical, one, single, again, only, it works, works, that worked, thats all, done, good job, nice work,
    peux tu, fais, ouvre, cree, un, une, le, la, les, ca, tout, modifications, changements, puis, sur,
    並, 然後, 再, 把, 這些, 變更, 修改, 代碼, 程式碼, 開, 建立, 創建, 一個, 個, 到, 遠端, 上去""",
    QUOTED,
)
# What is the user's to name: a message, a branch or a version, and which changes
_NAMED = r"(?<=message)\b.*|\b[\w.]+[/_-][\w./-]+|\bv?\d[\w.]*|(?<=the )(?:\w+ ){1,2}(?=changes|fix|files|work)"
_LEFT_OUT = r"\b(?:don'?t|do not|no|without) push(?:ing)?(?: it)?(?: yet)?"


def ordered(text: str) -> list[Errand]:
    """Empty unless every word of the text belongs to the errand."""
    whole = clauses.phrase(text) if len(text) <= 400 else ()
    if not any(names.within(whole) for names in _NAMES.values()):
        return []
    text = text.lower().replace("’", "'")
    if "force" in text or re.search(r"\s-(?!m )\w|\s--\w", text):
        return []
    found: list[Errand] = []
    wanted = re.sub(_LEFT_OUT, "", text.replace(" -m ", " with message "))
    for clause in clauses.split(re.sub(_NAMED, f" {QUOTED} ", wanted)):
        said, at = clause.words, 0
        if "?" in clause.end and not ({"can", "could", "would", "peux"} & set(said)):
            return []
        while at < len(said):
            length, errand = max((names.at(said, at), errand) for errand, names in _NAMES.items())
            if not (step := max(length, _BESIDE.at(said, at))):
                return []
            if length == step and _is_ordered(errand, said[:at], said[at + length :]):
                found.append(errand)
            at += step
    # "Fix the commit message" and "add a fix and commit" ask for more than the errand.
    asks_more = re.search(r"(?<!the )(?<!this )(?<!that )\b(?:fix|change|code)\b", re.sub(_NAMED, "", text))
    return [] if asks_more else found


def _is_ordered(errand: Errand, before: clauses.Words, after: clauses.Words) -> bool:
    """Not so where the word only says what is meant: "push the commit", "merge the PR", "write a commit message"."""
    is_known_thing = bool({"the", "this", "that", "last", "these"} & set(before[-1:]))
    is_made = errand == "pull request" and bool({"open", "create", "make"} & set(before[-2:]))
    return (is_made or not is_known_thing) and not (errand == "commit" and after[:1] == ("message",))
