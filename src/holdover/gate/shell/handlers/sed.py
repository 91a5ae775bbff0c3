"""sed passes if its script only prints, skips or rearranges: with no `w`, `W` or `e`."""

import re

from holdover.gate.shell.judge import Judge
from holdover.gate.shell.script import UNKNOWN
from holdover.gate.shell.tables import Arguments, Rule
from holdover.gate.verdict import Held

# -l is refused because it takes a value in GNU's sed, and none in BSD's.
_SED = Rule("-i -I --in-place -f --file -l", valued="-e --expression")
_LINE_NUMBERS = r"[\s\d,~+$!]*+"
_HARMLESS_FLAGS = r"[gpiImM\d ]*+"
_LABEL = r" *+[\w-]*+"
_CHARACTER_CLASS = r"\[\^?\]?(?:\[:[a-z]++:\]|[^\]\n])*+\]"
_CAN_WRITE = "its sed script can write a file or run a command"


def check(judge: Judge, name: str, words: list[str]) -> None:
    arguments = Arguments(words, _SED)
    judge.check_options(_SED, arguments, words)
    pieces = arguments.values("-e --expression") or arguments.operands[:1]
    script = "\n".join(pieces)
    has_unknown_piece = not all(piece.strip(UNKNOWN) for piece in pieces)
    if has_unknown_piece or (UNKNOWN in script and judge.may_hide_sed_command):
        raise Held("its sed script is only known at run time")
    _check_script(script.replace(UNKNOWN, "1"))  # it is a line number, or a word in a pattern


def _check_script(script: str) -> None:
    """Each `_past_…` below gets a place in the script, and gives the place after what it read."""
    at = _past(_LINE_NUMBERS, script, 0)
    while at < len(script):
        at = _past_command(script, at)
        at = _past(_LINE_NUMBERS, script, at)


def _past_command(script: str, at: int) -> int:
    letter = script[at]
    if letter == "/":
        return _past_address(script, at)
    if letter == "\\":  # an address with another delimiter: \%regex%
        return _past_address(script, at + 1)
    if letter in "sy":
        return _past_substitution(script, at + 1, is_regex=letter == "s")
    if letter in "aicr#":  # these take the rest of the line
        line_end = script.find("\n", at)
        return len(script) if line_end < 0 else line_end + 1
    if letter in ":btT":
        return _past(_LABEL, script, at + 1)
    if letter in "pPdDqQnNgGhHxlzF={};":
        return at + 1
    raise Held(_CAN_WRITE)


def _past_address(script: str, at: int) -> int:
    delimiter = script[at : at + 1]
    at = _past_delimiter(delimiter, script, at + 1, is_regex=True)
    has_flag = script.startswith(("I", "M"), at)
    return at + 1 if has_flag else at


def _past_substitution(script: str, at: int, *, is_regex: bool) -> int:
    delimiter = script[at : at + 1]
    at = _past_delimiter(delimiter, script, at + 1, is_regex=is_regex)
    at = _past_delimiter(delimiter, script, at, is_regex=False)
    at = _past(_HARMLESS_FLAGS, script, at)
    if at < len(script) and script[at] not in ";}\n#":
        raise Held(_CAN_WRITE)
    return at


def _past_delimiter(delimiter: str, script: str, at: int, *, is_regex: bool) -> int:
    while at < len(script):
        if script[at] == delimiter:
            return at + 1
        if script[at] == "\\":
            at += 2
        elif script[at] != "[" or not is_regex:
            at += 1
        elif found := re.compile(_CHARACTER_CLASS).match(script, at):
            at = found.end()
        else:
            break
    raise Held("its sed script cannot be read")


def _past(pattern: str, script: str, at: int) -> int:
    found = re.compile(pattern).match(script, at)
    return found.end() if found else at
