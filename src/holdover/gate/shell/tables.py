"""What commands.toml knows of each program, and how a rule there reads a call's arguments."""

from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from holdover.core import config

Option = tuple[str, str]  # its name, and its value or ""


class Rule(NamedTuple):
    """When a call only reads. A list of options is a string with blanks between them."""

    writes: str = ""  # options that write, or run another program
    outputs: str = ""  # options whose value is a file to write
    valued: str = ""  # other options that take a value
    needs: str = ""  # it only reads with one of these options
    max_operands: int | None = None  # with more operands than this it writes,
    any_operands_with: str = ""  # unless it has one of these options
    clusters: bool = True  # whether `-ab` means `-a -b`
    is_group: bool = False  # only its listed subcommands read
    dash_prints: bool = False  # whether the output file `-` is stdout. For `sort -o` it is not
    enters_container: bool = False  # of a wrapper, whose first operand then names the container
    refine: str = ""  # for what these cannot say, one of the REFINEMENTS in programs.py


ALWAYS_READS = Rule()  # no argument can make it write
SHELLS = ("bash", "sh", "dash", "zsh")


@cache
def rules() -> dict[str, Rule | None]:
    """By a program's name with its subcommands, such as "git stash list". None: it writes."""
    found: dict[str, Rule | None] = dict.fromkeys(_file()["readers"].split(), ALWAYS_READS)
    for commands, subcommands in _file()["subcommands"].items():
        for command in _commands(commands):
            found |= {f"{command} {name}": ALWAYS_READS for name in subcommands.split()}
    found |= _rules_in(_file()["rules"])
    found |= dict.fromkeys(_commands(_file()["writers"]))
    group = Rule(is_group=True)
    for command in list(found):
        while command := command.rpartition(" ")[0]:
            found.setdefault(command, group)
    return found


@cache
def wrappers() -> dict[str, Rule]:
    return _rules_in(_file()["wrappers"])


def is_listed(command: str) -> bool:
    return command in rules() or command in wrappers()


def errand_rules(errands: Iterable[str], command: str) -> list[Rule]:
    """The rules under which those errands may make a call of the command."""
    included = [other for errand in errands for other in _file()["included"].get(errand, ())]
    tables = [_file()["errands"].get(errand, {}) for errand in (*errands, *included)]
    return [Rule(**table[command]) for table in tables if command in table]


def is_for_an_errand(command: str) -> bool:
    return any(command in table for table in _file()["errands"].values())


@cache
def names(key: str) -> tuple[str, ...]:
    return tuple(_file()["names"][key].split())


@cache
def _file() -> dict[str, Any]:
    return config.data_file(Path(__file__).with_name("commands.toml"))


def _rules_in(table: dict[str, dict[str, Any]]) -> dict[str, Rule]:
    found: dict[str, Rule] = {}
    for commands, entry in table.items():
        rule = Rule(**{key: value for key, value in entry.items() if key != "also"})
        found |= dict.fromkeys(_commands(commands) + _commands(entry.get("also", "")), rule)
    return found


def _commands(text: str) -> list[str]:
    return [command.strip() for command in text.split(",") if command]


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
