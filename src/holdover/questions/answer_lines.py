"""Takes the answer lines, `Q3: …`, out of a prompt."""

from __future__ import annotations

from unicodedata import normalize

from holdover.host.prompts import QUOTED, Pieces

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

_PASTE = "\0"  # marks a line of a paste: it may be part of an answer, but never begins one
_REFERS = tuple(f" {word} " for word in "in for to of on at by see as before after until than like".split())


def take(pieces: Pieces, is_signal: Callable[[str], bool]) -> tuple[dict[int, str], str]:
    """The answers by question number, and the rest of the prompt with QUOTED for each paste.

    An answer runs on to a blank line, or to a line that `is_signal`, as "go ahead" is. Further paragraphs are part
    of it if they are indented, pasted or code, or if another answer follows them.
    """
    text = "".join(
        "\n" + "".join(f"{_PASTE}{line}\n" for line in piece.split("\n")) if pasted else piece.replace(_PASTE, "")
        for piece, pasted in pieces
    )
    answers: dict[int, list[str]] = {}
    rest: list[str] = []
    current: list[str] | None = None
    undecided: list[str] = []
    in_code = False
    for line in text.split("\n"):
        is_literal = in_code or line.startswith(_PASTE)
        in_code ^= not line.startswith(_PASTE) and line.count("```") % 2 == 1
        before, found = ("", []) if is_literal else _answers_in(line, is_signal)
        if found:
            rest.append(before)
            if current is not None:
                current += undecided
            undecided = []
            for number, answer in found:
                current = answers.setdefault(number, [])
                current.append(answer)
        elif current is None:
            rest.append(line)
        elif not is_literal and is_signal(line):
            rest += [*undecided, line]
            current, undecided = None, []
        elif line.strip() and (is_literal or in_code or line[0] in " \t" or not undecided or not any(current)):
            current += [*undecided, line]
            undecided = []
        else:
            undecided.append(line)
    texts = {number: "\n".join(lines).replace(_PASTE, "").strip() for number, lines in answers.items()}
    rest += undecided
    pasted = [line.startswith(_PASTE) for line in rest]
    kept = [
        QUOTED if pasted[at] else line for at, line in enumerate(rest) if not (at and pasted[at] and pasted[at - 1])
    ]
    return texts, "\n".join(kept).strip()


def _answers_in(line: str, is_signal: Callable[[str], bool]) -> tuple[str, list[tuple[int, str]]]:
    """What comes before the line's first answer, and each answer on it."""
    if not any(letter in line for letter in "QqＱｑ"):
        return line, []
    heads = [(at, *head) for at, char in enumerate(line) if char in "QqＱｑO" and (head := _head(line, at))]
    if not heads:
        return line, []
    before = line[: heads[0][0]].strip(" \t*-•")
    if before and not is_signal(before):  # "compare sales in Q3: …" is a request
        return line, []
    stops = [start for start, _, _ in heads[1:]]
    texts = [line[end:stop].rstrip(" ,;，；*") for (_, _, end), stop in zip(heads, stops, strict=False)]
    texts.append(line[heads[-1][2] :])
    return before, [(head[1], text.strip()) for head, text in zip(heads, texts, strict=True)]


def _head(line: str, at: int) -> tuple[int, int] | None:
    """The number of a `Q3:` that starts there, and where its answer begins."""
    if at and line[at - 1] not in " \t*,;，；。！":
        return None
    if line[max(at - 8, 0) : at].lower().endswith(_REFERS):
        return None
    if line[at] == "O" and not line.startswith("Q", at := at + 1):  # OQ-02, where a registry has such ids
        return None
    window = line[at + 1 : at + 16].replace("：", ":")
    label, colon, after = window.partition(":")
    digits = normalize("NFKC", label).removeprefix("-").rstrip(" *")
    if not (colon and digits.isascii() and digits.isdigit()):
        return None
    return int(digits), at + 2 + len(label) + (2 if after.startswith("** ") else 0)
