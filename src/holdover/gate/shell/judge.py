"""Goes through a command's variables, calls and redirects, and holds it if one may write."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Sequence
from fnmatch import fnmatchcase

from holdover.core.display import one_line
from holdover.gate.shell import tables
from holdover.gate.shell.script import UNKNOWN, Script, may_vary, seen_from
from holdover.gate.shell.tables import Arguments, Rule
from holdover.gate.verdict import Held

# Gets a program's name and arguments. It returns if the call only reads, and raises Held if not.
Handler = Callable[["Judge", str, list[str]], None]

_MAX_WRAPPING = 12
_DEVICES = ("/dev/null", "/dev/stdout", "/dev/stderr", "/dev/fd/1", "/dev/fd/2")

# The variables that can make a reading program run another, or fix what it only checked
_RISKY_NAMES = frozenset("PATH HOME ENV PS4 CC CXX RUSTC FIX TAPE GZIP UNZIP".split())
_RISKY_PARTS_OF_NAMES = """PAGER EDITOR VISUAL BROWSER SHELL BASH LD_ GIT_ LESS OPT FLAGS CONFIG
    COMMAND WRAPPER RUNNER STARTUP PLUGINS UPDATE SNAPSHOT BLESS OVERWRITE HOLDOVER CLAUDE XDG_
    RUFF_ NPM_""".split()

# In these patterns, \0 is a value that is only known at run time, such as $PATH or $HOME.
_USUAL_BIN = r"(?:[~\0]/(?:\.cargo|\.local|\.bun|go)|/opt/homebrew|/usr(?:/local(?:/go)?)?)/bin"
_HARMLESS_VALUES = {
    "PATH": rf"(?:{_USUAL_BIN}:)*\0(?::{_USUAL_BIN})*",
    "NODE_OPTIONS": r"--max[-_]old[-_]space[-_]size=\d+|--no-warnings|--experimental-vm-modules",
    "RUSTFLAGS": r"-[DAW] ?\w+",
    "RUSTDOCFLAGS": r"-[DAW] ?\w+",
}


class Judge:
    """Judges one command. A `check_…` raises Held if its part is known to write.

    What is merely unknown goes into `doubts`, so that it cannot hide a write that follows it.
    """

    def __init__(
        self,
        allowed: Sequence[str] = (),
        may_write: Callable[[str], bool] = lambda path: False,
        errands: Sequence[str] = (),
        folder: str = "",
    ) -> None:
        """`allowed` is gate.allow_commands, and `errands` are those that the user has ordered."""
        self._allowed = allowed
        self._may_write = may_write
        self.errands = errands
        # By program, with the default under "". They call the judge back, so `verdict` brings them.
        self.handlers: dict[str, Handler] = {}

        # The folders in which the shell may be. After `cd "$dir"`, the last one has UNKNOWN in it.
        self.folders = [folder] if folder else []
        self._may_have_moved = False
        # Nothing passes on these two, but they tell an experiment from a change.
        self._likely_folder = ""
        self._keeps_temp_path = False  # in a variable, as after `d=$(mktemp -d)`

        # The call that is being judged: its here-document, and the calls around it, itself last.
        self.stdin: str | None = None
        self._calls: list[str] = []

        # What a value that is only known at run time could be, going by the rest of the command.
        self._may_hide_option = False
        self.may_hide_quote = False  # which would end the string literal that the value stands in
        self.may_hide_sed_command = False

        self.exports_variable = False
        self.runs_errand = False
        self.doubts: list[Held] = []

    def check_script(self, text: str) -> None:
        script = Script(text, self._likely_folder)
        self._note_script(script)
        self._keeps_temp_path |= "TMPDIR" in text
        for name, value in script.variables:
            self._check_variable(name, value)
        for call in script.calls:
            self.stdin = call.stdin
            self._likely_folder = call.folder
            self.check_call(call.words)
        for target, folder in script.targets:
            self._likely_folder = folder
            self.check_target(target)
        if self.exports_variable and self.runs_errand:  # HUSKY=0 is --no-verify by another name
            raise Held("a variable can switch git's hooks off, which goes beyond what was ordered")

    def check_call(self, words: list[str]) -> None:
        if not words or self.allows(words):
            return
        if len(self._calls) > _MAX_WRAPPING:
            raise Held(f"it is wrapped more than {_MAX_WRAPPING} deep")
        self._calls.append(_shown(" ".join(words)))
        try:
            self.check_program(_program_name(words[0]), words[1:])
        except Held as held:
            held.part = held.part or self._calls[-1]  # the innermost call is at fault
            if not held.is_merely_unknown:
                raise
            self.doubts.append(held)
        finally:
            self._calls.pop()

    def doubt(self, why: str) -> None:
        """Note what cannot be seen, and go on: the rest of the call may be known to write."""
        self.doubts.append(Held(why, "unseen code", part=self._calls[-1] if self._calls else ""))

    def check_program(self, name: str, words: list[str]) -> None:
        self._note_move(name, words)
        if name == "cargo" and words and words[0].startswith("+"):  # a toolchain
            words = words[1:]
        if not _asks_for_help_or_version(name, words):
            self.run_handler(name, words)

    def run_handler(self, name: str, words: list[str]) -> None:
        self.handlers.get(name, self.handlers[""])(self, name, words)

    def check_options(self, rule: Rule, arguments: Arguments, words: list[str]) -> None:
        """No option may write, and none of `words` may turn into an option at run time."""
        if writing := arguments.matching(rule.writes, anywhere=True):
            name, _ = writing[0]
            raise Held(f"{name} can write, or run another program")
        for _, path in arguments.matching(rule.outputs, anywhere=True):
            if not (path == "-" and rule.dash_prints):
                self.check_target(path)
        self.check_for_hidden_options(words)

    def check_for_hidden_options(self, words: list[str]) -> None:
        if any(map(self._may_become_option, words)):
            self.doubt("an argument that is only known at run time could be an option that writes")

    def check_target(self, path: str) -> None:
        """The command writes to this path."""
        if path in _DEVICES:
            return
        is_certain = not may_vary(path) and (os.path.isabs(path) or not self._may_have_moved)
        if not (is_certain and self._may_write(path)):
            self.check_experiment([path], f"it writes to `{_shown(path)}`")

    def check_experiment(self, paths: list[str], why: str) -> None:
        """A change that cannot pass is merely unknown, if it seems to stay where it may write."""
        if not paths or not all(map(self._seems_writable, paths)):
            raise Held(why)
        self.doubt(why)

    def _check_variable(self, name: str, value: str) -> None:
        if _is_risky(name) and not _is_harmless_value(name, value):
            self.doubt(f"setting `{name}` can change what a program runs")

    def check_assignments(self, words: list[str]) -> None:
        """Each word is `NAME=value`, a bare name, or an option of `declare`."""
        self.exports_variable = True
        for word in words:
            name, equals, value = word.partition("=")
            is_option = word.startswith("-")
            makes_reference = is_option and re.fullmatch(r"-\w*n\w*", word)  # `declare -n a=PATH`
            if UNKNOWN in name or makes_reference:
                raise Held("it can set any variable")
            if equals or not is_option:
                self._check_variable(name.rstrip("+"), value or UNKNOWN)
                self.note_literals([value])

    def allows(self, words: list[str]) -> bool:
        """Whether the call begins with a pattern from gate.allow_commands."""
        return any(
            len(words) >= len(pattern) and all(map(fnmatchcase, words, pattern))
            for pattern in map(str.split, self._allowed)
        )

    def elsewhere(self) -> Judge:
        """A judge for another machine or a container, where our files and errands are not."""
        judge = Judge(self._allowed)
        judge.handlers = self.handlers
        judge.stdin = self.stdin
        judge._calls = self._calls
        judge.doubts = self.doubts
        judge._may_hide_option = self._may_hide_option
        return judge

    def note_literals(self, texts: list[str]) -> None:
        """These texts could reach a call as a run-time value, so an option in them could too."""
        if any(re.search(r"(?:^|[\s,])--?[A-Za-z\0]|\\[x0-7]", text) for text in texts):
            self._may_hide_option = True

    def _note_script(self, script: Script) -> None:
        values = [value for _, value in script.variables]
        self.note_literals(script.literals)
        if any(program not in tables.names("print_names") for program in script.substituted):
            self._may_hide_option = True
        if any(re.search(r"['\"\n]", value) for value in values):
            self.may_hide_quote = True
        if script.has_braces or any(re.search(r"[\s;/]", value) for value in values):
            self.may_hide_sed_command = True
        paths = [value for value in values if value.startswith("/")]
        if "mktemp" in script.substituted or any(map(self._seems_writable, paths)):
            self._keeps_temp_path = True
        if script.exports_variable:
            self.exports_variable = True

    def _note_move(self, name: str, words: list[str]) -> None:
        if name in ("cd", "pushd", "popd", "env", "find"):  # env has -C, and find has -execdir
            self._may_have_moved = True
        if name in ("cd", "pushd") and self.folders:
            operands = Arguments(words, tables.ALWAYS_READS).operands
            target = operands[0] if operands and operands[0] else UNKNOWN
            if re.match(r"~[^/]*\0", target):  # `expanduser` cannot look such a user up
                target = UNKNOWN
            folder = os.path.join(self.folders[-1], os.path.expanduser(target))
            self.folders.append(os.path.normpath(folder))

    def _seems_writable(self, path: str) -> bool:
        path = seen_from(self._likely_folder, path)
        if path.startswith(UNKNOWN):
            return self._keeps_temp_path
        return self._may_write(path.replace(UNKNOWN, "_"))

    def _may_become_option(self, word: str) -> bool:
        if UNKNOWN not in word:
            return False
        if re.match(r"[\w-]+:[ /]", word):  # a header or a URL stays one, whatever it holds
            return False
        return self._may_hide_option or bool(re.match(r"-[\w-]*\0|\0+-", word))


def _program_name(word: str) -> str:
    """The name under which the tables know the program that this word runs."""
    folder, slash, name = word.rpartition("/")
    is_installed = (
        folder in tables.names("system_folders")
        or folder.endswith(tables.names("project_folders"))
        or word in tables.names("build_wrappers")
    )
    if slash and not is_installed:  # ./ls could be anything
        return word
    for program in ("python", "pip"):
        if name.startswith(program) and re.fullmatch(r"[\d.]*", name.removeprefix(program)):
            return program
    return name


def _asks_for_help_or_version(name: str, words: list[str]) -> bool:
    match words:
        case [subcommand, "--help"] if subcommand.isalpha():
            return name in tables.names("have_help_for_subcommands")
        case ["-version" | "-v" | "-V" as option]:
            return name in tables.names(option)
        case ["--help" | "--version"]:
            return name != "source" and bool(re.fullmatch(r"\w[\w.+-]*", name))
    return False


def _shown(text: str) -> str:
    return one_line(text.replace(UNKNOWN, "…"), 80)


def _is_risky(name: str) -> bool:
    if name in _RISKY_NAMES:
        return True
    is_for_programs = name.isupper() or name.startswith("npm_")
    if not is_for_programs or name == "GIT_OPTIONAL_LOCKS":
        return False
    return any(part in name.upper() for part in _RISKY_PARTS_OF_NAMES)


def _is_harmless_value(name: str, value: str) -> bool:
    if name.endswith("PAGER"):
        return value in ("", "cat")
    return name in _HARMLESS_VALUES and bool(re.fullmatch(_HARMLESS_VALUES[name], value))
