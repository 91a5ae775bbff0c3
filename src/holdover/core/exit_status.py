"""Finds the failures that the script of `sh -c '…'` would hide from its exit status.

A pipe, a `;` or a `|| true` can make a script exit 0 although a check in it fails.
"""

import re
import shutil
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import Self

from tree_sitter import Node

from holdover.core import output_checks, secrets, shell_script
from holdover.core.display import one_line
from holdover.core.shell_script import (
    SHELLS,
    descendants,
    has_check,
    is_chore,
    program_name,
    shell_call,
    statements_of,
    text_of,
    words_of,
)
from holdover.errors import HoldoverError

_SHELLS_WITH_PIPEFAIL = frozenset("bash ksh zsh".split())
# A shell that one of these starts is on this machine, so we can tell whether bash is there.
_STAYS_ON_THIS_MACHINE = SHELLS | {"env", "timeout", "nice", "time", "nohup", "uv", "poetry"}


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

    def subshell(self, *, is_result: bool) -> Self:
        return replace(self, is_result=is_result, exit_is_result=is_result)

    def condition(self, *, is_result: bool) -> Self:
        """Before `&&`, `||` or `then`, where `set -e` does not apply."""
        return replace(self, is_result=is_result, errexit=False)

    def with_options(self, options: list[str]) -> Self:
        shell = self
        for previous, word in zip(["", *options], options, strict=False):
            if word == "pipefail":
                shell = replace(shell, pipefail=previous.startswith("-"))
            elif word == "errexit":
                shell = replace(shell, errexit=previous.startswith("-"))
            elif re.fullmatch(r"[-+][a-z]*e[a-z]*", word):
                shell = replace(shell, errexit=word.startswith("-"))
        return shell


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
        f"This command could exit 0 although `{secrets.mask(hidden)}` fails, so it was not run.",
        _advice(hidden),
    )


def hidden_check(argv: Sequence[str]) -> str:
    """A part of the command's script that can fail while the command exits 0, or ""."""
    if run_by_find := _run_by_find(list(argv)):
        return run_by_find
    call = shell_call(list(argv))
    if call is None:
        return ""
    return _hidden_in_script(call.script, _Shell().with_options(call.options))


def _advice(hidden: str) -> str:
    if re.search(r"\bfind .* -exec.*;", hidden):
        return "after `\\;`, find ignores the status. End it in `{} +`, or pipe into `xargs -n 1`"
    if re.match(r"<|(?:export|local|declare|readonly|echo|printf|true|:) ", hidden):
        return (
            "only a plain assignment keeps the status: begin with `out=$(CHECK) &&`, then use $out"
        )
    return (
        "give the check by itself after --, or join the steps with && and leave out any || or if. "
        "To test its output as well, end in `| grep TEXT`. A longer script belongs in a file"
    )


def _run_by_find(words: list[str]) -> str:
    """The `-exec CHECK ;` of a find, which takes a failure there only for a file to skip."""
    if "find" not in map(program_name, words):
        return ""
    action: list[str] = []
    for word in words:
        if word in ("-exec", "-execdir"):
            action = [word]
        elif word == ";" and action and not is_chore(action[1:]):
            return one_line(" ".join(["find …", *action, "\\;"]), 100)
        elif action:
            action.append(word)
    return ""


def _stricter_forms(words: list[str]) -> Iterator[list[str]]:
    """The command as it is, then with -e, with pipefail, and with both."""
    yield words
    call = shell_call(words)
    if call is None:
        return
    shell = words[call.position]
    long_options = [option for option in call.options if re.match(r"--\w", option)]
    short_options = [option for option in call.options if option not in long_options]
    before = words[: call.position]
    after = [*short_options, *words[call.position + len(call.options) + 1 :]]
    yield [*before, shell, *long_options, "-e", *after]
    if program_name(shell) not in _SHELLS_WITH_PIPEFAIL:
        if program_name(words[0]) not in _STAYS_ON_THIS_MACHINE or not shutil.which("bash"):
            return
        shell = "bash"
    yield [*before, shell, *long_options, "-o", "pipefail", *after]
    yield [*before, shell, *long_options, "-e", "-o", "pipefail", *after]


def _hidden_in_script(script: str, shell: _Shell) -> str:
    """A script that cannot be read is given whole, since nothing in it can be vouched for."""
    root = shell_script.parse(script)
    if root is None:
        return one_line(script, 100)
    try:
        hidden = next(chain(_hidden(root, shell), _hidden_in_input(root)), None)
    except RecursionError:
        hidden = root
    return shell_script.excerpt(script, hidden) if hidden else ""


def _hidden_in_input(root: Node) -> Iterator[Node]:
    """No option saves the status of `<(check)` or `<<< "$(check)"`."""
    for node in descendants(root):
        is_input = node.type == "process_substitution" and text_of(node).startswith("<")
        is_text = node.type == "herestring_redirect"
        if (is_input or is_text) and has_check(node) and not output_checks.is_compared(node):
            yield node


def _hidden(node: Node, shell: _Shell) -> Iterator[Node]:
    """The checks in this part of a script whose failure would go unnoticed."""
    match node.type:
        case "program" | "compound_statement" | "do_group" | "case_item":
            return _hidden_in_sequence(statements_of(node), shell)
        case "subshell" | "command_substitution":
            inside = shell.subshell(is_result=shell.notices_failure)
            errexit = shell.errexit and node.type == "subshell"  # bash turns it off in $(…)
            return _hidden_in_sequence(statements_of(node), replace(inside, errexit=errexit))
        case "list":
            left, right = statements_of(node)
            return _hidden_in_list(left, node.children[1].type, right, shell)
        case "pipeline":
            return _hidden_in_pipeline(statements_of(node), shell)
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
        if words_of(statement)[:1] == ["set"]:
            shell = shell.with_options(words_of(statement))
        elif statement.next_sibling and statement.next_sibling.type == "&":
            is_server = any(has_check(later) for later in statements)
            if has_check(statement) and not is_server:
                yield statement
        elif reader and shell.exit_is_result:
            pipefail = shell.pipefail or "PIPESTATUS" in text_of(statements[0])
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
    saved = re.match(rf'(\w+)="?(?:{status})', text_of(following[0]))
    if saved:
        status = rf"\b{saved[1]}\b"
        candidates = following[1:]
    else:
        candidates = following[:1]  # the next command overwrites the status
    for statement in candidates:
        is_exit = words_of(statement)[:1] in (["exit"], ["return"])
        is_test = re.match(r"(?:test|if|\[+) ", text_of(statement))
        if (is_exit or is_test) and re.search(status, text_of(statement)):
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
    if _always_fails(right) or re.fullmatch(r'exit(?: "?\$\?"?)?', text_of(right)):
        exits = _last_words(right)[:1] == ["exit"] and right.type != "subshell"
        return shell.exit_is_result if exits else shell.notices_failure
    check = words_of(left)
    is_retry = bool(check) and words_of(right)[: len(check)] == check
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
    if not output_checks.is_quiet_grep(last):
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
            return _hidden_in_pipeline([body, *statements_of(part)], shell)
        if part.type in ("&&", "||") and part.next_named_sibling:
            return _hidden_in_list(body, part.type, part.next_named_sibling, shell)
    return _hidden(body, shell)


def _hidden_in_if(node: Node, shell: _Shell) -> Iterator[Node]:
    """The condition counts if a branch fails, or if it is a test that picks which check to run."""
    conditions = [child for child in node.children_by_field_name("condition") if child.is_named]
    parts = [part for part in statements_of(node) if part not in conditions]
    clauses = [part for part in parts if part.type in ("elif_clause", "else_clause")]
    branches = [[part for part in parts if part not in clauses], *map(statements_of, clauses)]
    endings = [branch[-1] for branch in branches if branch]
    can_fail = any(_always_fails(ending) for ending in endings)
    picks_a_check = all(map(_is_test, conditions)) and any(map(has_check, endings))
    if not picks_a_check:
        exits = any(_last_words(ending)[:1] == ["exit"] for ending in endings)
        is_noticed = shell.exit_is_result if exits else shell.notices_failure
        inside = shell.condition(is_result=can_fail and is_noticed)
        yield from _hidden_in_sequence(conditions, inside)
    for branch in branches:
        yield from _hidden_in_sequence(branch, shell)


def _hidden_in_command(node: Node, shell: _Shell) -> Iterator[Node]:
    words = words_of(node)
    if node.type == "negated_command":
        is_hidden = not shell.is_result  # `set -e` does not apply to it
    elif words[:1] == ["trap"]:
        is_hidden = "exit 0" in text_of(node)
    elif node.type == "declaration_command" or words[:1] in (["echo"], ["printf"], [":"], ["true"]):
        is_hidden = has_check(node)  # as in `export out=$(check)` and `echo $(check)`
    elif is_chore(words):
        is_hidden = False
    elif words[:1] == ["eval"]:
        is_hidden = bool(_hidden_in_script(" ".join(words[1:]), shell))
    else:
        is_hidden = not shell.notices_failure or bool(hidden_check(words))
    if is_hidden:
        yield node


def _is_test(node: Node) -> bool:
    words = " ".join(words_of(node))
    is_test_program = words.startswith(("test ", "command -v "))
    return node.type == "test_command" or is_test_program or output_checks.is_quiet_grep(node)


def _always_fails(node: Node) -> bool:
    return bool(re.fullmatch(r"false|(?:exit|return) [1-9]\d?\d?", " ".join(_last_words(node))))


def _last_words(node: Node) -> list[str]:
    """Of the command in which a block such as `{ echo no; exit 1; }` ends."""
    is_and_list = node.type == "list" and node.children[1].type == "&&"
    if (is_and_list or node.type in ("compound_statement", "subshell")) and statements_of(node):
        return _last_words(statements_of(node)[-1])
    return words_of(node)
