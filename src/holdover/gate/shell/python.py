"""Python passes when it runs a listed module, or inline code that only reads."""

import ast
import builtins
import re
import warnings
from collections import Counter, OrderedDict, defaultdict, deque

from holdover.core.display import one_line
from holdover.gate.shell import programs
from holdover.gate.shell.judge import Judge
from holdover.gate.shell.script import UNKNOWN
from holdover.gate.verdict import Held, unknown_command

# `python -m NAME` is the same as the program NAME.
_TOOLS = (
    "pytest mypy ruff black isort flake8 pylint pyflakes pyright pip holdover coverage ty".split()
)


def check_python(judge: Judge, name: str, words: list[str]) -> None:
    while words and re.fullmatch(r"-[BEIPsSuq]+", words[0]):
        words = words[1:]
    match words:
        case ["-m", module, *arguments] if module in _TOOLS:
            judge.check_program(module, arguments)
        case ["-m", module, *arguments]:
            programs.check_listed(judge, f"python -m {module}", arguments)
        case ["-c", source, *_]:
            _check_source(judge, source)
        case [] | ["-", *_] if judge.stdin is not None:
            _check_source(judge, judge.stdin)
        case _:
            raise unknown_command()


# Inline Python is judged on its syntax tree: every module, name and method must be listed here.


_BUILTINS = frozenset(
    """abs all any ascii bin bool bytearray bytes callable chr complex dict dir divmod enumerate
    exit filter float format frozenset hasattr hash hex id input int isinstance issubclass iter len
    list map max min next object oct ord pow print quit range repr reversed round set slice sorted
    str sum tuple type zip __name__""".split()
)
_MEMBERS = {
    "json": "load loads dump dumps JSONDecodeError JSONDecoder",
    "sys": """stdin stdout stderr argv exit version version_info platform executable prefix path
        maxsize getsizeof""",
    "sys.stdin": "read readline readlines buffer",
    "sys.stdin.buffer": "read",
    "sys.stdout": "write flush",
    "sys.stderr": "write flush",
    "os": """path environ getenv getcwd listdir scandir walk stat sep linesep name cpu_count
        readlink""",
    "os.path": """join exists isfile isdir islink basename dirname abspath realpath relpath normpath
        expanduser splitext split getsize getmtime""",
    "pathlib": "Path PurePath",
    "pathlib.Path": "home cwd",
    "glob": "glob iglob",
    "re": """compile search match fullmatch findall finditer sub split escape I M S IGNORECASE
        MULTILINE DOTALL""",
    "collections": "Counter defaultdict OrderedDict deque",
    "itertools": """chain islice groupby product combinations permutations accumulate count
        zip_longest pairwise""",
    "math": """ceil floor sqrt log log2 log10 exp pow pi e inf nan isnan isinf isclose sin cos tan
        gcd prod radians""",
    "statistics": "mean median stdev pstdev variance mode quantiles",
    "datetime": "datetime date time timedelta timezone UTC",
    "time": "time strftime strptime gmtime localtime ctime mktime perf_counter sleep",
    "csv": "reader DictReader writer DictWriter field_size_limit",
    "yaml": "safe_load safe_load_all safe_dump dump YAMLError",
    "tomllib": "load loads",
    "ast": """parse dump walk literal_eval unparse get_docstring FunctionDef AsyncFunctionDef
        ClassDef""",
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
}
_MODULES = {name: frozenset(members.split()) for name, members in _MEMBERS.items()}
_USABLE_AS_VALUES = ("sys.stdin", "sys.stdin.buffer", "sys.stdout", "sys.stderr", "pathlib.Path")

_PLAIN_TYPES = (str, bytes, int, float, re.Pattern, re.Match)
_CONTAINERS = (list, dict, set, Counter, OrderedDict, defaultdict, deque)
_OTHER_ATTRIBUTES = """read readline readlines close seek tell read_text read_bytes exists is_file
    is_dir iterdir glob rglob stat name stem suffix parent parents parts path resolve expanduser
    relative_to with_suffix st_size st_mtime hexdigest digest now utcnow today fromisoformat
    fromtimestamp utcfromtimestamp strptime strftime isoformat timestamp astimezone utc
    total_seconds date time year month day days hour minute second seconds weekday from_iterable
    fieldnames writerow writerows writeheader raw_decode getroot iter findtext itertext tag text
    attrib body lineno colno msg args module names scheme netloc hostname port query major minor
    __name__""".split()
# What may be looked up on a value of any type. A path's `replace`, `copy` and `open` can write, so
# these three pass only in a call whose arguments show that it does not.
_ATTRIBUTES = {
    *(name for kind in _PLAIN_TYPES + _CONTAINERS for name in dir(kind) if name[0] != "_"),
    *_OTHER_ATTRIBUTES,
} - {"replace", "copy"}

_WRITING_METHODS = "write_text write_bytes unlink rmdir mkdir touch chmod".split()
_WRITING_PREFIXES = tuple("remove rename replace makedirs rmtree copy move truncate".split())
_WRITING_MODE = r"[wax][bt]?\+?|r[bt]?\+b?"
_PRINTS_A_VERSION = r"\s*import (\w+)\s*[;\n]\s*print\(\1\.__(?:version|file)__\)\s*"
# Stands for a shell variable. It is a syntax error anywhere but in a string or a comment.
_ONLY_IN_STRING = "\ue000"


def _check_source(judge: Judge, source: str) -> None:
    if UNKNOWN in source and judge.may_hide_quote:
        judge.doubt("its Python is only known at run time")
    if re.fullmatch(_PRINTS_A_VERSION, source):
        return
    try:
        with warnings.catch_warnings(action="ignore"):  # of an invalid escape, as in "\d"
            tree = ast.parse(source.replace(UNKNOWN, _ONLY_IN_STRING).encode("utf-8", "replace"))
        _check_for_known_writes(judge, tree)
        _NameChecker(_imported_names(tree)).visit(tree)
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        raise Held("its Python cannot be parsed", "unreadable") from error


def _check_for_known_writes(judge: Judge, tree: ast.AST) -> None:
    """This comes first, so that an unknown import cannot make such code count as merely unknown."""
    calls = {node.func: node for node in ast.walk(tree) if isinstance(node, ast.Call)}
    for node in ast.walk(tree):
        if isinstance(node, ast.Attribute) and _is_known_writer(node):
            why = f"its Python uses `.{node.attr}`, which writes"
            judge.check_experiment(_paths_of(calls[node]) if node in calls else [], why)
        if isinstance(node, ast.Call) and _opens_to_write(node):
            judge.check_experiment(_paths_of(node)[:1], "its Python opens a file to write")


def _paths_of(call: ast.Call) -> list[str]:
    """As they are spelled out in `os.rename("a", "b")` or `Path("a").touch()`."""
    if isinstance(call.func, ast.Attribute) and isinstance(call.func.value, ast.Call):
        call = call.func.value
    elif isinstance(call.func, ast.Attribute) and not _is_file_module(call.func.value):
        return []
    return [str(path.value) if isinstance(path, ast.Constant) else UNKNOWN for path in call.args]


def _is_known_writer(node: ast.Attribute) -> bool:
    if node.attr in _WRITING_METHODS:
        return True
    return _is_file_module(node.value) and node.attr.startswith(_WRITING_PREFIXES)


def _is_file_module(node: ast.expr) -> bool:
    return isinstance(node, ast.Name) and node.id in ("os", "shutil")


def _opens_to_write(call: ast.Call) -> bool:
    """The mode of `open` is its second argument, and that of a path's `open` its first."""
    if ast.unparse(call.func).rpartition(".")[2] != "open":
        return False
    modes = call.args[1:2] if isinstance(call.func, ast.Name) else call.args[:2][-1:]
    modes += [keyword.value for keyword in call.keywords if keyword.arg == "mode"]
    constants = [str(mode.value) for mode in modes if isinstance(mode, ast.Constant)]
    return any(re.fullmatch(_WRITING_MODE, mode) for mode in constants)


def _imported_names(tree: ast.AST) -> dict[str, str]:
    """Each name that an import binds, and the dotted name that it stands for."""
    names: dict[str, str] = {}
    imports = [node for node in ast.walk(tree) if isinstance(node, ast.Import | ast.ImportFrom)]
    for node in imports:
        for alias in node.names:
            imported, name, meaning = _binding(node, alias)
            has_other_meaning = name == "open" or names.get(name, meaning) != meaning
            if has_other_meaning or not _is_listed(imported):
                raise _unlisted(imported)
            names[name] = meaning
    return names


def _binding(node: ast.Import | ast.ImportFrom, alias: ast.alias) -> tuple[str, str, str]:
    """What is imported, the name that this binds, and what that name stands for."""
    if isinstance(node, ast.ImportFrom):
        imported = f"{'.' * node.level}{node.module}.{alias.name}"
        return imported, alias.asname or alias.name, imported
    if alias.asname:
        return alias.name, alias.asname, alias.name
    package = alias.name.partition(".")[0]  # `import os.path` binds os
    return alias.name, package, package


def _is_listed(dotted: str) -> bool:
    module, _, member = dotted.rpartition(".")
    return dotted in _MODULES or member in _MODULES.get(module, ())


class _NameChecker(ast.NodeVisitor):
    """Raises Held at the first name or attribute that is not listed.

    No file can be opened for writing, so `print(file=…)` and `json.dump` reach only the standard
    streams.
    """

    def __init__(self, imported: dict[str, str]) -> None:
        self._imported = imported
        self._owners: set[str] = set()  # the modules whose member is being looked up

    def visit_Name(self, node: ast.Name) -> None:
        if node.id in self._imported:
            self._check_use_as_value(self._imported[node.id])
        is_builtin = hasattr(builtins, node.id) or node.id.startswith("__")
        is_error = node.id.endswith(("Error", "Exception", "Exit", "StopIteration", "Interrupt"))
        if is_builtin and not (node.id in _BUILTINS or is_error or node.id == "_"):
            raise _unlisted(node.id)

    def visit_Attribute(self, node: ast.Attribute) -> None:
        owner = self._dotted(node.value)
        is_read = isinstance(node.ctx, ast.Load)
        if not is_read or node.attr not in _MODULES.get(owner, _ATTRIBUTES):
            raise _unlisted(f"{owner}.{node.attr}")
        self._check_use_as_value(self._dotted(node))
        self._owners.add(owner)
        self.visit(node.value)
        self._owners.discard(owner)

    def visit_Call(self, node: ast.Call) -> None:
        match node.func:
            case ast.Name(id="open"):
                _check_mode(node, position=1)
            case ast.Attribute(value=owner, attr=method) if self._is_harmless(owner, method, node):
                self.visit(owner)
            case _:
                self.visit(node.func)
        for argument in (*node.args, *node.keywords):
            self.visit(argument)

    def visit_ClassDef(self, node: ast.ClassDef) -> None:
        raise _unlisted("class")

    def visit_MatchClass(self, node: ast.MatchClass) -> None:
        raise _unlisted("match")

    def _dotted(self, node: ast.expr) -> str:
        """What an expression such as `os.path.join` names, or "" if it names nothing imported."""
        if isinstance(node, ast.Name):
            return self._imported.get(node.id, "")
        if isinstance(node, ast.Attribute) and (owner := self._dotted(node.value)):
            return f"{owner}.{node.attr}"
        return ""

    def _check_use_as_value(self, dotted: str) -> None:
        """After `o = os`, `o.remove` would pass for the method of a list."""
        if dotted in _MODULES and dotted not in self._owners and dotted not in _USABLE_AS_VALUES:
            raise _unlisted(dotted)

    def _is_harmless(self, owner: ast.expr, method: str, call: ast.Call) -> bool:
        """Whether this is a value's `open`, `replace` or `copy`, called so that it cannot write."""
        if self._dotted(owner):
            return False
        if method == "open":
            _check_mode(call, position=0)
            return len(call.args) < 2
        if method == "replace":
            return self._is_replace_of_text_or_date(call)
        return method == "copy" and not call.args and not call.keywords

    def _is_replace_of_text_or_date(self, call: ast.Call) -> bool:
        """A string's `replace` takes two arguments, a date's only keywords, and a path's one."""
        match call.args:
            case []:
                return not any(keyword.arg in ("target", None) for keyword in call.keywords)
            case [_] | [_, ast.Starred(), *_]:
                return False
        # With a path at hand, `type(p).replace(p, q)` has two as well.
        has_paths = any(name.startswith("pathlib") for name in self._imported.values())
        return isinstance(call.args[0], ast.Constant) or not has_paths


def _check_mode(call: ast.Call, position: int) -> None:
    """A call of `open` must show that it reads. `position` is that of its mode."""
    modes = call.args[position : position + 1]
    modes += [keyword.value for keyword in call.keywords if keyword.arg in ("mode", "opener", None)]
    may_hide_mode = any(isinstance(argument, ast.Starred) for argument in call.args)
    if may_hide_mode or not all(map(_is_reading_mode, modes)):
        raise Held("its Python may open a file to write", "unseen code")


def _is_reading_mode(mode: ast.expr) -> bool:
    return isinstance(mode, ast.Constant) and mode.value in ("r", "rb", "rt")


def _unlisted(name: str) -> Held:
    why = f"its Python uses `{one_line(name, 60)}`, which is not known to only read"
    return Held(why, "unseen code")
