"""Inline Python is judged on its syntax tree. It passes if every module, name and method in it is on these lists."""

from __future__ import annotations

import ast
import builtins
import re
import warnings
from collections import Counter, OrderedDict, defaultdict, deque

from holdover.gate.shell.script import UNKNOWN
from holdover.gate.verdict import Held, unknown_command
from holdover.text.display import one_line

TYPE_CHECKING = False
if TYPE_CHECKING:
    from holdover.gate.shell.judge import Judge

_TOOLS = (
    "pytest mypy ruff black isort flake8 pylint pyflakes pyright pip holdover coverage ty".split()
)
_BUILTINS = frozenset(
    """abs all any ascii bin bool bytearray bytes callable chr complex dict dir divmod enumerate exit filter float
    format
    frozenset hasattr hash hex id input int isinstance issubclass iter len list map max min next object oct ord pow
    print quit range repr reversed round set slice sorted str sum tuple type zip __name__""".split()
)
_MODULES = {
    name: frozenset(members.split())
    for name, members in {
        "json": "load loads dump dumps JSONDecodeError JSONDecoder",
        "sys": "stdin stdout stderr argv exit version version_info platform executable prefix path maxsize getsizeof",
        "sys.stdin": "read readline readlines buffer",
        "sys.stdin.buffer": "read",
        "sys.stdout": "write flush",
        "sys.stderr": "write flush",
        "os": "path environ getenv getcwd listdir scandir walk stat sep linesep name cpu_count readlink",
        "os.path": """join exists isfile isdir islink basename dirname abspath realpath relpath normpath expanduser
            splitext split getsize getmtime""",
        "pathlib": "Path PurePath",
        "pathlib.Path": "home cwd",
        "glob": "glob iglob",
        "re": "compile search match fullmatch findall finditer sub split escape I M S IGNORECASE MULTILINE DOTALL",
        "collections": "Counter defaultdict OrderedDict deque",
        "itertools": "chain islice groupby product combinations permutations accumulate count zip_longest pairwise",
        "math": "ceil floor sqrt log log2 log10 exp pow pi e inf nan isnan isinf isclose sin cos tan gcd prod radians",
        "statistics": "mean median stdev pstdev variance mode quantiles",
        "datetime": "datetime date time timedelta timezone UTC",
        "time": "time strftime strptime gmtime localtime ctime mktime perf_counter sleep",
        "csv": "reader DictReader writer DictWriter field_size_limit",
        "yaml": "safe_load safe_load_all safe_dump dump YAMLError",
        "tomllib": "load loads",
        "ast": "parse dump walk literal_eval unparse get_docstring FunctionDef AsyncFunctionDef ClassDef",
        "base64": "b64decode b64encode urlsafe_b64decode urlsafe_b64encode",
        "hashlib": "md5 sha1 sha256 sha512",
        "html": "escape unescape",
        "urllib": "parse",
        "urllib.parse": "quote unquote quote_plus unquote_plus urlparse urlencode parse_qs",
        "textwrap": "wrap fill dedent indent shorten",
        "pprint": "pprint pformat pp",
        "difflib": "unified_diff ndiff",
        "struct": "unpack unpack_from pack calcsize",
        "unicodedata": "name normalize category",
        "decimal": "Decimal",
        "uuid": "uuid4 UUID",
        "secrets": "token_hex token_urlsafe",
        "platform": "system machine platform python_version release",
        "shutil": "which disk_usage",
        "importlib": "metadata",
        "importlib.metadata": "version",
        "xml": "etree",
        "xml.etree": "ElementTree",
        "xml.etree.ElementTree": "parse fromstring tostring",
    }.items()
}
_MAY_BE_HANDED_ON = ("sys.stdin", "sys.stdin.buffer", "sys.stdout", "sys.stderr", "pathlib.Path")
_VALUES = (
    str,
    bytes,
    int,
    float,
    list,
    dict,
    set,
    Counter,
    OrderedDict,
    defaultdict,
    deque,
    re.Pattern,
    re.Match,
)
_METHODS = frozenset(
    name for kind in _VALUES for name in dir(kind) if not name.startswith("_")
).union(
    """read readline readlines close seek tell open read_text read_bytes exists is_file is_dir iterdir glob rglob stat
    name stem suffix parent parents parts path resolve expanduser relative_to with_suffix st_size st_mtime hexdigest
    digest
    now utcnow today fromisoformat fromtimestamp utcfromtimestamp strptime strftime isoformat timestamp astimezone utc
    total_seconds date time year month day days hour minute second seconds weekday from_iterable fieldnames writerow
    writerows writeheader raw_decode getroot iter findtext itertext tag text attrib body lineno colno msg args module
    names scheme netloc hostname port query major minor __name__""".split()
)
_WRITING_METHODS = ("write_text", "write_bytes", "unlink", "rmdir", "mkdir", "touch", "chmod")
_WRITING_FUNCTIONS = (
    "remove",
    "rename",
    "replace",
    "makedirs",
    "rmtree",
    "copy",
    "move",
    "truncate",
)
_IN_STRING = "\ue000"  # stands for a shell variable, and is a syntax error anywhere but in a string or a comment


def check(judge: Judge, name: str, rest: list[str]) -> None:
    while rest and re.fullmatch(r"-[BEIPsSuq]+", rest[0]):
        rest = rest[1:]
    match rest:
        case ["-m", module, *arguments] if module in _TOOLS:
            judge.program(module, arguments)
        case ["-m", module, *arguments]:
            judge.listed(f"python -m {module}", arguments)
        case ["-c", source, *_]:
            _check_source(source, judge)
        case [] | ["-", *_] if judge.stdin is not None:
            _check_source(judge.stdin, judge)
        case _:
            raise unknown_command()


def _check_source(source: str, judge: Judge) -> None:
    if UNKNOWN in source and judge.may_hide_quote:
        raise Held("its Python is only known at run time")
    if re.fullmatch(r"\s*import (\w+)\s*[;\n]\s*print\(\1\.__(?:version|file)__\)\s*", source):
        return
    try:
        with warnings.catch_warnings(action="ignore"):  # of an invalid escape, as in "\d"
            tree = ast.parse(source.replace(UNKNOWN, _IN_STRING).encode("utf-8", "replace"))
        _check_for_known_writes(tree)
        _Checker(tree).visit(tree)
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        raise Held("its Python cannot be parsed", "unreadable") from error


def _refuse(what: str) -> Held:
    return Held(
        f"its Python uses `{one_line(what, 60)}`, which is not known to only read", "unseen code"
    )


def _check_for_known_writes(tree: ast.AST) -> None:
    """Before all else, so that an unknown import cannot make such code pass for merely unknown."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Attribute) and _is_writer(node):
            raise Held(f"its Python uses `.{node.attr}`, which writes")
        if isinstance(node, ast.Call) and ast.unparse(node.func).rpartition(".")[2] == "open":
            texts = [*node.args[-2:], *(keyword.value for keyword in node.keywords)]
            modes = [text.value for text in texts if isinstance(text, ast.Constant)]
            if any(re.fullmatch(r"[wax][bt]?\+?|r[bt]?\+b?", str(mode)) for mode in modes[-1:]):
                raise Held("its Python opens a file to write")


def _is_writer(node: ast.Attribute) -> bool:
    if isinstance(node.value, ast.Name) and node.value.id in ("os", "shutil"):
        return node.attr in _WRITING_METHODS or node.attr.startswith(_WRITING_FUNCTIONS)
    return node.attr in _WRITING_METHODS


class _Checker(ast.NodeVisitor):
    """No file can be opened for writing, so `print(file=…)` and `json.dump` can reach only the standard streams."""

    def __init__(self, tree: ast.AST) -> None:
        self._imported: dict[
            str, str
        ] = {}  # a name in the script -> the dotted name that it stands for
        self._owners: set[str] = set()  # those whose member is being looked up
        for node in ast.walk(tree):
            if isinstance(node, ast.Import | ast.ImportFrom):
                self._note(node)

    def _note(self, node: ast.Import | ast.ImportFrom) -> None:
        for alias in node.names:
            is_from = isinstance(node, ast.ImportFrom)
            dotted = (
                f"{'.' * node.level}{node.module}.{alias.name}"
                if isinstance(node, ast.ImportFrom)
                else alias.name
            )
            module, _, member = dotted.rpartition(".")
            meant = dotted if is_from or alias.asname else dotted.partition(".")[0]
            name = alias.asname or meant.rpartition(".")[2]
            is_listed = dotted in _MODULES or member in _MODULES.get(module, ())
            if not is_listed or self._imported.setdefault(name, meant) != meant or name == "open":
                raise _refuse(dotted)

    def _dotted(self, node: ast.expr) -> str:
        """What an expression such as `os.path.join` names, if it names something imported."""
        if isinstance(node, ast.Attribute):
            return f"{owner}.{node.attr}" if (owner := self._dotted(node.value)) else ""
        return self._imported.get(node.id, "") if isinstance(node, ast.Name) else ""

    def visit_Name(self, node: ast.Name) -> None:
        is_error = node.id.endswith(("Error", "Exception", "Exit", "StopIteration", "Interrupt"))
        if (
            node.id in self._imported
        ):  # a module that is handed on would get the methods of a plain value
            self._check_value(self._imported[node.id])
        is_unlisted = (
            hasattr(builtins, node.id) or node.id.startswith("__")
        ) and node.id not in _BUILTINS
        if is_unlisted and not is_error and node.id != "_":
            raise _refuse(node.id)

    def visit_Attribute(self, node: ast.Attribute) -> None:
        """`replace`, `copy` and `open` write when they are a path's, so they pass only in calls that show otherwise."""
        members = _MODULES.get(self._dotted(node.value))
        is_listed = node.attr in (
            _METHODS - {"replace", "copy", "open"} if members is None else members
        )
        if not is_listed or not isinstance(node.ctx, ast.Load):
            raise _refuse(self._dotted(node) or f".{node.attr}")
        self._check_value(self._dotted(node))
        self._visit_owner(node.value)

    def _visit_owner(self, node: ast.expr) -> None:
        self._owners.add(self._dotted(node))
        self.visit(node)
        self._owners.discard(self._dotted(node))

    def _check_value(self, dotted: str) -> None:
        if dotted in _MODULES and dotted not in self._owners and dotted not in _MAY_BE_HANDED_ON:
            raise _refuse(dotted)

    def visit_Call(self, node: ast.Call) -> None:
        callee = node.func
        if isinstance(callee, ast.Name) and callee.id == "open":
            self._check_mode(node, 1)
        elif (
            isinstance(callee, ast.Attribute)
            and not self._dotted(callee.value)
            and self._is_plain_method(node, callee)
        ):
            self.visit(callee.value)
        else:
            self.visit(callee)
        for argument in (*node.args, *node.keywords):
            self.visit(argument)

    def _is_plain_method(self, call: ast.Call, method: ast.Attribute) -> bool:
        if method.attr == "open":
            self._check_mode(call, 0)
            return len(call.args) < 2
        named = {keyword.arg for keyword in call.keywords}
        if (
            method.attr == "replace"
        ):  # a string's takes two arguments, a date's only keywords, and a path's one
            has_paths = any(
                name.startswith("pathlib") for name in self._imported.values()
            )  # type(p).replace(p, q)
            has_two = len(call.args) > 1 and (
                isinstance(call.args[0], ast.Constant) or not has_paths
            )
            return (has_two and not isinstance(call.args[1], ast.Starred)) or not (
                call.args or named & {"target", None}
            )
        return method.attr == "copy" and not call.args and not named

    def _check_mode(self, call: ast.Call, place: int) -> None:
        modes = [
            *call.args[place : place + 1],
            *(k.value for k in call.keywords if k.arg in ("mode", "opener", None)),
        ]
        is_hidden = any(isinstance(argument, ast.Starred) for argument in call.args)
        if is_hidden or not all(
            isinstance(mode, ast.Constant) and mode.value in ("r", "rb", "rt") for mode in modes
        ):
            raise Held("its Python opens a file to write")

    def visit_ClassDef(self, node: ast.ClassDef) -> None:
        raise _refuse("class")

    def visit_MatchClass(self, node: ast.MatchClass) -> None:
        raise _refuse("match")
