"""A database client passes with a SELECT or a listing of the schema."""

from __future__ import annotations

import re

from holdover.gate.shell.options import Arguments, Rule
from holdover.gate.shell.script import UNKNOWN
from holdover.gate.verdict import Held

TYPE_CHECKING = False
if TYPE_CHECKING:
    from holdover.gate.shell.judge import Judge

_MYSQL = Rule("--tee --pager --init-command", valued="-e --execute -h -u -P -D -S"), "-e --execute"
# Each client's options, and those of them that carry SQL
_CLIENTS = {
    "sqlite3": (
        Rule(
            "-init --init -A -append -zip",
            valued="-cmd --cmd -separator -nullvalue",
            clusters=False,
        ),
        "-cmd --cmd",
    ),
    "psql": (
        Rule("-f --file -o --output -L --log-file", valued="-c --command -h -p -U -d -F -P -v"),
        "-c --command",
    ),
    "mysql": _MYSQL,
    "mariadb": _MYSQL,
}
_LISTING = re.compile(
    r"(?:\.(?:tables?|schema|fullschema|indexes|indices|databases|headers?|mode|width|dump)"
    r"|\\(?:d[a-zA-Z+]*|l\+?|x|conninfo))"
    r"(?: +[\w.%*\"' -]*)?;?"
)
_PRAGMA = re.compile(
    r"pragma +(?:(?:table_x?info|index_list|index_info|foreign_key_list) *\([\w' ]*\)|table_list|database_list"
    r"|integrity_check|quick_check|user_version|journal_mode|page_count|page_size)"
)
_QUOTED = re.compile(r"""'[^'\\]*'|"[^"\\]*"|--[^\n]*""")
_WRITES = re.compile(
    r"\b(?:insert|update|delete|drop|alter|into|merge|truncate|attach|vacuum|grant|replace(?! *\())\b"
    r"|['\"\\\0#`]|/\*|\$\w*\$"
)
# Only these may stand before a bracket, since a function can do anything.
_CALLS = frozenset(
    """select from where join on and or not in as exists any all over filter using values by then else when case is
    distinct union with between like having count sum total min max avg round abs length lower upper substr substring
    trim ltrim rtrim replace instr coalesce ifnull nullif cast typeof hex quote printf concat left right split_part date
    time datetime strftime julianday unixepoch now extract date_trunc to_char to_timestamp age group_concat string_agg
    array_agg array_length json_extract json_each json_array_length jsonb_array_length jsonb_pretty json_agg row_number
    rank lag lead version current_database pg_size_pretty pg_database_size pg_relation_size pg_total_relation_size
    pragma_table_info numeric decimal varchar""".split()
)


def check(judge: Judge, name: str, rest: list[str]) -> None:
    rule, carriers = _CLIENTS[name]
    arguments = Arguments(rest, rule)
    judge.options(rule, arguments, [option for option, _ in arguments.options])
    scripts = [value for _, value in arguments.matching(carriers)]
    scripts += arguments.operands[1:] if name == "sqlite3" else []
    has_own = arguments.operands[1:] if name == "sqlite3" else scripts or arguments.has("-l --list")
    if not has_own and judge.stdin is None:
        raise Held("its SQL cannot be seen from here")
    for script in scripts + ([] if has_own else [judge.stdin or ""]):
        if (UNKNOWN in script and judge.may_hide_quote) or not _reads(script):
            raise Held("its SQL is not just a SELECT or a listing of the schema")


def _reads(script: str) -> bool:
    lines = [line for line in script.split("\n") if not _LISTING.fullmatch(line.strip())]
    bare = _QUOTED.sub(
        lambda found: " " if found[0].startswith("--") else " x ", "\n".join(lines)
    ).lower()
    return all(
        _PRAGMA.fullmatch(statement)
        or (
            re.match(r"(?:explain (?:query plan )?)?(?:select|with|show|describe)\b", statement)
            and not _WRITES.search(statement)
            and _CALLS.issuperset(re.findall(r"(\w+)\s*\(", statement))
        )
        for statement in filter(None, map(str.strip, bare.split(";")))
    )
