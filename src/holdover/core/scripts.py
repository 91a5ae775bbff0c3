"""The one rule for `sh -c '…'` as a check: a few flat forms, in which no failure can get lost.

They are simple commands, pipes, `&&`, `|| exit`, `out=$(…)`, `CHECK; test $? -eq N`, and a test of
a command's output. Whatever is not recognised is refused. The bash grammar of tree-sitter would
not do for this, since it reads some line breaks as blanks.
"""

import os
import re
import shlex
import shutil
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import count

from holdover.core import secrets
from holdover.core.display import one_line
from holdover.errors import HoldoverError

_WITH_PIPEFAIL = ("bash", "ksh", "zsh")
_SHELLS = ("sh", "dash", "ash", *_WITH_PIPEFAIL)
# A shell that one of these starts is on this machine, so we can tell whether bash is there.
_STAYS_HERE = (*_SHELLS, "env", "timeout", "nice", "time", "nohup", "uv", "poetry")
_HARMLESS_OPTION = r"-[celouvx]+|pipefail|errexit|nounset|xtrace|--(?:norc|noprofile|login|)"
_NOT_FLAT = """! { } if for while until case select function coproc eval trap alias shopt builtin
    return""".split()
_TESTS = ("test", "[", "[[")

_VARIABLE = r"""\$\{[^{}()`$'"]*\}|\$(?![({])"""
_SUBSTITUTION = r"""\$\((?>(?:'[^']*'|"(?>(?:[^"\\]|\\.)*)"|\\.|[^()'"\\])+)\)"""
_SINGLE_QUOTED = r"\$'(?>(?:[^'\\]|\\.)*)'|'[^']*'"
_DOUBLE_QUOTED = rf'"(?>(?:[^"\\`$]|\\.|{_VARIABLE}|{_SUBSTITUTION})*)"'
_PIECE = rf"{_SINGLE_QUOTED}|{_DOUBLE_QUOTED}|{_SUBSTITUTION}|{_VARIABLE}|\\."
_TOKEN = rf"""(?sx)
    (?P<blank> [ \t]+ | \\\n | \#[^\n]* )
  | (?P<document> <<-?[ ]*(?P<quote>['"]?)(?P<end>\w+)(?P=quote)(?=[\s;|&>]) )
  | (?P<redirection> \d*(?:<<<|>>|[<>]&|>|<(?!<)) | &>>? )
  | (?P<operator> && | \|\| | \|&? | [;\n] )
  | (?P<word> (?>(?:{_PIECE}|[^ \t\n'"\\`$|&;<>()])+) )
"""


class RefusedError(HoldoverError):
    def __init__(self, part: str) -> None:
        self.part = one_line(secrets.mask(part), 100)
        super().__init__(
            f"This command could exit 0 although a check fails, so it was not run: `{self.part}`.",
            "give the check by itself, or join simple commands with && and |. "
            "For anything else, put it in a script file, and give that",
        )


@dataclass
class _Command:
    start: int  # in the script
    after: str  # the operator before it, or "" if it begins a statement
    words: list[re.Match[str]] = field(default_factory=list)

    @property
    def text(self) -> str:
        return " ".join(word[0] for word in self.words)

    @property
    def argv(self) -> list[str]:
        """Unquoted, from the program's name on."""
        words = [_unquoted(word[0]) for word in self.words if word.lastgroup == "word"]
        while words and re.match(r"\w+=|(?:time|command|-p)$", words[0]):
            del words[0]
        return words

    @property
    def name(self) -> str:
        return "".join(self.argv[:1])

    @property
    def substitutions(self) -> list[tuple[int, str]]:
        """Each `$(…)`, with its place in the script."""
        found = []
        for word in self.words:
            for piece in re.finditer(_PIECE, word[0], re.DOTALL):
                if piece[0].startswith(('"', "$(")):
                    inner = re.finditer(rf"(?s)\\.|({_SUBSTITUTION})", piece[0])
                    at = word.start() + piece.start()
                    found += [(at + each.start(), each[1]) for each in inner if each[1]]
        return found


def strict_form(argv: Sequence[str]) -> list[str]:
    """The command as it must run for every failure to count. Raises RefusedError.

    One that is sound as it stands comes back unchanged.
    """
    words = list(argv)
    _refuse_find(words)
    if not (call := _shell_call(words)):
        return words
    shell_at, script_at = call
    shell, options, script = words[shell_at], words[shell_at + 1 : script_at], words[script_at]
    words[script_at] = _with_plain_assignments(script)
    statements = _statements(words[script_at])
    if statements[0][0].name == "set" and len(statements[0]) == 1 < len(statements):
        options = options + statements.pop(0)[0].argv[1:]
    if not all(re.fullmatch(_HARMLESS_OPTION, option) for option in options):
        raise RefusedError(" ".join([shell, *options]))

    needs = _needs(statements)
    has_pipefail = os.path.basename(shell) in _WITH_PIPEFAIL
    given = {*options, "bash" if has_pipefail else ""}
    if any(re.fullmatch(r"-[a-z]*e[a-z]*", option) for option in options):
        given.add("errexit")
    if needs <= given:
        return words
    if _tests_status(statements):  # -e would end the script before that test
        raise RefusedError(script)
    strict = ["-eo", "pipefail"]
    if not has_pipefail and os.path.basename(words[0]) in _STAYS_HERE and shutil.which("bash"):
        words[shell_at] = "bash"
    elif not has_pipefail:
        if needs != {"errexit"}:
            raise RefusedError(script)
        strict = ["-e"]
    first_short = next(at for at in count(shell_at + 1) if not words[at].startswith("--"))
    return [*words[:first_short], *strict, *words[first_short:]]


def _shell_call(words: list[str]) -> tuple[int, int] | None:
    """Where the shell and its script stand, under whatever wrapper."""
    for shell_at, word in enumerate(words):
        if os.path.basename(word).removesuffix(".exe") not in _SHELLS:
            continue
        takes_script = False
        for at in range(shell_at + 1, len(words)):
            is_value = re.fullmatch(r"[-+][a-z]*[oO]", words[at - 1])
            if not (is_value or words[at].startswith(("-", "+"))):
                if takes_script:
                    return shell_at, at
                break
            takes_script |= bool(re.fullmatch(r"-[a-zA-Z]*c[a-zA-Z]*", words[at]))
    return None


def _refuse_find(words: list[str]) -> None:
    """It takes the failure of `-exec CHECK ;` only for a file to skip."""
    is_find = "find" in map(os.path.basename, words)
    if is_find and ";" in words and {"-exec", "-execdir"} & set(words):
        raise RefusedError(r"find … -exec … \;")


def _statements(script: str) -> list[list[_Command]]:
    statements: list[list[_Command]] = []
    operator = ""
    is_in_command = False
    for token in _tokens(script):
        if token.lastgroup == "operator":
            operator = token[0].strip(";\n") or operator  # a line may end in && or |
            is_in_command = False
            continue
        if not is_in_command:
            if not (operator and statements):
                statements.append([])
            statements[-1].append(_Command(token.start(), operator))
        statements[-1][-1].words.append(token)
        operator = ""
        is_in_command = True
    if operator or not statements:
        raise RefusedError(script)
    return statements


def _tokens(script: str) -> Iterator[re.Match[str]]:
    """Without blanks, comments and the text of here-documents."""
    documents: list[re.Match[str]] = []  # whose text begins on the next line
    at = 0
    while at < len(script):
        token = re.compile(_TOKEN).match(script, at)
        if not token:
            raise RefusedError(script)
        at = token.end()
        if token["document"]:
            documents.append(token)
        while documents and token[0] == "\n":
            at = _end_of_document(script, at, documents.pop(0))
        if not token["blank"]:
            yield token


def _end_of_document(script: str, start: int, opening: re.Match[str]) -> int:
    tabs = r"\t*" if opening[0].startswith("<<-") else ""
    found = re.compile(rf"(?ms)(.*?)^{tabs}{opening['end']}$").match(script, start)
    if not found or (not opening["quote"] and re.search(r"`|\$\(", found[1])):
        raise RefusedError(script)
    return found.end()


def _with_plain_assignments(script: str) -> str:
    """`test "$(app)" = 3` would hide app's failure, and `out=$(app) && test "${out}" = 3` not."""
    names = (f"out{number if number > 1 else ''}" for number in count(1))
    free = (name for name in names if not re.search(rf"\b{name}\b", script))
    statements = _statements(script)
    edits = []
    for statement in statements:
        joiner = "; " if len(statement) == 1 and statement is not statements[-1] else " && "
        for command in statement:
            if command.name in _TESTS and command.after in ("", "&&") and command.substitutions:
                named = [(next(free), at, text) for at, text in command.substitutions]
                assignments = "".join(f"{name}={text}{joiner}" for name, _, text in named)
                edits.append((command.start, command.start, assignments))
                edits += [(at, at + len(text), f"${{{name}}}") for name, at, text in named]
    for start, stop, text in reversed(edits):
        script = script[:start] + text + script[stop:]
    return script


def _needs(statements: list[list[_Command]]) -> set[str]:
    """Of errexit, pipefail and bash, those without which a failure would be lost."""
    if _tests_status(statements):
        statements = statements[:-1]
    needs = set()
    for statement in statements:
        is_last = statement is statements[-1]
        ending = statement[-1]
        exits = ending.after == "||" and re.fullmatch(r'exit( [1-9]\d?| "?\$\?"?)?', ending.text)
        commands = statement[:-1] if exits else statement
        for command in commands:
            needs |= _needs_of_command(command, is_final=is_last and command is ending)
        if not (is_last or exits):
            # -e passes over the failure of a list, and in the bash of macOS over that of `[[`.
            if any(command.after == "&&" or command.name == "[[" for command in commands):
                raise RefusedError(ending.words[0].string)
            needs.add("errexit")
    return needs


def _needs_of_command(command: _Command, *, is_final: bool) -> set[str]:
    argv = command.argv
    _refuse_find(argv)
    has_odd_option = not all(re.fullmatch(_HARMLESS_OPTION, word) for word in argv[1:])
    if (
        command.after == "||"
        or command.name in _NOT_FLAT
        or _shell_call(argv)
        or (command.name in ("exit", "exec") and not is_final)
        or (command.name == "set" and has_odd_option)
        or (command.name in _TESTS and "$?" in command.text)
    ):
        raise RefusedError(command.words[0].string)
    needs = set()
    if command.after.startswith("|"):
        needs.add("pipefail")
    if any(word[0].startswith("&>") for word in command.words):  # in sh, it is `&` and then `>`
        needs.add("bash")
    if substitutions := command.substitutions:
        # Only a plain assignment keeps the status, and -e does not reach into it.
        inside = _statements(substitutions[0][1][2:-1])
        is_assignment = len(command.words) == 1 and re.match(r"\w+=", command.text)
        if not is_assignment or len(substitutions) > 1 or len(inside) > 1:
            raise RefusedError(command.text)
        needs |= _needs(inside)
    return needs


def _tests_status(statements: list[list[_Command]]) -> bool:
    """Whether the script ends in `CHECK; test $? -eq N`."""
    if len(statements) < 2 or len(statements[-1]) > 1 or len(statements[-2]) > 1:
        return False
    return bool(re.fullmatch(r'(test|\[) "?\$\?"? (-eq|=) \d+( \])?', statements[-1][0].text))


def _unquoted(word: str) -> str:
    try:
        return " ".join(shlex.split(word))
    except ValueError:
        return word
