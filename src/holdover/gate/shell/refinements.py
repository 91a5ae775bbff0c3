"""The few programs that write by the value of an option, or by the shape of an operand.

Each function is the `refine` of a rule: it gives the reason to hold the call, or "" for a read.
"""

import re

from holdover.gate.shell.script import UNKNOWN
from holdover.gate.shell.tables import Arguments


def curl(arguments: Arguments) -> str:
    if not _methods(arguments, "-X --request") <= {"GET", "HEAD", "OPTIONS"}:
        return "it is not a GET request"
    if arguments.matching("-d --data --data-raw --data-binary --data-urlencode --data-ascii"):
        return "" if arguments.has("-G --get") else "it sends data"
    for name, value in arguments.options:
        if name.startswith("--expand-") or "%output{" in value:
            return "it can write a file"
    return ""


def gh_api(arguments: Arguments) -> str:
    """With fields and no method, it is a POST. So is a GraphQL query, but that changes nothing."""
    fields = arguments.values("-f -F --field --raw-field")
    if arguments.operands == ["graphql"]:
        queries = [field for field in fields if field.startswith("query=")]
        if not queries or any(map(_may_be_mutation, queries)):
            return "it may be a mutation"
        return ""
    default_method = "POST" if fields else "GET"
    methods = _methods(arguments, "-X --method") or {default_method}
    if methods != {"GET"}:
        return "it is no GET"
    return ""


def date(arguments: Arguments) -> str:
    has_new_date = any(not word.startswith("+") for word in arguments.operands)
    if has_new_date and not arguments.has("-j"):
        return "it sets the clock"
    return ""


def git_fetch(arguments: Arguments) -> str:
    if arguments.has("-P --prune-tags"):
        return "it deletes local tags"
    if any(":" in refspec or UNKNOWN in refspec for refspec in arguments.operands[1:]):
        return "a refspec moves a local branch"
    return ""


def go_build(arguments: Arguments) -> str:
    """Of several packages it keeps nothing; of one, it writes the program."""
    builds_several = any(word.endswith("...") for word in arguments.operands)
    if not builds_several and not arguments.has("-o -n"):
        return "it writes a program; `go build ./...` does not"
    return ""


def sysctl(arguments: Arguments) -> str:
    if any("=" in word for word in arguments.operands):
        return "it sets a value"
    return ""


def to_stdout(arguments: Arguments) -> str:
    if arguments.operands[1:] != ["-"]:
        return "it writes a file unless its output is -"
    return ""


def tmux(arguments: Arguments) -> str:
    words = [*arguments.operands, *(value for _, value in arguments.options)]
    if any("#(" in word or word.endswith(";") for word in words):
        return "it can run another command"
    return ""


def options_first(arguments: Arguments) -> str:
    """In `node script.js --check`, the option is the script's."""
    if arguments.words and not arguments.words[0].startswith("-"):
        return "it runs a script"
    return ""


def nvidia_smi(arguments: Arguments) -> str:
    if not all(word.startswith(("--query", "--format", "-L", "-q")) for word in arguments.words):
        return "it can change the card's settings"
    return ""


def _methods(arguments: Arguments, names: str) -> set[str]:
    return {method.upper() for method in arguments.values(names)}


def _may_be_mutation(field: str) -> bool:
    return "mutation" in field or not re.match(r"query=\s*(query\b|\{)", field)


REFINEMENTS = {
    "curl": curl,
    "date": date,
    "gh api": gh_api,
    "git fetch": git_fetch,
    "go build": go_build,
    "nvidia-smi": nvidia_smi,
    "options first": options_first,
    "sysctl": sysctl,
    "tmux": tmux,
    "to stdout": to_stdout,
}
