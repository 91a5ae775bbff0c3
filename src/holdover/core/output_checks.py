"""The scripts that test what a program prints, as `tool --bad 2>&1 | grep -q usage` does.

Such a program may well fail, so its exit status does not count. It must be there, though.
"""

import re
from collections.abc import Iterator, Sequence

from tree_sitter import Node

from holdover.core import shell_script
from holdover.core.shell_script import descendants, is_check, statements_of, words_of

_QUIET_GREP = re.compile(r"(?s)(?:[ef]?grep|rg)(?: .*)? (?:-[a-zA-Z]*q\w*|--quiet)(?: .*)?")
_COMPARERS = ("test", "diff", "cmp")
_SUBSTITUTIONS = ("command_substitution", "process_substitution")
# `time` is a keyword, and the others exit 127 to say that what they look for is not there.
_NEVER_GUARDED = ("time", "command", "type")
# A status of 126 or 127 is lost inside a pipe, so a signal takes it to the script's own shell.
_GUARD = (
    """trap 'echo "(a program in the script could not be started)" >&2; exit 127' USR1; """
    'must_start() { "$@" && return; set -- $?; case $1 in 126|127) kill -USR1 $$;; esac; '
    "return $1; }; "
)


def tested_by_output(argv: Sequence[str]) -> str:
    """The first program in the command's script of which only the output counts, or ""."""
    call = shell_script.shell_call(list(argv))
    root = shell_script.parse(call.script) if call else None
    if call is None or root is None:
        return ""
    first = next(_feeders(root), None)
    return shell_script.excerpt(call.script, first) if first else ""


def guarded(argv: Sequence[str]) -> list[str]:
    """The command, made to exit 127 if a program whose failure it allows cannot be started."""
    words = list(argv)
    call = shell_script.shell_call(words)
    root = shell_script.parse(call.script) if call else None
    if call is None or root is None:
        return words
    negated = [node for node in descendants(root) if node.type == "negated_command"]
    may_fail = [*_feeders(root), *(each for node in negated for each in _programs(node))]
    to_guard = [node for node in may_fail if not set(words_of(node)[:1]) & set(_NEVER_GUARDED)]
    names = filter(None, (node.child_by_field_name("name") for node in to_guard))
    script = call.script
    for start in sorted({name.start_byte for name in names}, reverse=True):
        script = f"{script[:start]}must_start {script[start:]}"
    if script != call.script:
        words[call.script_position] = _GUARD + script
    return words


def is_quiet_grep(node: Node) -> bool:
    return bool(_QUIET_GREP.fullmatch(" ".join(words_of(node))))


def is_compared(substitution: Node) -> bool:
    """Whether this `$(…)` or `<(…)` goes to a test, to `diff` or to a quiet grep."""
    reader = substitution.parent
    while reader and reader.type not in ("command", "test_command", "redirected_statement"):
        reader = reader.parent
    if reader is None:
        return False
    is_comparer = any(word in _COMPARERS for word in words_of(reader)[:1])
    return reader.type == "test_command" or is_comparer or is_quiet_grep(reader)


def _feeders(root: Node) -> Iterator[Node]:
    """The programs whose output is tested."""
    for node in descendants(root):
        if node.type == "pipeline" and is_quiet_grep(statements_of(node)[-1]):
            for stage in _stages(node)[:-1]:
                yield from _programs(stage)
        elif node.type in _SUBSTITUTIONS and is_compared(node):
            yield from _programs(node)


def _stages(pipeline: Node) -> list[Node]:
    """The grammar puts the rest of the line, in `a <<END | b`, inside the here-document."""
    stages = statements_of(pipeline)
    around = pipeline.parent
    if around and around.type == "heredoc_redirect" and around.parent:
        return [statements_of(around.parent)[0], *stages]
    # After a redirect, it also takes `a && b 2>&1 | c` for `(a && b) | c`.
    body = stages[0].child_by_field_name("body")
    if body and body.type == "list":
        return [statements_of(body)[-1], *stages[1:]]
    return stages


def _programs(node: Node) -> list[Node]:
    return [each for each in descendants(node) if each.type == "command" and is_check(each)]
