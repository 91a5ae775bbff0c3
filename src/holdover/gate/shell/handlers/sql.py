"""A database client passes with a SELECT or a listing of the schema."""

import re

from holdover.gate.shell.judge import Judge
from holdover.gate.shell.script import UNKNOWN
from holdover.gate.shell.tables import Arguments, Rule
from holdover.gate.verdict import Held

_SQLITE = Rule(
    "-init --init -A -append -zip", valued="-cmd --cmd -separator -nullvalue", clusters=False
)
_PSQL = Rule("-f --file -o --output -L --log-file", valued="-c --command -h -p -U -d -F -P -v")
_MYSQL = Rule("--tee --pager --init-command", valued="-e --execute -h -u -P -D -S")

_CLIENTS_OWN_LISTING = re.compile(
    r"(?:\.(?:tables?|schema|fullschema|indexes|indices|databases|headers?|mode|width|dump)"
    r"|\\(?:d[a-zA-Z+]*|l\+?|x|conninfo))"
    r"(?: +[\w.%*\"' -]*)?;?"
)
_READING_PRAGMA = re.compile(
    r"pragma +(?:(?:table_x?info|index_list|index_info|foreign_key_list) *\([\w' ]*\)"
    r"|table_list|database_list|integrity_check|quick_check|user_version|journal_mode"
    r"|page_count|page_size)"
)
_QUERY = re.compile(r"(?:explain (?:query plan )?)?(?:select|with|show|describe)\b")
_QUOTED_OR_COMMENT = re.compile(r"""'[^'\\]*'|"[^"\\]*"|--[^\n]*""")
_MAY_WRITE = re.compile(
    r"\b(?:insert|update|delete|drop|alter|into|merge|truncate|attach|vacuum|grant)\b"
    r"|\breplace\b(?! *\()"
    r"|['\"\\\0#`]|/\*|\$\w*\$"  # quoting and comments that we do not follow
)
# Only these may stand before a bracket, since a function can do anything.
_BEFORE_BRACKET = frozenset(
    """select from where join on and or not in as exists any all over filter using values by then
    else when case is distinct union with between like having count sum total min max avg round abs
    length lower upper substr substring trim ltrim rtrim replace instr coalesce ifnull nullif cast
    typeof hex quote printf concat left right split_part date time datetime strftime julianday
    unixepoch now extract date_trunc to_char to_timestamp age group_concat string_agg array_agg
    array_length json_extract json_each json_array_length jsonb_array_length jsonb_pretty json_agg
    row_number rank lag lead version current_database pg_size_pretty pg_database_size
    pg_relation_size pg_total_relation_size pragma_table_info numeric decimal varchar""".split()
)


def check_sqlite(judge: Judge, name: str, words: list[str]) -> None:
    arguments = _checked_arguments(judge, _SQLITE, words)
    after_database = arguments.operands[1:]
    scripts = after_database or [_sql_on_stdin(judge)]
    _check_scripts(judge, arguments.values("-cmd --cmd") + scripts)


def check_psql(judge: Judge, name: str, words: list[str]) -> None:
    _check_server_client(judge, _PSQL, "-c --command", words)


def check_mysql(judge: Judge, name: str, words: list[str]) -> None:
    _check_server_client(judge, _MYSQL, "-e --execute", words)


def _check_server_client(judge: Judge, rule: Rule, sql_options: str, words: list[str]) -> None:
    arguments = _checked_arguments(judge, rule, words)
    scripts = arguments.values(sql_options)
    if not scripts and not arguments.has("-l --list"):
        scripts = [_sql_on_stdin(judge)]
    _check_scripts(judge, scripts)


def _checked_arguments(judge: Judge, rule: Rule, words: list[str]) -> Arguments:
    arguments = Arguments(words, rule)
    judge.check_options(rule, arguments, [option for option, _ in arguments.options])
    return arguments


def _sql_on_stdin(judge: Judge) -> str:
    if judge.stdin is None:
        raise Held("its SQL cannot be seen from here")
    return judge.stdin


def _check_scripts(judge: Judge, scripts: list[str]) -> None:
    for script in scripts:
        is_uncertain = UNKNOWN in script and judge.may_hide_quote
        if is_uncertain or not all(map(_only_reads, _statements(script))):
            raise Held("its SQL is not just a SELECT or a listing of the schema")


def _statements(script: str) -> list[str]:
    """In lower case, without comments or the client's own listings, and with `x` for a string."""
    lines = script.split("\n")
    sql = "\n".join(line for line in lines if not _CLIENTS_OWN_LISTING.fullmatch(line.strip()))
    sql = _QUOTED_OR_COMMENT.sub(_stand_in, sql).lower()
    return [statement.strip() for statement in sql.split(";") if statement.strip()]


def _stand_in(found: re.Match[str]) -> str:
    return " " if found[0].startswith("--") else " x "


def _only_reads(statement: str) -> bool:
    if _READING_PRAGMA.fullmatch(statement):
        return True
    if not _QUERY.match(statement) or _MAY_WRITE.search(statement):
        return False
    return _BEFORE_BRACKET.issuperset(re.findall(r"(\w+)\s*\(", statement))
