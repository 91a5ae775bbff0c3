"""Walks a command's syntax tree, and lists all that it would run, set and write to."""

from __future__ import annotations

import os
import re
from typing import TYPE_CHECKING, NamedTuple

from holdover.gate.shell import grammar
from holdover.gate.verdict import Held

if TYPE_CHECKING:
    from tree_sitter import Node

UNKNOWN = "\0"  # stands in a word for what is only known at run time
_MAX_DEPTH = 100
_SOME_OPTION = "-x"  # stands among the literals for text that could spell any option

_EXPANSIONS = frozenset(
    """simple_expansion expansion command_substitution process_substitution arithmetic_expansion
    brace_expression""".split()
)
_CHAINS = ("list", "pipeline", "negated_command", "redirected_statement")
_BODIES = ("do_group", "else_clause", "elif_clause")
_SUBSHELLS = ("subshell", "command_substitution", "process_substitution")
_REDIRECTS = ("file_redirect", "heredoc_redirect", "herestring_redirect")


def may_vary(word: str) -> bool:
    """Whether the word could turn into several, or into anything."""
    return any(char in word for char in ("*", "?", "[", UNKNOWN))


def seen_from(folder: str, path: str) -> str:
    return path if path.startswith((UNKNOWN, "~")) else os.path.join(folder, path)


class Call(NamedTuple):
    words: list[str]  # unquoted
    folder: str  # where it is likely to run, going by each `cd` before it
    stdin: str | None = None  # its here-document, if that is its only input
    joined_to: str = ""  # for a call with a `--`: what an operator puts after it


class Script:
    """Making one raises Held if the command cannot be read with certainty."""

    def __init__(self, command: str, folder: str = "") -> None:
        self.calls: list[Call] = []  # but for calls of its own functions
        self.variables: list[tuple[str, str]] = []  # each name that it sets, and the value
        self.targets: list[tuple[str, str]] = []  # each file that it redirects into, and the folder
        self.literals: list[str] = []  # text that could reach a call through a variable or a pipe
        self.substituted: list[str] = []  # the programs whose output becomes part of a word
        self.has_braces = False  # as in a{b,c}
        self.exports_variable = False  # for one call, as in `A=1 make`

        self._source = command.encode("utf-8", "replace")
        self._functions: set[str] = set()
        self._folder = folder
        # What a command's redirects hold for it, by the id of its node.
        self._late_arguments: dict[int, list[Node]] = {}
        self._heredocs: dict[int, str] = {}

        grammar.check_text(command)
        self._walk(grammar.parse(self._source), depth=0, within="")

    def _walk(self, node: Node, depth: int, within: str) -> None:
        if depth > _MAX_DEPTH:
            raise Held(f"it is nested more than {_MAX_DEPTH} deep", "unreadable")
        children = node.children
        grammar.check_node(node, children, self._source, within)
        self._note(node, children)
        if node.type == "heredoc_redirect":  # its text is noted; the rest of its line is not
            children = [child for child in children if not child.type.startswith("heredoc_")]

        calls_before = len(self.calls)
        folder_before = self._folder
        within = grammar.context_of(node, children, within)
        for child in children:
            self._walk(child, depth + 1, within)

        if node.type in _SUBSHELLS:
            self._folder = folder_before
        if node.type == "command_substitution":  # with no call it is `$(<file)`, which is a cat
            calls = self.calls[calls_before:]
            self.substituted.append(calls[0].words[0] if calls else "cat")
        elif node.type == "function_definition" and depth == 1:
            self._note_function(node)

    def _note(self, node: Node, children: list[Node]) -> None:
        match node.type:
            case "command":
                self._note_call(node)
            case "declaration_command" | "unset_command":
                arguments = map(self._word, node.named_children)
                self.calls.append(Call([self._text(children[0]), *arguments], self._folder))
            case "variable_assignment":
                self._note_variable(children[0], _assigned_values(node))
            case "for_statement":
                self._note_variable(children[1], node.children_by_field_name("value"))
            case "redirected_statement":
                self._note_redirects(node)
            case "file_redirect":
                self._note_target(node)
            case "herestring_redirect":
                self.literals.append(self._word(children[-1]))
            case "heredoc_redirect":
                self._note_heredoc(node)

    def _note_call(self, node: Node) -> None:
        name = node.child_by_field_name("name")
        if name is None:
            return
        if _child(node, "variable_assignment"):
            self.exports_variable = True
        parts = node.children_by_field_name("argument") + self._late_arguments.pop(node.id, [])
        program = self._word(name.children[0])
        arguments = [self._word(part) for part in parts]

        if program == "echo":
            self.literals += [word for word in arguments if word not in ("-n", "-e")]
        elif program in ("printf", "set") or program in self._functions:
            self.literals += arguments

        if program not in self._functions:
            stdin = None if node.children_by_field_name("redirect") else self._heredocs.get(node.id)
            following = _joined_to(node) if "--" in arguments else None
            joined_to = self._text(following) if following else ""
            self.calls.append(Call([program, *arguments], self._folder, stdin, joined_to))
        if program in ("cd", "pushd", "popd"):
            target = arguments[-1] if arguments and arguments[-1] != "-" else UNKNOWN
            self._folder = seen_from(self._folder, target)

    def _note_function(self, node: Node) -> None:
        """Only a definition that surely runs in this shell stands in for a program of its name."""
        is_in_background = node.next_sibling is not None and node.next_sibling.type == "&"
        if not is_in_background:
            self._functions.add(self._text(node.named_children[0]))

    def _note_variable(self, name: Node, values: list[Node]) -> None:
        without_subscript = self._text(name).partition("[")[0]
        words = [self._word(value) for value in values]
        self.literals += words
        self.variables += [(without_subscript, word) for word in words or [""]]

    def _note_redirects(self, statement: Node) -> None:
        """Keep the arguments and the input that its redirects hold for the command."""
        redirects = _redirects_of(statement)
        late_arguments = [word for redirect in redirects for word in _words_after(redirect)]
        command = _redirected_command(statement)
        if late_arguments and not (command and command.type == "command"):
            raise Held("a redirect is in an unusual place", "unreadable")
        if command is None:
            return
        self._late_arguments[command.id] = late_arguments
        inputs = [redirect for redirect in redirects if self._may_be_input(redirect)]
        if len(inputs) == 1 and _is_heredoc_on_stdin(inputs[0]):
            self._heredocs[command.id] = self._heredoc_as_read(inputs[0])

    def _may_be_input(self, redirect: Node) -> bool:
        return redirect.type != "file_redirect" or "<" in self._text(redirect)

    def _note_target(self, redirect: Node) -> None:
        operator = next(child.type for child in redirect.children if not child.is_named)
        if ">" not in operator or operator == ">&-":
            return
        destination = redirect.child_by_field_name("destination")
        if destination is None or destination.type == "process_substitution":
            return
        target = self._word(destination)
        is_descriptor = operator == ">&" and (target.isdigit() or target == "-")
        if not is_descriptor:
            self.targets.append((target, self._folder))

    def _note_heredoc(self, redirect: Node) -> None:
        start = self._text_of_children(redirect, "heredoc_start")
        body = self._text_of_children(redirect, "heredoc_body")
        self.literals.append(body)
        grammar.check_heredoc(start, body, _child(redirect, "heredoc_end"), self._source)

    def _heredoc_as_read(self, redirect: Node) -> str:
        """The text that the program gets. Unless its marker is quoted, bash expands it first."""
        body = _child(redirect, "heredoc_body")
        if body is None:
            return ""
        line_start = self._source.rfind(b"\n", 0, body.start_byte) + 1  # the grammar skips blanks
        text = self._source[line_start : body.end_byte].decode("utf-8", "replace")
        marker = self._text_of_children(redirect, "heredoc_start")
        if any(quote in marker for quote in "'\"\\"):
            return text
        escape_or_variable = r"\\([$`\\])|\$(?:\{[^}]*\}|[\w@*#?$!-]+)"
        return re.sub(escape_or_variable, lambda found: found[1] or UNKNOWN, text)

    def _word(self, node: Node) -> str:
        """The value that the program gets."""
        if node.type in _EXPANSIONS:
            return self._expansion(node)
        match node.type:
            case "raw_string":
                return self._text(node)[1:-1]
            case "ansi_c_string":
                return self._ansi_c_string(node)
            case "translated_string":
                return self._word(node.children[-1])
            case "string":
                return self._double_quoted(node)
            case "concatenation" | "variable_assignment":
                return self._concatenation(node)
        return re.sub(r"(?s)\\(.)", r"\1", self._text(node))

    def _expansion(self, node: Node) -> str:
        if node.type == "process_substitution":
            return "/dev/fd/63"
        if node.type == "expansion":  # its default may be an option: ${x:--i}
            self.literals += re.findall(r"[-+=/\s](--?\w)", self._text(node))
        return UNKNOWN

    def _ansi_c_string(self, node: Node) -> str:
        value = self._text(node)[2:-1].replace("\\t", "\t").replace("\\n", "\n")
        if "\\" not in value:
            return value
        self.literals.append(_SOME_OPTION)
        return UNKNOWN

    def _double_quoted(self, node: Node) -> str:
        pieces = []
        at = node.start_byte + 1
        for child in node.named_children:
            if child.type in _EXPANSIONS:
                # The grammar may count the blanks before an expansion as part of it.
                written = self._source[child.start_byte : child.end_byte].lstrip()
                pieces.append(self._source[at : child.end_byte - len(written)].decode())
                pieces.append(self._expansion(child))
                at = child.end_byte
        pieces.append(self._source[at : node.end_byte - 1].decode())
        return re.sub(r'\\([$`"\\])|\\\n', r"\1", "".join(pieces))

    def _concatenation(self, node: Node) -> str:
        word = "".join(map(self._word, node.children))
        unquoted = self._text_of_children(node, "word")
        expands_braces = "{" in unquoted and ("," in unquoted or ".." in unquoted)
        if not expands_braces:
            return word
        self.has_braces = True
        if word.startswith(("-", "{")):
            self.literals.append(_SOME_OPTION)
        return word[: word.index("{")] + UNKNOWN

    def _text(self, node: Node) -> str:
        return self._source[node.start_byte : node.end_byte].decode("utf-8", "replace")

    def _text_of_children(self, node: Node, kind: str) -> str:
        return "".join(self._text(child) for child in node.children if child.type == kind)


def _child(node: Node, kind: str) -> Node | None:
    return next((child for child in node.children if child.type == kind), None)


def _assigned_values(assignment: Node) -> list[Node]:
    value = assignment.child_by_field_name("value")
    if value is None:
        return []
    return value.named_children if value.type == "array" else [value]


def _redirects_of(statement: Node) -> list[Node]:
    """The grammar puts the redirects that follow a here-document's marker inside its node."""
    redirects = [child for child in statement.children if child.type in _REDIRECTS]
    for redirect in redirects:
        redirects += redirect.children_by_field_name("redirect")
    return redirects


def _words_after(redirect: Node) -> list[Node]:
    """In `sed x >/dev/null -i f` the grammar gives the last words to the redirect, bash to sed."""
    words = redirect.children_by_field_name("destination")
    closes_descriptor = any(child.type in (">&-", "<&-") for child in redirect.children)
    if not closes_descriptor:
        words = words[1:]
    return words + redirect.children_by_field_name("argument")


def _redirected_command(statement: Node) -> Node | None:
    """The grammar hangs the redirect of `a | b >file` on the whole pipeline. It belongs to b."""
    body = statement.child_by_field_name("body")
    while body and body.type in ("pipeline", "list", "negated_command"):
        body = body.named_children[-1]
    return body


def _joined_to(node: Node) -> Node | None:
    """The statement that follows a command after `&&`, `||`, `|`, or on its line `;` or `&`."""
    while node.parent and node.parent.type in _CHAINS:
        if node.next_sibling and not node.next_sibling.is_named:
            break
        node = node.parent
        if heredoc := _child(node, "heredoc_redirect"):  # the rest of its line is within it
            pipe = _child(heredoc, "pipeline")
            if rest := pipe.children[-1] if pipe else heredoc.child_by_field_name("right"):
                return rest
    operator = node.next_sibling
    if not operator or operator.type not in ("&&", "||", "|", "|&", ";", "&"):
        return None
    following = operator.next_sibling
    while following and following.type == "comment":
        following = following.next_sibling
    if not following or not following.is_named or following.type in _BODIES:
        return None
    is_next_line = following.start_point[0] > operator.start_point[0]
    return None if is_next_line and operator.type in (";", "&") else following


def _is_heredoc_on_stdin(redirect: Node) -> bool:
    return redirect.type == "heredoc_redirect" and redirect.children[0].type != "file_descriptor"
