"""The config's keys, with their types and defaults, and the words for what does not fit."""

import re
import tomllib
from pathlib import PureWindowsPath
from typing import Annotated, Any, Literal, get_args, get_origin

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    StringConstraints,
    ValidationError,
)
from pydantic_core import ErrorDetails

from holdover.core.display import one_line

# ntfy allows a topic 64 characters, and "-answers" takes 8.
_TOPIC_URL = re.compile(r"https?://[\w.:\[\]-]+(?:/[\w.~%-]+)*/[\w-]{1,56}", re.ASCII)


def _in_project(path: str) -> str:
    parsed = PureWindowsPath(path)  # knows both kinds of separator
    if parsed.anchor or ".." in parsed.parts or "\0" in path or path.startswith("~"):
        raise ValueError("must be a relative path inside the project")
    return path


def _flag_file(path: str) -> str:
    """We delete this file, so a cloned config must not aim it at source code."""
    if path and not path.endswith(".flag"):
        raise ValueError('must end in ".flag", or be "" for none')
    return path


def _file_name(name: str) -> str:
    is_bare = PureWindowsPath(name).name == name and "\0" not in name
    if not is_bare or not name.endswith(".md") or name.lower() == "memory.md":
        rule = "must be the name of a .md file in the memory folder, other than MEMORY.md"
        raise ValueError(rule)
    return name


def _topic_url(url: str) -> str:
    """This address goes into each button, so it must hold no credentials."""
    url = url.strip().rstrip("/")
    if "@" in url or "?" in url:
        raise ValueError("must hold no password and no query; use notify.ntfy_token to log in")
    if url and not _TOPIC_URL.fullmatch(url):
        rule = "must be https://HOST/TOPIC, with up to 56 letters, digits, - and _ in TOPIC"
        raise ValueError(rule)
    return url


def _access_token(token: str) -> str:
    if not re.fullmatch(r"[!-~]{0,500}", token.strip()):
        raise ValueError("must be an access token, as `ntfy token add` prints it")
    return token.strip()


Word = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=500)]
ProjectPath = Annotated[str, AfterValidator(_in_project)]


class _Table(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)


class Gate(_Table):
    mode: Literal["queries", "once", "always", "on-request", "off"] = "always"
    unattended: bool = False
    after_compaction: Literal["clear", "keep"] = "clear"
    consent: Literal["plain", "words"] = "plain"
    approve_words: Annotated[list[Word], Field(min_length=1)] = [
        "go ahead", "do it", "go right ahead", "proceed", "go for it", "ship it", "make it so",
        "approved", "I approve",
        "vas-y", "allez-y", "fais-le", "faites-le", "fonce", "exécute", "feu vert",
        "執行", "可以執行了", "動手", "開工", "批准",
    ]  # fmt: skip
    hold_words: list[Word] = [
        "hold", "hold on", "hold off", "plan first", "wait",
        "attends", "attendez", "plan d'abord",
        "查照", "等等", "等一下",
    ]  # fmt: skip
    allow_paths: list[Word] = []
    allow_commands: list[Word] = []
    allow_tools: list[Word] = []
    workspace_flag: Annotated[ProjectPath, AfterValidator(_flag_file)] = "scripts/_pending.flag"
    tasks_files: list[ProjectPath] = ["tasks.md", "dev/tasks.md"]


class Questions(_Table):
    file: Annotated[Word, AfterValidator(_file_name)] = "user-question-registry.md"
    interrupt: Literal["defer", "allow"] = "defer"
    wake: bool = True


class Ledger(_Table):
    root: ProjectPath = "threads"


class Notify(_Table):
    urls: list[Word] = []
    ntfy: Annotated[str, AfterValidator(_topic_url)] = ""
    ntfy_token: Annotated[str, AfterValidator(_access_token)] = ""

    @property
    def destinations(self) -> list[str]:
        return [url for url in dict.fromkeys([self.ntfy, *self.urls]) if url]


class Config(_Table):
    """What a project's file may set, and what a session may keep."""

    language: Literal["en", "fr", "zh-TW"] = "en"
    gate: Gate = Gate()
    questions: Questions = Questions()
    ledger: Ledger = Ledger()


class UserConfig(Config):
    """`notify` holds secrets, and a cloned project must not choose who hears of it."""

    notify: Notify = Notify()


def validate(texts: dict[str, str | None], user_file: str) -> tuple[UserConfig, list[str]]:
    """The good keys of all files, a later one's over an earlier one's, and each bad key's message.

    None stands for a file that could not be read. Whatever hides a file's `mode` leaves the gate
    on, even if an earlier file switched it off.
    """
    merged: dict[str, Any] = {"gate": {}}
    problems: list[str] = []
    for path, text in texts.items():
        data = _parsed(path, text, problems)
        if data is None:
            merged["gate"].pop("mode", None)
            continue
        if path != user_file and data.pop("notify", None) is not None:
            problems.append(
                f"{path}: notify is ignored, since a project must not choose where its questions "
                f"go. Put it in {user_file}."
            )
        for keys, error in _errors(data).items():
            problems.append(f"{path}: {'.'.join(keys)} {_explain(keys, error)}")
            _table_of(keys, data).pop(keys[-1])
            if keys in (("gate",), ("gate", "mode")):
                merged["gate"].pop("mode", None)
        for name, value in data.items():
            merged[name] = merged.get(name, {}) | value if isinstance(value, dict) else value
    if "approve_words" in merged["gate"]:  # whoever names the words wants just those
        merged["gate"].setdefault("consent", "words")
    return UserConfig.model_validate(merged), problems


def _parsed(path: str, text: str | None, problems: list[str]) -> dict[str, Any] | None:
    if text is None:
        return None
    try:
        return _without_case(tomllib.loads(text), UserConfig())
    except (ValueError, RecursionError) as error:
        problems.append(f"{path} is not valid TOML ({error}), so it is ignored and the gate is on.")
        return None


def _errors(data: dict[str, Any]) -> dict[tuple[str, ...], ErrorDetails]:
    """One for each bad key, such as ("gate", "mode")."""
    try:
        UserConfig.model_validate(data)
    except ValidationError as invalid:
        return {tuple(map(str, error["loc"][:2])): error for error in invalid.errors()}
    return {}


def _table_of(keys: tuple[str, ...], data: dict[str, Any]) -> dict[str, Any]:
    table: dict[str, Any] = data[keys[0]] if len(keys) > 1 else data
    return table


def _without_case(data: dict[str, Any], table: BaseModel) -> dict[str, Any]:
    """`Mode = "Off"` can mean one thing only."""
    folded = {key.lower(): value for key, value in data.items()}
    for key, field in type(table).model_fields.items():
        value = folded.get(key)
        if isinstance(value, dict) and isinstance(field.default, BaseModel):
            folded[key] = _without_case(value, field.default)
        elif isinstance(value, str) and get_origin(field.annotation) is Literal:
            spellings = {name.lower(): name for name in get_args(field.annotation)}
            folded[key] = spellings.get(value.lower(), value)
    return folded


def _explain(keys: tuple[str, ...], error: ErrorDetails) -> str:
    table = keys[0]
    name = keys[-1]
    if len(keys) > 1 and name in UserConfig.model_fields:
        cure = f'leave out "{name}."' if name == table else "move it to the top of the file"
        return f"is ignored, since its line stands under [{table}]: {cure}."
    if error["type"] == "extra_forbidden":
        allowed = _table_of(keys, UserConfig().model_dump())
        return f"is not a key, and is ignored. Allowed: {', '.join(allowed)}."
    rule = error["msg"].removeprefix("Value error, ").replace("Input should", "should")
    if "valid dictionary" in rule:
        rule = "should be a table"
    is_secret = keys[0] == "notify"
    shown = "wrong" if is_secret else one_line(repr(error["input"]), 60)
    return f"is {shown}, and is ignored: it {rule[0].lower()}{rule[1:]}."
