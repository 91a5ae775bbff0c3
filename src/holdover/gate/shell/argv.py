"""Splits a program's arguments into options and operands, by the rule for that program."""

from __future__ import annotations

from collections.abc import Callable, Iterator

Option = tuple[str, str]  # its name, and its value or ""


class Rule:
    """When a call of a program only reads. A list of options is a string with blanks between them.

    writes: options that write, or run another program.
    outputs: options whose value is a file to write.
    valued: other options that take a value.
    needs: it only reads with one of these options.
    max_operands: with more operands than this it writes, unless it has one of `any_operands_with`.
    clusters: whether `-ab` means `-a -b`.
    is_group: only its listed subcommands read.
    dash_prints: whether the output file `-` is stdout. For `sort -o` it is not.
    refine: for what the lists cannot say. It gives the reason to hold the call, or "".
    """

    def __init__(
        self,
        writes: str = "",
        *,
        outputs: str = "",
        valued: str = "",
        needs: str = "",
        max_operands: int | None = None,
        any_operands_with: str = "",
        clusters: bool = True,
        is_group: bool = False,
        dash_prints: bool = False,
        refine: Callable[[Arguments], str] | None = None,
    ) -> None:
        self.writes = writes
        self.outputs = outputs
        self.valued = valued
        self.needs = needs
        self.max_operands = max_operands
        self.any_operands_with = any_operands_with
        self.clusters = clusters
        self.is_group = is_group
        self.dash_prints = dash_prints
        self.refine = refine


class Arguments:
    def __init__(self, words: list[str], rule: Rule, *, stop_at_operand: bool = False) -> None:
        """With `stop_at_operand`, every word from the first operand on is an operand."""
        self.words = words
        self.options: list[Option] = []
        self.operands: list[str] = []
        self._handed_on: list[Option] = []  # to another program, as in `npm test -- --fix`
        self._valued = f"{rule.valued} {rule.outputs}".split()
        self._clusters = rule.clusters

        remaining = iter(words)
        is_past_options = False
        for word in remaining:
            is_option = word.startswith("-") and word not in ("-", "--")
            if word == "--" and not is_past_options:
                is_past_options = True
            elif is_option and not is_past_options:
                self.options += self._read_options(word, remaining)
            elif stop_at_operand:
                self.operands = [word, *remaining]
            else:
                self.operands.append(word)
                if is_option:
                    self._handed_on += self._split(word)

    @property
    def before_operands(self) -> list[str]:
        """The options as they were written, where the reading stopped at the first operand."""
        return self.words[: len(self.words) - len(self.operands)]

    def has(self, names: str) -> bool:
        """Whether one of these options is given, spelled out in full."""
        listed = names.split()
        return any(name in listed for name, _ in self.options)

    def matching(self, names: str, *, anywhere: bool = False) -> list[Option]:
        """Those of these options that are given; with `anywhere`, after `--` too.

        Abbreviations count, since most programs take --in for --in-place.
        """
        listed = names.split()
        options = self.options + self._handed_on if anywhere else self.options
        return [(name, value) for name, value in options if _stands_for(name, listed)]

    def values(self, names: str) -> list[str]:
        return [value for _, value in self.matching(names)]

    def _read_options(self, word: str, remaining: Iterator[str]) -> list[Option]:
        """The options in a word. The last of them may take the next word as its value."""
        *others, (name, value) = self._split(word)
        ends_with_name = "=" not in word and word.endswith(name.lstrip("-"))
        if name in self._valued and ends_with_name and not value:
            value = next(remaining, "")
        return [*others, (name, value)]

    def _split(self, word: str) -> list[Option]:
        if word.startswith("--") or not self._clusters:
            name, _, value = word.partition("=")
            return [(name, value)]
        options: list[Option] = []
        for at in range(1, len(word)):
            name = f"-{word[at]}"
            if name in self._valued:
                return [*options, (name, word[at + 1 :])]
            options.append((name, ""))
        return options


def _stands_for(name: str, listed: list[str]) -> bool:
    if name.startswith("--"):
        return any(full.startswith(name) for full in listed)
    return name in listed
