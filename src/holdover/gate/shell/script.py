"""Walks a command's syntax tree, and lists all that it would run, set and write to."""

from __future__ import annotations

import re
from collections.abc import Sequence

from tree_sitter import Node

from holdover.gate.shell import doubts
from holdover.gate.shell.grammar import parse
from holdover.gate.verdict import Held

UNKNOWN = "\0"  # stands in a word for what is only known at run time
MAX_DEPTH = 100
_ANY_OPTION = "-x"

_EXPANSIONS = frozenset(
    "simple_expansion expansion command_substitution process_substitution arithmetic_expansion brace_expression".split()
)
_REDIRECTS = ("file_redirect", "heredoc_redirect", "herestring_redirect")


class Script:
    def __init__(self, command: str) -> None:
        self.calls: list[
            list[str]
        ] = []  # each call's words, unquoted; calls of its own functions left out
        self.inputs: dict[
            int, str
        ] = {}  # by a call's place in `calls`: the here-document that is its only input
        self.variables: list[tuple[str, str]] = []  # each name that it sets, and the value
        self.targets: list[str] = []  # the files that it redirects into
        self.data: list[
            str
        ] = []  # literal text that could reach a call through a variable or a pipe
        self.substituted: list[str] = []  # the programs whose output becomes part of a word
        self.has_braces = False
        self.exports = False  # whether it sets a variable for one call, as in `A=1 make`
        self._functions: set[str] = set()
        self._source = command.encode("utf-8", "replace")
        self._extra: dict[int, list[Node]] = {}
        self._input: dict[int, str] = {}
        doubts.check_text(command)
        self._walk(parse(self._source), 0, "")

    def _walk(self, node: Node, depth: int, within: str) -> None:
        if depth > MAX_DEPTH:
            raise Held(f"it is nested more than {MAX_DEPTH} deep", "unreadable")
        children = node.children
        doubts.check_node(node, children, self._source, within)
        match node.type:
            case "command":
                self._call(node)
            case "declaration_command" | "unset_command":
                self.calls.append([self._text(children[0]), *map(self._word, node.named_children)])
            case "variable_assignment":
                name, value = children[0], node.child_by_field_name("value")
                self._assign(
                    name, value.named_children if value and value.type == "array" else [value]
                )
            case "for_statement":
                self._assign(children[1], [*node.children_by_field_name("value")])
            case "redirected_statement":
                self._reclaim_arguments(node)
            case "file_redirect":
                self._redirect(node)
            case "herestring_redirect":
                self.data.append(self._word(children[-1]))
            case "heredoc_redirect":
                children = self._heredoc(children)
        first, within = len(self.calls), doubts.context_of(node, children, within)
        for child in children:
            self._walk(child, depth + 1, within)
        if node.type == "command_substitution":
            self.substituted += [call[0] for call in self.calls[first : first + 1]] or [
                "cat"
            ]  # $(<file)
        elif (
            node.type == "function_definition"
            and depth == 1
            and not self._is_followed_by(node, "&")
        ):
            # Only a definition that surely runs in this shell can stand in for a program of the same name.
            self._functions.add(self._text(node.named_children[0]))

    def _call(self, node: Node) -> None:
        name = node.child_by_field_name("name")
        if name is None:
            return
        self.exports |= any(child.type == "variable_assignment" for child in node.children)
        arguments = [*node.children_by_field_name("argument"), *self._extra.pop(node.id, [])]
        words = [self._word(name.children[0]), *map(self._word, arguments)]
        if words[0] in ("echo", "printf", "set") or words[0] in self._functions:
            self.data += (
                words[1:] if words[0] != "echo" else [w for w in words[1:] if w not in ("-n", "-e")]
            )
        if words[0] not in self._functions:
            if node.id in self._input and not node.children_by_field_name("redirect"):
                self.inputs[len(self.calls)] = self._input[node.id]
            self.calls.append(words)

    def _assign(self, name: Node, values: Sequence[Node | None]) -> None:
        words = [self._word(value) for value in values if value]
        self.data += words
        self.variables += [(self._text(name).partition("[")[0], word) for word in words or [""]]

    def _reclaim_arguments(self, node: Node) -> None:
        """In `sed s/a/b/ >/dev/null -i f` the grammar gives the last words to the redirect; bash gives them to sed."""
        extra = []
        redirects = [child for child in node.children if child.type in _REDIRECTS]
        for redirect in redirects:
            closes = any(child.type in (">&-", "<&-") for child in redirect.children)
            extra += redirect.children_by_field_name("destination")[0 if closes else 1 :]
            extra += redirect.children_by_field_name("argument")
            redirects += redirect.children_by_field_name("redirect")
        body = node.child_by_field_name("body")
        while body and body.type in ("pipeline", "list", "negated_command"):
            body = body.named_children[-1]
        if extra and not (body and body.type == "command"):
            raise Held("a redirect is in an unusual place", "unreadable")
        if body:
            self._extra[body.id] = extra
            inputs = [r for r in redirects if r.type != "file_redirect" or "<" in self._text(r)]
            if [r.type for r in inputs] == ["heredoc_redirect"] and inputs[0].children[
                0
            ].type != "file_descriptor":
                self._input[body.id] = self._heredoc_text(inputs[0].children)

    def _redirect(self, node: Node) -> None:
        operator = next(child.type for child in node.children if not child.is_named)
        destination = node.child_by_field_name("destination")
        if (
            ">" not in operator
            or operator == ">&-"
            or destination is None
            or destination.type == "process_substitution"
        ):
            return
        target = self._word(destination)
        if not (operator == ">&" and (target.isdigit() or target == "-")):
            self.targets.append(target)

    def _heredoc_text(self, children: list[Node]) -> str:
        """As the program reads it. Unless its marker is quoted, bash expands it first."""
        start = next(child for child in children if child.type == "heredoc_start")
        body = next((child for child in children if child.type == "heredoc_body"), None)
        first = (
            self._source.rfind(b"\n", 0, body.start_byte) + 1 if body else 0
        )  # the grammar skips leading blanks
        text = self._source[first : body.end_byte if body else 0].decode("utf-8", "replace")
        if any(quote in self._text(start) for quote in "'\"\\"):
            return text
        return re.sub(
            r"\\([$`\\])|\$(?:\{[^}]*\}|[\w@*#?$!-]+)", lambda found: found[1] or UNKNOWN, text
        )

    def _heredoc(self, children: list[Node]) -> list[Node]:
        """The children that still need a look."""
        start = next(self._text(child) for child in children if child.type == "heredoc_start")
        body = "".join(self._text(child) for child in children if child.type == "heredoc_body")
        self.data.append(body)
        doubts.check_heredoc(
            start, body, next((c for c in children if c.type == "heredoc_end"), None), self._source
        )
        return [child for child in children if not child.type.startswith("heredoc_")]

    def _word(self, node: Node) -> str:
        """The value that the program gets."""
        kind, text = node.type, self._text(node)
        if kind in _EXPANSIONS:
            self.data += (
                re.findall(r"[-+=/\s](--?\w)", text) if kind == "expansion" else []
            )  # ${x:--i}
            return "/dev/fd/63" if kind == "process_substitution" else UNKNOWN
        if kind == "raw_string":
            return text[1:-1]
        if kind == "ansi_c_string":
            value = text[2:-1].replace("\\t", "\t").replace("\\n", "\n")
            self.data += [_ANY_OPTION] if "\\" in value else []  # an escape can spell any option
            return UNKNOWN if "\\" in value else value
        if kind == "translated_string":
            return self._word(node.children[-1])
        if kind == "string":
            return self._string(node)
        if kind in ("concatenation", "variable_assignment"):
            word = "".join(map(self._word, node.children))
            bare = "".join(self._text(child) for child in node.children if child.type == "word")
            if "{" in bare and (
                "," in bare or ".." in bare
            ):  # brace expansion makes several words of it
                self.has_braces = True
                self.data += [_ANY_OPTION] if word.startswith(("-", "{")) else []
                return word[: word.index("{")] + UNKNOWN
            return word
        return re.sub(r"\\(.)", r"\1", text, flags=re.DOTALL) if "\\" in text else text

    def _string(self, node: Node) -> str:
        pieces, at = [], node.start_byte + 1
        for child in node.named_children:
            if child.type in _EXPANSIONS:
                raw = self._source[child.start_byte : child.end_byte]
                pieces += [
                    self._source[at : child.end_byte - len(raw.lstrip())].decode(),
                    self._word(child),
                ]
                at = child.end_byte
        text = "".join([*pieces, self._source[at : node.end_byte - 1].decode()])
        return re.sub(r'\\([$`"\\])|\\\n', r"\1", text) if "\\" in text else text

    def _is_followed_by(self, node: Node, kind: str) -> bool:
        return node.next_sibling is not None and node.next_sibling.type == kind

    def _text(self, node: Node) -> str:
        return self._source[node.start_byte : node.end_byte].decode("utf-8", "replace")
