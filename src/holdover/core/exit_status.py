"""Finds the failures that the script of `sh -c '…'` would hide from its exit status.

A pipe, a `;` or a `|| true` can make a script exit 0 although a check in it fails.
"""

from __future__ import annotations

import os
import re
import shlex
import shutil
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from holdover.text import secrets
from holdover.text.display import one_line
from holdover.text.errors import HoldoverError

if TYPE_CHECKING:
    from tree_sitter import Node

_SHELLS = frozenset("sh bash dash ash ksh zsh".split())
_SHELLS_WITH_PIPEFAIL = frozenset("bash ksh zsh".split())
# A shell that one of these starts is on this machine, so we can tell whether bash is there.
_STAYS_ON_THIS_MACHINE = _SHELLS | {"env", "timeout", "nice", "time", "nohup", "uv", "poetry"}
# These prepare, report or tidy up. They check nothing, so their status may be lost.
_CHORES = frozenset(
    """: true echo printf date pwd yes sleep set export local unset umask trap exit return break
    continue mkdir rm touch kill pkill killall""".split(),
)
# A quiet grep, which tests the output of what comes before it
_OUTPUT_CHECK = re.compile(r"(?s)(?:[ef]?grep|rg)(?: .*)? (?:-[a-zA-Z]*q\w*|--quiet)(?: .*)?")
_LONGEST_SCRIPT = 20_000


@dataclass(frozen=True)
class _Shell:
    """What the shell does with a failure at one place in a script."""

    is_result: bool = True  # the status of the command here becomes that of the whole script
    exit_is_result: bool = True  # so does that of an `exit` here; in a subshell it may not
    errexit: bool = False  # set -e
    pipefail: bool = False

    @property
    def notices_failure(self) -> bool:
        return self.is_result or (self.errexit and self.exit_is_result)

    def subshell(self, *, is_result: bool) -> _Shell:
        return replace(self, is_result=is_result, exit_is_result=is_result)

    def condition(self, *, is_result: bool) -> _Shell:
        """Before `&&`, `||` or `then`, where `set -e` does not apply."""
        return replace(self, is_result=is_result, errexit=False)

    def with_options(self, options: list[str]) -> _Shell:
        shell = self
        for previous, word in zip(["", *options], options, strict=False):
            if word == "pipefail":
                shell = replace(shell, pipefail=previous.startswith("-"))
            elif word == "errexit":
                shell = replace(shell, errexit=previous.startswith("-"))
            elif re.fullmatch(r"[-+][a-z]*e[a-z]*", word):
                shell = replace(shell, errexit=word.startswith("-"))
        return shell


@dataclass(frozen=True)
class _ShellCall:
    """A `sh -c SCRIPT` among the words of a command."""

    position: int  # of the shell's name
    options: list[str]
    script: str


def strict_form(argv: Sequence[str]) -> list[str]:
    """The command, with the shell options that it needs for every failure to count.

    Raises HoldoverError if no option would do, as with `check || true`.
    """
    hidden = ""
    for form in _stricter_forms(list(argv)):
        hidden = hidden_check(form)
        if not hidden:
            return form
    raise HoldoverError(
        f"This script could exit 0 although `{secrets.mask(hidden)}` fails, so it was not run.",
        "give the check by itself after --, or join the steps with && and leave out any || or if. "
        "To test its output, end in `| grep -q TEXT`. A longer script belongs in a file",
    )


def hidden_check(argv: Sequence[str]) -> str:
    """A part of the command's script that can fail while the command exits 0, or ""."""
    call = _shell_call(list(argv))
    if call is None:
        return ""
    return _hidden_in_script(call.script, _Shell().with_options(call.options))


def _shell_call(words: list[str]) -> _ShellCall | None:
    """The first one in the command, under whatever wrapper."""
    for position, word in enumerate(words):
        if _program_name(word) not in _SHELLS:
            continue
        options = _leading_options(words[position + 1 :])
        script_at = position + 1 + len(options)
        takes_script = any(re.fullmatch(r"-[a-z]*c[a-z]*", option) for option in options)
        if takes_script and script_at < len(words):
            return _ShellCall(position, options, words[script_at])
    return None


def _leading_options(words: list[str]) -> list[str]:
    """A shell's options, with the value of each `-o`."""
    options: list[str] = []
    for word in words:
        is_value = options and re.fullmatch(r"[-+][a-z]*[oO]", options[-1])
        if not (is_value or word.startswith(("-", "+"))):
            break
        options.append(word)
    return options


def _stricter_forms(words: list[str]) -> Iterator[list[str]]:
    """The command as it is, then with -e, with pipefail, and with both."""
    yield words
    call = _shell_call(words)
    if call is None:
        return
    shell = words[call.position]
    long_options = [option for option in call.options if re.match(r"--\w", option)]
    short_options = [option for option in call.options if option not in long_options]
    before = words[: call.position]
    after = [*short_options, *words[call.position + len(call.options) + 1 :]]
    yield [*before, shell, *long_options, "-e", *after]
    if _program_name(shell) not in _SHELLS_WITH_PIPEFAIL:
        if _program_name(words[0]) not in _STAYS_ON_THIS_MACHINE or not shutil.which("bash"):
            return
        shell = "bash"
    yield [*before, shell, *long_options, "-o", "pipefail", *after]
    yield [*before, shell, *long_options, "-e", "-o", "pipefail", *after]


def _hidden_in_script(script: str, shell: _Shell) -> str:
    """A script that cannot be read is given whole, since nothing in it can be vouched for."""
    import tree_sitter_bash  # slow to load, and most commands have no script
    from tree_sitter import Language, Parser

    # The grammar's scanner can crash on a high code point. To a shell they are all letters.
    source = re.sub(r"[^\x01-\x7f]", "z", script[:_LONGEST_SCRIPT]).encode()
    root = Parser(Language(tree_sitter_bash.language())).parse(source).root_node
    hidden: Node | None = root
    if not root.has_error and len(script) <= _LONGEST_SCRIPT:
        with suppress(RecursionError):
            hidden = next(_hidden(root, shell), None)
    return one_line(script[hidden.start_byte : hidden.end_byte], 100) if hidden else ""


def _hidden(node: Node, shell: _Shell) -> Iterator[Node]:
    """The checks in this part of a script whose failure would go unnoticed."""
    match node.type:
        case "program" | "compound_statement" | "do_group" | "case_item":
            return _hidden_in_sequence(_statements(node), shell)
        case "subshell" | "command_substitution":
            inside = shell.subshell(is_result=shell.notices_failure)
            errexit = shell.errexit and node.type == "subshell"  # bash turns it off in $(…)
            return _hidden_in_sequence(_statements(node), replace(inside, errexit=errexit))
        case "list":
            left, right = _statements(node)
            return _hidden_in_list(left, node.children[1].type, right, shell)
        case "pipeline":
            return _hidden_in_pipeline(_statements(node), shell)
        case "redirected_statement":
            return _hidden_in_redirected(node, shell)
        case "if_statement":
            return _hidden_in_if(node, shell)
        case "command" | "test_command" | "negated_command" | "declaration_command":
            return _hidden_in_command(node, shell)
        case "for_statement" | "c_style_for_statement" | "while_statement":
            return _hidden(node.children[-1], replace(shell, is_result=False))
        case "function_definition":
            return _hidden(node.children[-1], replace(shell, is_result=True))
    return (check for child in node.named_children for check in _hidden(child, shell))


def _hidden_in_sequence(statements: list[Node], shell: _Shell) -> Iterator[Node]:
    if statements and _always_fails(statements[-1]) and shell.exit_is_result:
        return
    while statements:
        statement, *statements = statements
        reader = _status_reader(statements)
        if _words(statement)[:1] == ["set"]:
            shell = shell.with_options(_words(statement))
        elif statement.next_sibling and statement.next_sibling.type == "&":
            is_server = any(_has_check(later) for later in statements)
            if _has_check(statement) and not is_server:
                yield statement
        elif reader and shell.exit_is_result:
            pipefail = shell.pipefail or "PIPESTATUS" in _text(statements[0])
            yield from _hidden(statement, replace(shell, is_result=True, pipefail=pipefail))
            statements = statements[statements.index(reader) :]  # all before it only tidies up
        else:
            is_result = shell.is_result and not statements
            yield from _hidden(statement, replace(shell, is_result=is_result))


def _status_reader(following: list[Node]) -> Node | None:
    """The statement that acts on the last status: `exit $?`, or `exit $rc` after `rc=$?`."""
    if not following:
        return None
    status = r"\$\?|\$\{?PIPESTATUS"
    saved = re.match(rf'(\w+)="?(?:{status})', _text(following[0]))
    if saved:
        status = rf"\b{saved[1]}\b"
        candidates = following[1:]
    else:
        candidates = following[:1]  # the next command overwrites the status
    for statement in candidates:
        is_exit = _words(statement)[:1] in (["exit"], ["return"])
        is_test = re.match(r"(?:test|if|\[+) ", _text(statement))
        if (is_exit or is_test) and re.search(status, _text(statement)):
            return statement
    return None


def _hidden_in_list(left: Node, operator: str, right: Node, shell: _Shell) -> Iterator[Node]:
    left_counts = _left_counts(left, operator, right, shell)
    yield from _hidden(left, shell.condition(is_result=left_counts))
    if not _always_fails(right):
        yield from _hidden(right, shell)


def _left_counts(left: Node, operator: str, right: Node, shell: _Shell) -> bool:
    """Whether the status of what stands before `&&` or `||` can still fail the script."""
    if operator == "&&":
        # In `grep -q TODO a.py && exit 1`, it is the success of the left that would be a failure.
        return shell.is_result or _always_fails(right)
    if _always_fails(right) or re.fullmatch(r'exit(?: "?\$\?"?)?', _text(right)):
        exits = _last_words(right)[:1] == ["exit"] and right.type != "subshell"
        return shell.exit_is_result if exits else shell.notices_failure
    check = _words(left)
    is_retry = bool(check) and _words(right)[: len(check)] == check
    return (is_retry or _is_test(right)) and shell.notices_failure


def _hidden_in_pipeline(stages: list[Node], shell: _Shell) -> Iterator[Node]:
    *feeders, last = stages
    if feeders[0].type == "negated_command":  # the `!` applies to the whole pipeline
        yield from _hidden(feeders[0], shell)
        return
    # After a redirect, the grammar takes `a && b 2>&1 | c` for `(a && b) | c`.
    first = feeders[0].child_by_field_name("body")
    if first and first.type == "list":
        yield from _hidden(first, shell)
    if not _OUTPUT_CHECK.fullmatch(" ".join(_words(last))):
        inside = shell.subshell(is_result=shell.pipefail and shell.notices_failure)
        for stage in feeders:
            yield from _hidden(stage, inside)
    yield from _hidden(last, shell.subshell(is_result=shell.notices_failure))


def _hidden_in_redirected(node: Node, shell: _Shell) -> Iterator[Node]:
    """The grammar puts the rest of the line, in `a <<END | b`, inside the here-document."""
    body = node.child_by_field_name("body")
    if body is None:
        return iter(())
    for part in node.children[-1].children:
        if part.type == "pipeline":
            return _hidden_in_pipeline([body, *_statements(part)], shell)
        if part.type in ("&&", "||") and part.next_named_sibling:
            return _hidden_in_list(body, part.type, part.next_named_sibling, shell)
    return _hidden(body, shell)


def _hidden_in_if(node: Node, shell: _Shell) -> Iterator[Node]:
    """The condition counts if a branch fails, or if it is a test that picks which check to run."""
    conditions = [child for child in node.children_by_field_name("condition") if child.is_named]
    parts = [part for part in _statements(node) if part not in conditions]
    clauses = [part for part in parts if part.type in ("elif_clause", "else_clause")]
    branches = [[part for part in parts if part not in clauses], *map(_statements, clauses)]
    endings = [branch[-1] for branch in branches if branch]
    can_fail = any(_always_fails(ending) for ending in endings)
    picks_a_check = all(map(_is_test, conditions)) and any(map(_has_check, endings))
    if not picks_a_check:
        exits = any(_last_words(ending)[:1] == ["exit"] for ending in endings)
        is_noticed = shell.exit_is_result if exits else shell.notices_failure
        inside = shell.condition(is_result=can_fail and is_noticed)
        yield from _hidden_in_sequence(conditions, inside)
    for branch in branches:
        yield from _hidden_in_sequence(branch, shell)


def _hidden_in_command(node: Node, shell: _Shell) -> Iterator[Node]:
    words = _words(node)
    if node.type == "negated_command":
        is_hidden = not shell.is_result  # `set -e` does not apply to it
    elif words[:1] == ["trap"]:
        is_hidden = "exit 0" in _text(node)
    elif words[:1] in (["echo"], ["printf"]):
        is_hidden = any(map(_has_check, node.named_children))  # as in `echo $(check)`
    elif node.type == "declaration_command" or _is_chore(words):
        is_hidden = False
    elif words[:1] == ["eval"]:
        is_hidden = bool(_hidden_in_script(" ".join(words[1:]), shell))
    else:
        is_hidden = not shell.notices_failure or bool(hidden_check(words))
    if is_hidden:
        yield node


def _has_check(node: Node) -> bool:
    if node.type == "test_command" or (node.type == "command" and not _is_chore(_words(node))):
        return True
    return any(map(_has_check, node.named_children))


def _is_chore(words: list[str]) -> bool:
    return words == ["wait"] or (bool(words) and words[0] in _CHORES)


def _is_test(node: Node) -> bool:
    words = " ".join(_words(node))
    is_test_program = re.match(r"(?:test|command -v) ", words) or _OUTPUT_CHECK.fullmatch(words)
    return node.type == "test_command" or bool(is_test_program)


def _always_fails(node: Node) -> bool:
    return bool(re.fullmatch(r"false|(?:exit|return) [1-9]\d?\d?", " ".join(_last_words(node))))


def _last_words(node: Node) -> list[str]:
    """Of the command in which a block such as `{ echo no; exit 1; }` ends."""
    is_and_list = node.type == "list" and node.children[1].type == "&&"
    if (is_and_list or node.type in ("compound_statement", "subshell")) and _statements(node):
        return _last_words(_statements(node)[-1])
    return _words(node)


def _words(node: Node) -> list[str]:
    """A simple command's program and arguments, unquoted. Anything else has none."""
    command = node.child_by_field_name("body") if node.type == "redirected_statement" else node
    if command is None or command.type != "command":
        return []
    name = command.child_by_field_name("name")
    if name is None:
        return []
    words = [_unquoted(argument) for argument in command.children_by_field_name("argument")]
    return [_program_name(_unquoted(name)), *words]


def _unquoted(node: Node) -> str:
    try:
        return " ".join(shlex.split(_text(node)))
    except ValueError:
        return _text(node)


def _program_name(word: str) -> str:
    return os.path.basename(word).removesuffix(".exe")


def _statements(node: Node) -> list[Node]:
    return [child for child in node.named_children if child.type != "comment"]


def _text(node: Node) -> str:
    return (node.text or b"").decode()
