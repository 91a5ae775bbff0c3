"""The variables that can make a reading program run another, or fix what it only checked."""

import re

from holdover.gate.verdict import Held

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


def check_variable(name: str, value: str) -> None:
    if _is_risky(name) and not _is_harmless_value(name, value):
        raise Held(f"setting `{name}` can change what a program runs", "unseen code")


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
