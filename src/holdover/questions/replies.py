"""Takes the answer lines, such as `Q3: …` and `q3 B`, out of a prompt.

Every prompt loads this, so it compiles no pattern until a line may have an id.
"""

import re
from collections.abc import Callable

from holdover.errors import HoldoverError
from holdover.host.prompts import QUOTED, Pieces

ID_PREFIX = r"(?:[A-Z]{1,3}Q|[Qq])-?|#"  # Q7, Q-007, OQ-07, #7
ID_SUFFIX = r"[a-z]|\.\d{1,3}"  # Q7b, Q7.2


Number = int | str  # 3 for Q3, and "3b" for Q3b
IsSignal = Callable[[str], bool]  # whether a line is meant for the gate, as "go ahead" is
IsPick = Callable[[str, str], bool]  # whether a text picks an option of the question with an id

_PASTE = "\0"  # marks a line of a paste: it may be part of an answer, but never begins one
_ID = (
    rf"(?<![^\s*,;，；。！])O?[QqＱｑ]-?(\d{{1,9}})({ID_SUFFIX})?(?![A-Za-z0-9])"
    r"(?:(?P<colon>[\s*]*[:：](?:\*\*(?= ))?)|[\s*]*(?:[.,，)=→—–]|->?|=>)?)"
)
_REFERRING = "in for to of on at by see as before after until than like".split()
_LONGEST_PICK = 2_000
_NAMED_ID = rf"(?<![A-Za-z0-9_/.])O?[QqＱｑ]-?(\d{{1,9}})({ID_SUFFIX})?(?![A-Za-z0-9])"
_ID_AFTER_A_WORD = r"(?i)^\s*(?:for|on|about|re|pour|關於|关于) ?(?=q\d)"  # For Q1, B
_ID_AFTER_ITS_PICK = r"(?i)(^|[,;] )([^,;]{1,40}) (?:to|for|on|pour|à) (q\d+) ?(?=[,;.!]|$)"
_SENTENCE_END = r"\n|(?<!\d)[.!]\s|(?<!\d)[。！]"  # not that of "About Q1. Go ahead"


def take(
    pieces: Pieces,
    is_signal: IsSignal,
    is_pick: IsPick = lambda question_id, text: False,
) -> tuple[dict[Number, str], str]:
    """The answers, and the rest of the prompt with QUOTED for each paste.

    An answer runs on to a blank line or a signal. Further paragraphs are part of it if they are
    indented, pasted or code, or if another answer follows them.
    """
    sorter = _Sorter(is_signal)
    in_code = False
    for line in _lines(pieces):
        is_literal = in_code or line.startswith(_PASTE)
        if not line.startswith(_PASTE) and line.count("```") % 2:
            in_code = not in_code
        before, found = ("", []) if is_literal else _answers_in(line, is_signal, is_pick)
        if found:
            sorter.begin_answers(before, found)
        else:
            sorter.add(line, is_literal=is_literal, in_code=in_code)
    return sorter.answers(), sorter.rest()


def ids_in(text: str) -> list[str]:
    """Those that it names. "q1b" may be Q1b, or option B of Q1."""
    if not _may_have_id(text):
        return []
    names = list(re.finditer(_NAMED_ID, text))
    return [f"Q{number}" for name in names for number in (_number(name), int(name[1]))]


def leading_ids(text: str) -> list[str]:
    """Those with which a line begins."""
    if not _may_have_id(text):
        return []
    return ids_in(" ".join(re.findall(r"(?m)^[ *•-]*(\S+)", text)))


def without_sentences_on(question_ids: list[str], text: str) -> str:
    sentences = re.split(_SENTENCE_END, text)
    return "\n".join(each for each in sentences if set(ids_in(each)).isdisjoint(question_ids))


def has_preface(pieces: Pieces, is_signal: IsSignal) -> bool:
    """Whether other words come before the first line with an id, as they do before a list."""
    for line in _lines(pieces):
        if ids_in(line):
            return False
        if not _may_lead(line, is_signal):
            return True
    return False


def _may_have_id(text: str) -> bool:
    """If not, no pattern needs to be compiled."""
    pieces = text.lower().replace("ｑ", "q").split("q")[1:]
    return any(piece.removeprefix("-")[:1].isdigit() for piece in pieces)


def _lines(pieces: Pieces) -> list[str]:
    text = ""
    for piece, is_pasted in pieces:
        if is_pasted:
            text += "\n" + "".join(f"{_PASTE}{line}\n" for line in piece.split("\n"))
        else:
            text += piece.replace(_PASTE, "")
    return text.split("\n")


class _Sorter:
    """Puts each line with an answer, or with the rest."""

    def __init__(self, is_signal: IsSignal) -> None:
        self._is_signal = is_signal
        self._answers: dict[Number, list[str]] = {}
        self._rest: list[str] = []
        self._current: list[str] = []  # the lines of the answer that is going on, if one is
        self._undecided: list[str] = []  # those after a blank line, which a later answer claims

    def begin_answers(self, before: str, found: list[tuple[Number, str]]) -> None:
        self._rest.append(before)
        self._decide_for(self._current)
        for number, text in found:
            self._current = self._answers.setdefault(number, [])
            self._current.append(text)

    def add(self, line: str, *, is_literal: bool, in_code: bool) -> None:
        if not self._current:
            self._rest.append(line)
            return
        is_set_off = is_literal or in_code or line.startswith((" ", "\t"))
        follows_directly = not self._undecided or not any(self._current)
        self._undecided.append(line)
        if not is_literal and self._is_signal(line):
            self._decide_for(self._rest)
            self._current = []
        elif line.strip() and (is_set_off or follows_directly):
            self._decide_for(self._current)

    def answers(self) -> dict[Number, str]:
        texts = {number: "\n".join(lines) for number, lines in self._answers.items()}
        return {number: text.replace(_PASTE, "").strip() for number, text in texts.items()}

    def rest(self) -> str:
        kept: list[str] = []
        was_pasted = False
        for line in self._rest + self._undecided:
            is_pasted = line.startswith(_PASTE)
            if not (is_pasted and was_pasted):
                kept.append(QUOTED if is_pasted else line)
            was_pasted = is_pasted
        return "\n".join(kept).strip()

    def _decide_for(self, lines: list[str]) -> None:
        lines += self._undecided
        self._undecided = []


def _answers_in(
    line: str,
    is_signal: IsSignal,
    is_pick: IsPick,
) -> tuple[str, list[tuple[Number, str]]]:
    """What comes before the line's first answer, and each answer on it."""
    if not _may_have_id(line):
        return line, []
    before, found = _answers_after_ids(line, is_signal, is_pick)
    if found or len(line) > _LONGEST_PICK:
        return before, found
    turned = re.sub(_ID_AFTER_ITS_PICK, r"\1\3 \2", re.sub(_ID_AFTER_A_WORD, "", line))
    before, found = _answers_after_ids(turned, is_signal, is_pick)  # "yes to Q1" as "Q1 yes"
    if found and all(is_pick(f"Q{number}", text) for number, text in found):
        return before, found
    return line, []


def _answers_after_ids(
    line: str,
    is_signal: IsSignal,
    is_pick: IsPick,
) -> tuple[str, list[tuple[Number, str]]]:
    heads = [head for head in re.finditer(_ID, line) if not _is_referred_to(head)]
    if not any(_may_lead(line[: head.start()], is_signal) for head in heads[:10]):
        return line, []
    found: list[tuple[Number, str]] = []
    stop = len(line)
    for head in reversed(heads):  # an id with no colon is judged by the text up to the next answer
        start = head.end()
        end = stop if head["colon"] else min(stop, start + _LONGEST_PICK)
        text = _without_joint(line[start:end]) if found else line[start:end].strip()
        if head["colon"] or (end == stop and is_pick(f"Q{_number(head)}", text)):
            found.append((_number(head), text))
            stop = head.start()
    if not _may_lead(line[:stop], is_signal):  # "compare sales in Q3: …" is a request
        return line, []
    return line[:stop].strip(" \t*-•"), found[::-1]


def _number(head: re.Match[str]) -> Number:
    return f"{int(head[1])}{head[2]}" if head[2] else int(head[1])


def _is_referred_to(head: re.Match[str]) -> bool:
    """As in "not before Q3: it is busy"."""
    before = head.string[max(head.start() - 8, 0) : head.start()].lower()
    return any(before.endswith(f" {word} ") for word in _REFERRING)


def _may_lead(text: str, is_signal: IsSignal) -> bool:
    """Whether that text may stand before a line's first answer."""
    text = text.strip(" \t*-•")
    return not text or is_signal(text)


def _without_joint(text: str) -> str:
    """Less what joins it to the next answer on the line."""
    return text.rstrip(" ,;，；*").removesuffix(" and").removesuffix(" et").strip(" ,")


def typed_id(typed: str) -> str:
    """As we print it: "oq-02b" is Q2b."""
    pattern = rf"(?i:[a-z]{{0,3}}q-?|[#?])?0*([1-9]\d{{0,8}})({ID_SUFFIX})?"
    found = re.fullmatch(pattern, typed.strip())
    if not found:
        raise HoldoverError(f'"{typed}" is not an id.', "an id looks like Q3")
    return f"Q{int(found[1])}{found[2] or ''}"
