"""sed and awk take programs of their own, which can write."""

import re

from holdover.gate.verdict import Held

_SED_NUMBER = re.compile(r"[\s\d,~+$!]*+")
_SED_FLAGS = re.compile(r"[gpiImM\d ]*+")
_SED_CLASS = re.compile(r"\[\^?\]?(?:\[:[a-z]++:\]|[^\]\n])*+\]")
_AWK_TOKEN = re.compile(r'"(?:[^"\\\n]|\\.)*+"?|#.*|\w++|\|\||\+\+|--|\\\n|[^ \t]')
_AWK_REGEX = re.compile(r"(?:\[\^?\]?[^\]\n]*+\]|[^/\\\n\[]|\\.)*+/")


def check_sed(script: str) -> None:
    """Only commands known to print, skip or rearrange pass: not `w`, `W` or `e`, nor those flags of `s`."""
    at = 0
    while (at := _skip(_SED_NUMBER, script, at)) < len(script):
        letter, at = script[at], at + 1
        if letter in "/\\":
            at = _past(
                script,
                at + (letter == "\\"),
                script[at : at + 1] if letter == "\\" else "/",
                is_regex=True,
            )
            at += script.startswith(("I", "M"), at)
        elif letter in "sy":
            mark = script[at : at + 1]
            at = _past(
                script, _past(script, at + 1, mark, is_regex=letter == "s"), mark, is_regex=False
            )
            at = _skip(_SED_FLAGS, script, at)
            if script[at : at + 1] not in ";}\n#":
                raise Held("its sed script can write a file or run a command")
        elif letter in "aicr#":
            at = script.find("\n", at) + 1 or len(script)
        elif letter in ":btT":
            at = _skip(re.compile(r" *+[\w-]*+"), script, at)
        elif letter not in "pPdDqQnNgGhHxlzF={};":
            raise Held("its sed script can write a file or run a command")


def check_awk(program: str) -> None:
    at, depth, printing_at, last = 0, 0, None, ""
    while found := _AWK_TOKEN.search(program, at):
        token, at = found[0], found.end()
        after_value = last not in ("print", "printf", "return") and (
            last[-1:].isalnum() or last[-1:] in (")", "]", '"')
        )
        if token == "/" and not after_value and last not in ("++", "--"):
            if not (regex := _AWK_REGEX.match(program, at)):
                raise Held("its awk program cannot be read")
            token, at = '"', regex.end()
        elif token in ("system", "|", "@") or (token == ">" and printing_at == depth):
            raise Held("its awk program can write a file or run a command")
        elif token in ("print", "printf"):
            printing_at = depth
        elif token in (";", "}") or (token == "\n" and printing_at == depth and after_value):
            printing_at = None
        depth += (token in ("(", "[")) - (token in (")", "]"))
        last = last if token.startswith(("#", "\\")) else token


def _skip(pattern: re.Pattern[str], text: str, at: int) -> int:
    found = pattern.match(text, at)
    return found.end() if found else at


def _past(script: str, at: int, mark: str, *, is_regex: bool) -> int:
    """The place after the next delimiter."""
    while at < len(script):
        if script[at] == mark:
            return at + 1
        if is_regex and script[at] == "[":
            if not (bracket := _SED_CLASS.match(script, at)):
                break
            at = bracket.end()
        else:
            at += 2 if script[at] == "\\" else 1
    raise Held("its sed script cannot be read")
