"""Programs that are given a script in a small language of their own: sed, awk and SQL."""

import re
from collections.abc import Iterator

from holdover.gate.shell.judge import Judge
from holdover.gate.shell.script import UNKNOWN
from holdover.gate.shell.tables import Arguments, Rule
from holdover.gate.verdict import Held, unseen_script

# sed passes if its script only prints, skips or rearranges: with no `w`, `W` or `e`.

# -l is refused because it takes a value in GNU's sed, and none in BSD's.
_SED = Rule("-f --file -l", valued="-e --expression")
_LINE_NUMBERS = r"[\s\d,~+$!]*+"
_HARMLESS_FLAGS = r"[gpiImM\d ]*+"
_LABEL = r" *+[\w-]*+"
_CHARACTER_CLASS = r"\[\^?\]?(?>(?:\[:[a-z]++:\]|[^\]\n])*)\]"
_SED_CAN_WRITE = "its sed script can write a file or run a command"


def check_sed(judge: Judge, name: str, words: list[str]) -> None:
    arguments = Arguments(words, _SED)
    operands = arguments.operands
    in_place = arguments.matching("-i -I --in-place", anywhere=True)
    if in_place and operands[:1] == [""]:  # the suffix that BSD's -i takes
        operands = operands[1:]
    pieces = arguments.values("-e --expression")
    if not pieces:
        pieces, operands = operands[:1], operands[1:]
    if in_place:
        judge.check_experiment(operands, f"{in_place[0][0]} can write, or run another program")
    judge.check_options(_SED, arguments, words)
    script = "\n".join(pieces)
    has_unknown_piece = not all(piece.strip(UNKNOWN) for piece in pieces)
    if has_unknown_piece or (UNKNOWN in script and judge.may_hide_sed_command):
        judge.doubt("its sed script is only known at run time")
    _check_sed_script(script.replace(UNKNOWN, "1"))  # it is a line number, or a word in a pattern


def _check_sed_script(script: str) -> None:
    """Each `_past_…` below gets a place in the script, and gives the place after what it read."""
    at = _past(_LINE_NUMBERS, script, 0)
    while at < len(script):
        at = _past_command(script, at)
        at = _past(_LINE_NUMBERS, script, at)


def _past_command(script: str, at: int) -> int:
    letter = script[at]
    if letter == "/":
        return _past_address(script, at)
    if letter == "\\":  # an address with another delimiter: \%regex%
        return _past_address(script, at + 1)
    if letter in "sy":
        return _past_substitution(script, at + 1, is_regex=letter == "s")
    if letter in "aicr#":  # these take the rest of the line
        line_end = script.find("\n", at)
        return len(script) if line_end < 0 else line_end + 1
    if letter in ":btT":
        return _past(_LABEL, script, at + 1)
    if letter in "pPdDqQnNgGhHxlzF={};":
        return at + 1
    raise Held(_SED_CAN_WRITE)


def _past_address(script: str, at: int) -> int:
    delimiter = script[at : at + 1]
    at = _past_delimiter(delimiter, script, at + 1, is_regex=True)
    has_flag = script.startswith(("I", "M"), at)
    return at + 1 if has_flag else at


def _past_substitution(script: str, at: int, *, is_regex: bool) -> int:
    delimiter = script[at : at + 1]
    at = _past_delimiter(delimiter, script, at + 1, is_regex=is_regex)
    at = _past_delimiter(delimiter, script, at, is_regex=False)
    at = _past(_HARMLESS_FLAGS, script, at)
    if at < len(script) and script[at] not in ";}\n#":
        raise Held(_SED_CAN_WRITE)
    return at


def _past_delimiter(delimiter: str, script: str, at: int, *, is_regex: bool) -> int:
    while at < len(script):
        if script[at] == delimiter:
            return at + 1
        if script[at] == "\\":
            at += 2
        elif script[at] != "[" or not is_regex:
            at += 1
        elif found := re.compile(_CHARACTER_CLASS).match(script, at):
            at = found.end()
        else:
            break
    raise Held("its sed script cannot be read")


def _past(pattern: str, script: str, at: int) -> int:
    found = re.compile(pattern).match(script, at)
    return found.end() if found else at


# awk passes if its program runs no command, and sends no `print` to a file.


_AWK = Rule("-i --include", valued="-F -v --field-separator --assign")
_AWK_TOKEN = r'"(?>(?:[^"\\\n]|\\.)*)"?|#.*|\w++|\|\||\+\+|--|\\\n|[^ \t]'
_REST_OF_REGEX = r"(?>(?:\[\^?\]?[^\]\n]*+\]|[^/\\\n\[]|\\.)*)/"


def check_awk(judge: Judge, name: str, words: list[str]) -> None:
    arguments = Arguments(words, _AWK, stop_at_operand=True)
    program = arguments.operands[0] if arguments.operands else ""
    judge.check_options(_AWK, arguments, [])
    if any(option not in _AWK.valued.split() for option, _ in arguments.options):
        raise unseen_script()
    if UNKNOWN in program:
        judge.doubt("its awk program is only known at run time")
    if _awk_can_write(program):
        raise Held("its awk program can write a file or run a command")


def _awk_can_write(program: str) -> bool:
    """A `>` redirects within a `print`, unless it stands in brackets. Elsewhere it compares."""
    depth = 0  # of brackets
    depth_of_print = None  # while in a print statement
    for token, follows_value in _awk_tokens(program):
        is_in_print = depth == depth_of_print
        if token in ("system", "|", "@") or (token == ">" and is_in_print):
            return True
        if token in ("print", "printf"):
            depth_of_print = depth
        elif token in (";", "}") or (token == "\n" and is_in_print and follows_value):
            depth_of_print = None
        elif token in ("(", "["):
            depth += 1
        elif token in (")", "]"):
            depth -= 1
    return False


def _awk_tokens(program: str) -> Iterator[tuple[str, bool]]:
    """Each token, and whether it follows a value. A regex comes as an empty string literal."""
    at = 0
    previous = ""
    while found := re.compile(_AWK_TOKEN).search(program, at):
        token = found[0]
        at = found.end()
        if token.startswith(("#", "\\")):  # a comment, or a continued line
            continue
        follows_value = _ends_value(previous)
        if token == "/" and not follows_value and previous not in ("++", "--"):
            at = _past_regex(program, at)
            token = '""'
        yield token, follows_value
        previous = token


def _ends_value(token: str) -> bool:
    if token in ("print", "printf", "return"):
        return False
    return token[-1:].isalnum() or token.endswith((")", "]", '"'))


def _past_regex(program: str, at: int) -> int:
    found = re.compile(_REST_OF_REGEX).match(program, at)
    if not found:
        raise Held("its awk program cannot be read")
    return found.end()


# A database client passes with a SELECT or a listing of the schema.


_SQLITE = Rule(
    "-init --init -A -append -zip", valued="-cmd --cmd -separator -nullvalue", clusters=False
)
_PSQL = Rule("-f --file -o --output -L --log-file", valued="-c --command -h -p -U -d -F -P -v")
_MYSQL = Rule("--tee --pager --init-command", valued="-e --execute -h -u -P -D -S")
_CLIENTS = {  # with the options that give them SQL
    "sqlite3": (_SQLITE, "-cmd --cmd"),
    "psql": (_PSQL, "-c --command"),
    "mysql": (_MYSQL, "-e --execute"),
    "mariadb": (_MYSQL, "-e --execute"),
}

_OWN_LISTING = (
    r"(?:\.(?:tables?|schema|fullschema|indexes|indices|databases|headers?|mode|width|dump)"
    r"|\\(?:d[a-zA-Z+]*|l\+?|x|conninfo))"
    r"(?: +[\w.%*\"' -]*)?;?"
)
_READING_PRAGMA = (
    r"pragma +(?:(?:table_x?info|index_list|index_info|foreign_key_list) *\([\w' ]*\)"
    r"|table_list|database_list|integrity_check|quick_check|user_version|journal_mode"
    r"|page_count|page_size)"
)
_QUERY = r"(?:explain (?:query plan )?)?(?:select|with|show|describe)\b"
_QUOTED_OR_COMMENT = r"""'[^'\\]*'|"[^"\\]*"|--[^\n]*"""
_MAY_WRITE = (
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


def check_database(judge: Judge, name: str, words: list[str]) -> None:
    rule, sql_options = _CLIENTS[name]
    arguments = Arguments(words, rule)
    judge.check_options(rule, arguments, [option for option, _ in arguments.options])
    scripts = arguments.values(sql_options)
    if name == "sqlite3":
        scripts += arguments.operands[1:]
        reads_stdin = len(arguments.operands) < 2
    else:
        reads_stdin = not scripts and not arguments.has("-l --list")
    if reads_stdin and judge.stdin is None:
        judge.doubt("its SQL cannot be seen from here")
    if reads_stdin and judge.stdin:
        scripts.append(judge.stdin)
    for script in scripts:
        if UNKNOWN in script and judge.may_hide_quote:
            judge.doubt("its SQL is only known at run time")
        if not all(map(_only_reads, _statements(script))):
            raise Held("its SQL is not just a SELECT or a listing of the schema")


def _statements(script: str) -> list[str]:
    """In lower case, without comments or the client's own listings, and with `x` for a string."""
    lines = script.split("\n")
    sql = "\n".join(line for line in lines if not re.fullmatch(_OWN_LISTING, line.strip()))
    sql = re.sub(
        _QUOTED_OR_COMMENT, lambda found: " " if found[0][0] == "-" else " x ", sql
    ).lower()
    return [statement.strip() for statement in sql.split(";") if statement.strip()]


def _only_reads(statement: str) -> bool:
    if re.fullmatch(_READING_PRAGMA, statement):
        return True
    if not re.match(_QUERY, statement) or re.search(_MAY_WRITE, statement):
        return False
    return _BEFORE_BRACKET.issuperset(re.findall(r"(\w+)\s*\(", statement))
