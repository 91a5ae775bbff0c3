"""Judges each call in a shell command against the tables."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Sequence
from fnmatch import fnmatchcase
from functools import partial
from importlib import import_module

from holdover.gate.shell import errands, languages, own, tables
from holdover.gate.shell.options import Arguments, Rule
from holdover.gate.shell.script import UNKNOWN, Script
from holdover.gate.verdict import Held, unknown_command, unseen_script
from holdover.text.display import one_line

_MAX_WRAPPING = 12
# Programs whose operands are a language or name a task, and the module whose `check` reads them. Each loads on demand.
_READERS = {
    "python": "python",
    **dict.fromkeys(("sqlite3", "psql", "mysql", "mariadb"), "sql"),
    **dict.fromkeys(("npm", "pnpm", "yarn", "bun", "mise"), "tasks"),
    **dict.fromkeys(("aws", "gcloud", "az"), "clouds"),
}


class Judge:
    """`check` returns if the command only reads, and raises Held if not."""

    def __init__(
        self,
        allowed: Sequence[str] = (),
        may_write: Callable[[str], bool] = lambda path: False,
        errands: Sequence[str] = (),
        folder: str = "",
    ) -> None:
        self._allowed = [pattern.split() for pattern in allowed]
        self._errands = errands
        self.folders = (
            [folder] if folder else []
        )  # where the shell may be: UNKNOWN after a `cd` that we cannot follow
        self.stdin: str | None = None  # the here-document of the call that is being judged
        self.may_hide_quote = (
            False  # whether a run-time value could end the string literal that it stands in
        )
        self._may_write = may_write
        self._may_hide_option = (
            False  # whether a run-time value could be an option that the command itself spelled out
        )
        self._may_hide_script = False  # or a piece of a sed script
        self._has_moved = False
        self._depth = 0
        self._exports = False  # whether the command sets a variable for the programs that it runs
        self._runs_errand = False

    def check(self, command: str) -> None:
        script = Script(command)
        self._note(script.data)
        self._may_hide_option |= not tables.NAMERS.issuperset(script.substituted)
        self._may_hide_script |= script.has_braces or any(
            re.search(r"[\s;/]", value) for _, value in script.variables
        )
        self._exports |= script.exports
        steps = [partial(_check_variable, name, value) for name, value in script.variables]
        self.may_hide_quote |= any(re.search(r"['\"\n]", value) for _, value in script.variables)
        for at, words in enumerate(script.calls):
            steps.append(partial(self._call_with_input, words, script.inputs.get(at)))
        steps += [partial(self._target, target) for target in script.targets]
        _check_all(steps)
        if self._exports and self._runs_errand:  # HUSKY=0 is --no-verify by another name
            raise Held("a variable can switch git's hooks off, which goes beyond what was ordered")

    def _call_with_input(self, words: list[str], stdin: str | None) -> None:
        self.stdin = stdin
        self.call(words)

    def allows(self, words: list[str]) -> bool:
        """Whether the call begins with a pattern from gate.allow_commands."""
        return any(
            len(words) >= len(pattern) and all(map(fnmatchcase, words, pattern))
            for pattern in self._allowed
        )

    def call(self, words: list[str]) -> None:
        if not words or self.allows(words):
            return
        if self._depth > _MAX_WRAPPING:
            raise Held(f"it is wrapped more than {_MAX_WRAPPING} deep")
        self._depth += 1
        try:
            self.program(_program_name(words[0]), words[1:])
        except Held as held:
            held.part = held.part or _show(words)  # the innermost call is the one at fault
            raise
        finally:
            self._depth -= 1

    def program(self, name: str, rest: list[str]) -> None:
        self._has_moved |= name in ("cd", "pushd", "popd", "env", "find")
        if name in ("cd", "pushd") and self.folders:
            target = os.path.expanduser(
                "".join(Arguments(rest, tables.ANY).operands[:1]) or UNKNOWN
            )
            self.folders.append(os.path.normpath(os.path.join(self.folders[-1], target)))
        if name == "cargo" and rest[:1] and rest[0].startswith("+"):  # a toolchain
            rest = rest[1:]
        if _asks_about_itself(name, rest):
            return
        if name in tables.WRAPPERS:
            self._wrapper(name, rest)
        elif name in _READERS:
            import_module(f"holdover.gate.shell.{_READERS[name]}").check(self, name, rest)
        elif name in tables.INTERPRETERS:
            self._interpreter(name, rest)
        elif special := _SPECIAL.get(name):
            special(self, rest)
        else:
            self.listed(name, rest)

    def listed(self, name: str, rest: list[str]) -> None:
        if name in tables.WRAPPERS:
            return self._wrapper(name, rest)
        rule = tables.RULES.get(name)
        if name in tables.WRITERS:
            raise Held("it writes")
        if rule is None:
            raise Held("it writes") if name in tables.RULES else unknown_command()
        head = Arguments(rest, rule, stop_at_operand=True)
        is_subcommand = head.operands and (
            rest == head.operands or not name.startswith("git ")
        )  # git stash -m list
        deeper = f"{name} {head.operands[0]}" if is_subcommand else ""
        if (
            deeper in tables.RULES
            or deeper in tables.WRAPPERS
            or (self._errands and deeper in errands.COMMANDS)
        ):
            self.options(rule, head, rest[: len(rest) - len(head.operands)])
            if name == "git" and not all(
                _is_harmless_config(value) for _, value in head.matching("-c")
            ):
                raise Held("git -c can name a program to run")
            if errands.covers(self._errands, deeper, head.operands[1:]):
                self._runs_errand = True
                return None
            if deeper not in tables.RULES and deeper not in tables.WRAPPERS:
                raise Held("it goes beyond what the user ordered")
            return self.listed(deeper, head.operands[1:])
        if rule.group or (name == "git reflog" and _may_vary(head.operands[:1])):
            raise _unlisted(name, head.operands)
        if rule is tables.ANY:
            return None
        arguments = Arguments(rest, rule)
        self.options(rule, arguments, rest)
        if rule.needs and not arguments.has(rule.needs):
            raise Held(f"it only reads with {rule.needs.split()[0]}")
        is_capped = rule.operands is not None and not arguments.has(rule.lists)
        operands = (
            arguments.operands if rule.clusters else head.operands
        )  # to xxd, all after the first is an operand
        if is_capped and (len(operands) > (rule.operands or 0) or _may_vary(operands)):
            raise Held("with those operands it can write")
        if why := rule.refine and rule.refine(arguments):
            raise Held(why)
        return None

    def options(self, rule: Rule, arguments: Arguments, words: list[str]) -> None:
        if writing := arguments.matching(rule.writes, anywhere=True):
            raise Held(f"{writing[0][0]} can write, or run another program")
        for _, target in arguments.matching(rule.outputs, anywhere=True):
            if not (target == "-" and rule.dash_prints):
                self._target(target)
        self._check_fixed(words)

    def _check_fixed(self, words: list[str]) -> None:
        for word in words:
            is_text = re.match(
                r"[\w-]+:[ /]", word
            )  # a header or a URL stays one, whatever it holds
            if (
                UNKNOWN in word
                and not is_text
                and (self._may_hide_option or re.match(r"-[\w-]*\0|\0+-", word))
            ):
                raise Held(
                    "an argument that is only known at run time could be an option that writes"
                )

    def _target(self, path: str) -> None:
        is_certain = not re.search(r"[*?\[\0]", path) and (
            os.path.isabs(path) or not self._has_moved
        )
        if path not in tables.DEVICES and not (is_certain and self._may_write(path)):
            raise Held(f"it writes to `{_show([path])}`")

    def _note(self, data: list[str]) -> None:
        self._may_hide_option |= any(
            re.search(r"(?:^|[\s,])--?[A-Za-z\0]|\\[x0-7]", text) for text in data
        )

    def _wrapper(self, name: str, rest: list[str]) -> None:
        rule, own_operands = tables.WRAPPERS[name]
        arguments = Arguments(rest, rule, stop_at_operand=True)
        inner = arguments.operands[own_operands:]
        self.options(rule, arguments, rest[: len(rest) - len(inner)])
        if name == "command" and arguments.has("-v -V"):
            return
        if name == "sudo" and not inner:
            raise Held("it starts a shell")
        if name in tables.ELSEWHERE:
            self._elsewhere().call(
                inner[inner.index("--") + 1 :]
                if "--" in inner and name == "kubectl exec"
                else inner
            )
            return
        if name == "rtk" and inner[:1] and inner[0] in tables.RTK:
            inner = tables.RTK[inner[0]].split() + inner[1:]
        while name in ("env", "time", "sudo", "cross-env") and inner and "=" in inner[0]:
            self._declare([inner.pop(0)])
        if name == "xargs" and inner:
            marks = [value for _, value in arguments.matching("-I")] + ["{}"] * arguments.has(
                "-i --replace"
            )
            inner = (
                [word.replace(marks[0], UNKNOWN) for word in inner] if marks else [*inner, UNKNOWN]
            )
        self.call(inner)

    def _shell(self, rest: list[str]) -> None:
        arguments = Arguments(rest, Rule(valued="-o -O"), stop_at_operand=True)
        if (
            arguments.has("-n")
            and not arguments.has("-i")
            and not any(word.startswith("+") for word in rest)
        ):
            return None
        if (
            not arguments.operands
            and self.stdin is not None
            and not arguments.has("-i --rcfile --init-file")
        ):
            return self._eval([self.stdin])
        if (
            not arguments.has("-c")
            or not arguments.operands
            or arguments.has("--rcfile --init-file")
        ):
            raise unseen_script()
        self._note(arguments.operands[1:])
        return self._eval(arguments.operands[:1])

    def _eval(self, rest: list[str]) -> None:
        if UNKNOWN in (script := " ".join(rest)):
            raise Held("its script is only known at run time")
        self.check(script)

    def _ssh(self, rest: list[str]) -> None:
        """Options may stand on both sides of the host. The other machine's shell gets the rest as one line."""
        before = Arguments(rest, tables.SSH, stop_at_operand=True)
        after = Arguments(before.operands[1:], tables.SSH, stop_at_operand=True)
        for arguments in (before, after):
            self.options(
                tables.SSH, arguments, [word for option in arguments.options for word in option]
            )
            if not all(
                value.lower().startswith(tables.HARMLESS_SSH)
                for _, value in arguments.matching("-o")
            ):
                raise Held("ssh -o can name a program to run, or a file to write")
        script = " ".join(after.operands) or self.stdin
        if script is None and not before.has("-G -T -V"):
            raise unseen_script()
        self._elsewhere()._eval([script or ""])

    def _elsewhere(self) -> Judge:
        """For a command on another machine or in a container, where our scratchpad and package.json are not."""
        judge = Judge([" ".join(pattern) for pattern in self._allowed])
        judge._depth, judge._may_hide_option, judge.stdin = (
            self._depth,
            self._may_hide_option,
            self.stdin,
        )
        return judge

    def _declare(self, rest: list[str]) -> None:
        self._exports = True
        for word in rest:
            name, is_set, value = word.partition("=")
            if UNKNOWN in name or re.fullmatch(r"-\w*n\w*", word):
                raise Held("it can set any variable")
            if is_set or not word.startswith("-"):
                _check_variable(name.rstrip("+"), value or UNKNOWN)
                self._note([value])

    def _read(self, rest: list[str]) -> None:
        self._declare(Arguments(rest, Rule(valued="-d -n -N -p -t -u")).operands)

    def _find(self, rest: list[str]) -> None:
        words = iter(rest)
        for word in words:
            self._check_fixed([word])
            if word in ("-delete", "-fls") or word.startswith("-fprint"):
                raise Held(f"{word} writes")
            if word in ("-exec", "-execdir", "-ok", "-okdir"):
                inner: list[str] = []
                for part in words:
                    if part == ";" or (part == "+" and inner[-1:] == [UNKNOWN]):
                        break
                    self._check_fixed([part])
                    inner.append(part.replace("{}", UNKNOWN))
                self.call(inner)

    def _fd(self, rest: list[str]) -> None:
        rule = tables.FD
        at = next((at for at, word in enumerate(rest) if word in rule.writes.split()), len(rest))
        self.options(rule, Arguments(rest[:at], rule), rest)
        if inner := rest[at + 1 :]:
            end = inner.index(";") if ";" in inner else len(inner)
            self.call([*(re.sub(r"\{[/.]{0,2}\}", UNKNOWN, word) for word in inner[:end]), UNKNOWN])
            self.call(["fd", *inner[end + 1 :]])

    def _sed(self, rest: list[str]) -> None:
        arguments = Arguments(rest, tables.SED)
        self.options(tables.SED, arguments, rest)
        scripts = [
            value for _, value in arguments.matching("-e --expression")
        ] or arguments.operands[:1]
        script = "\n".join(scripts)
        if (UNKNOWN in script and self._may_hide_script) or not all(
            piece.strip(UNKNOWN) for piece in scripts
        ):
            raise Held("its sed script is only known at run time")
        languages.check_sed(script.replace(UNKNOWN, "1"))

    def _awk(self, rest: list[str]) -> None:
        arguments = Arguments(rest, tables.AWK, stop_at_operand=True)
        program = "".join(arguments.operands[:1])
        if UNKNOWN in program or any(
            name not in tables.AWK.valued.split() for name, _ in arguments.options
        ):
            raise Held("its awk program cannot be seen from here")
        languages.check_awk(program)

    def _tar(self, rest: list[str]) -> None:
        if rest and not rest[0].startswith(
            "-"
        ):  # tar tzf FILE: the letters take their values from what follows
            rest = [*(f"-{letter}" for letter in rest[0] if letter not in "fCTX"), *rest[1:]]
        arguments = Arguments(rest, tables.TAR)
        self.options(tables.TAR, arguments, rest)
        if not arguments.has(tables.TAR.needs):
            raise Held("it only reads with -t")

    def _source(self, rest: list[str]) -> None:
        if not rest or not rest[0].endswith(tables.SETS_VARIABLES):
            raise unseen_script()

    def _unset(self, rest: list[str]) -> None:
        if not all(
            word.isupper() for word in rest
        ):  # it might remove a function that stood in for a program
            raise unknown_command()
        self._declare(rest)

    def _tee(self, rest: list[str]) -> None:
        for path in Arguments(rest, tables.ANY).operands:
            self._target(path)

    def _create(self, rest: list[str]) -> None:
        """`mkdir` and `touch`, which pass where a redirect would."""
        arguments = Arguments(rest, tables.CREATE)
        self._check_fixed(rest)
        if not arguments.operands:
            raise Held("it writes")
        for path in arguments.operands:
            self._target(path)

    def _copy(self, rest: list[str]) -> None:
        arguments = Arguments(rest, tables.COPY)
        self.options(tables.COPY, arguments, rest)
        if len(arguments.operands) < 2:
            raise Held("it writes")
        *sources, target = arguments.operands
        self._target(target)
        for source in sources:  # if the target is a folder, a link of that name may wait in it
            if not _may_vary([source]):
                self._target(os.path.join(target, os.path.basename(source)))

    def _interpreter(self, name: str, rest: list[str]) -> None:
        """Beyond checking syntax, it runs code, which need not write."""
        try:
            self.listed(name, rest)
        except Held as held:
            if any(word.startswith(("-i", "-pi", "--test-update")) for word in rest):
                raise
            raise Held(held.why, "unseen code") from held

    def _holdover(self, rest: list[str]) -> None:
        inner = own.inner_command(rest)
        if not (own.is_bookkeeping(rest) or rest[:2] == ["gate", "hold"]):
            raise Held("it is not one of the agent's bookkeeping commands")
        if own.file_to_bind(rest):
            raise Held("it would make a file of the project writable")
        if own.can_run(rest) and UNKNOWN in "".join(rest[: len(rest) - len(inner)]):
            raise Held("an argument that is only known at run time could be a command")
        self.call(inner)


_SPECIAL: dict[str, Callable[[Judge, list[str]], None]] = {
    **dict.fromkeys(tables.SHELLS, Judge._shell),
    **dict.fromkeys(("export", "local", "declare", "typeset", "readonly"), Judge._declare),
    **dict.fromkeys(("awk", "gawk", "mawk", "nawk"), Judge._awk),
    **dict.fromkeys(("fd", "fdfind"), Judge._fd),
    **dict.fromkeys(("sed", "gsed"), Judge._sed),
    **dict.fromkeys(("source", "."), Judge._source),
    **dict.fromkeys(("mkdir", "touch"), Judge._create),
    "cp": Judge._copy,
    "eval": Judge._eval,
    "ssh": Judge._ssh,
    "read": Judge._read,
    "unset": Judge._unset,
    "find": Judge._find,
    "tar": Judge._tar,
    "tee": Judge._tee,
    "holdover": Judge._holdover,
}


def _check_all(steps: list[partial[None]]) -> None:
    """A part that is merely unknown must not hide a later one that is known to write."""
    unknown: list[Held] = []
    for step in steps:
        try:
            step()
        except Held as held:
            if not held.is_merely_unknown:
                raise
            unknown.append(held)
    if unknown:
        raise unknown[0]


def _unlisted(program: str, operands: list[str]) -> Held:
    """All that git can read is listed. Of another program, only the subcommand's name can tell."""
    is_git = program.startswith("git ") or (program == "git" and bool(operands))
    if is_git or tables.CHANGING_VERBS.intersection(operands[:2]):
        return Held("it writes")
    return unknown_command()


def _program_name(word: str) -> str:
    """A path counts as the program of that name only where such programs are installed: ./ls could be anything."""
    folder, _, name = word.rpartition("/")
    if "/" in word and not (
        folder in tables.SYSTEM_FOLDERS
        or folder.endswith(tables.PROJECT_FOLDERS)
        or word in tables.BUILD_WRAPPERS
    ):
        return word
    return found[1] if (found := re.fullmatch(r"(python|pip)[\d.]*", name)) else name


def _asks_about_itself(name: str, rest: list[str]) -> bool:
    if rest == ["--help"] and name in tables.RULES:
        return True
    if rest[1:] == ["--help"] and rest[0].isalpha():
        return name in ("git", "gh", "pip", "cargo", "docker", "uv", "npm", "ruff")
    is_program = re.fullmatch(r"\w[\w.+-]*", name) and name != "source"
    return bool(is_program) and rest in (
        ["--version"],
        ["--help"],
        [tables.VERSION_FLAGS.get(name)],
    )


def _check_variable(name: str, value: str) -> None:
    if (name.endswith("PAGER") and value in ("", "cat")) or re.fullmatch(
        tables.HARMLESS_VALUES.get(name, "(?!)"), value
    ):
        return
    is_exported_style = name.isupper() or name.startswith("npm_")
    risky = is_exported_style and any(part in name.upper() for part in tables.RISKY_VARIABLES)
    if name in tables.RISKY_NAMES or (risky and name != "GIT_OPTIONAL_LOCKS"):
        raise Held(f"setting `{name}` can change what a program runs", "unseen code")


def _may_vary(operands: list[str]) -> bool:
    """Whether an operand could turn into several, or into anything."""
    return any(re.search(r"[*?\[\0]", operand) for operand in operands)


def _is_harmless_config(setting: str) -> bool:
    return setting.lower().startswith(tables.HARMLESS_GIT_CONFIG) or setting in (
        "core.pager=cat",
        "core.pager=",
    )


def _show(words: list[str]) -> str:
    return one_line(" ".join(words).replace(UNKNOWN, "…"), 80)
