"""The few programs that write by the value of an option or the shape of an operand. Each says why, or "" for a read."""

import re

from holdover.gate.shell.options import Arguments


def _methods(arguments: Arguments, names: str) -> set[str]:
    return {value.upper() for _, value in arguments.matching(names)}


def curl(arguments: Arguments) -> str:
    if not _methods(arguments, "-X --request") <= {"GET", "HEAD", "OPTIONS"}:
        return "it is not a GET request"
    if arguments.matching("-d --data --data-raw --data-binary --data-urlencode --data-ascii"):
        return "" if arguments.has("-G --get") else "it sends data"
    is_odd = any(
        name.startswith("--expand-") or "%output{" in value for name, value in arguments.options
    )
    return "it can write a file" if is_odd else ""


def gh_api(arguments: Arguments) -> str:
    """Fields make a POST of it, unless the method is given. A GraphQL query is one too, but changes nothing."""
    fields = [value for _, value in arguments.matching("-f -F --field --raw-field")]
    if arguments.operands == ["graphql"]:
        queries = [field for field in fields if field.startswith("query=")]
        is_query = queries and all(
            re.match(r"query=\s*(query\b|\{)", q) and "mutation" not in q for q in queries
        )
        return "" if is_query else "it may be a mutation"
    return (
        ""
        if (_methods(arguments, "-X --method") or {"POST" if fields else "GET"}) == {"GET"}
        else "it is no GET"
    )


def date(arguments: Arguments) -> str:
    sets = any(not word.startswith("+") for word in arguments.operands) and not arguments.has("-j")
    return "it sets the clock" if sets else ""


def git_fetch(arguments: Arguments) -> str:
    if arguments.has("-P --prune-tags"):
        return "it deletes local tags"
    return (
        "a refspec moves a local branch"
        if any(re.search("[:\0]", word) for word in arguments.operands[1:])
        else ""
    )


def go_build(arguments: Arguments) -> str:
    """Of several packages it keeps nothing; of one, it writes the program."""
    keeps_nothing = arguments.has("-o -n") or any(
        word.endswith("...") for word in arguments.operands
    )
    return "" if keeps_nothing else "it writes a program; `go build ./...` does not"


def sysctl(arguments: Arguments) -> str:
    return "it sets a value" if any("=" in word for word in arguments.operands) else ""


def to_stdout(arguments: Arguments) -> str:
    return "" if arguments.operands[1:] == ["-"] else "it writes a file unless its output is -"


def tmux(arguments: Arguments) -> str:
    words = [*arguments.operands, *(value for _, value in arguments.options)]
    return (
        "it can run another command"
        if any("#(" in word or word.endswith(";") for word in words)
        else ""
    )


def options_first(arguments: Arguments) -> str:
    """In `node script.js --check`, the option is the script's."""
    return "it runs a script" if arguments.words and not arguments.words[0].startswith("-") else ""


def nvidia_smi(arguments: Arguments) -> str:
    is_query = all(word.startswith(("--query", "--format", "-L", "-q")) for word in arguments.words)
    return "" if is_query else "it can change the card's settings"
