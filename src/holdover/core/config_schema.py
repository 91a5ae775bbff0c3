"""Validates a config against the keys that `config` declares, and words what does not fit."""

import re
import tomllib
from pathlib import PureWindowsPath
from typing import Annotated, Any, Literal, get_args, get_origin, get_type_hints

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    StringConstraints,
    ValidationError,
    create_model,
)
from pydantic_core import ErrorDetails

from holdover.core import config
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


_Word = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=500)]
_ProjectPath = Annotated[str, AfterValidator(_in_project)]
_CONSTRAINED = {
    "Words": list[_Word],
    "SomeWords": Annotated[list[_Word], Field(min_length=1)],
    "ProjectPath": _ProjectPath,
    "ProjectPaths": list[_ProjectPath],
    "FileName": Annotated[_Word, AfterValidator(_file_name)],
    "FlagFile": Annotated[_ProjectPath, AfterValidator(_flag_file)],
    "TopicUrl": Annotated[str, AfterValidator(_topic_url)],
    "AccessToken": Annotated[str, AfterValidator(_access_token)],
}


def _model(table: type) -> type[BaseModel]:
    """A key with no default is a table of its own."""
    fields: dict[str, Any] = {}
    kinds = get_type_hints(table, vars(config) | _CONSTRAINED, {}, include_extras=True)
    for name, kind in kinds.items():
        if hasattr(table, name):
            default = getattr(table, name)
            fields[name] = kind, list(default) if isinstance(default, tuple) else default
        else:
            inner = _model(kind)
            fields[name] = inner, inner()
    strict = ConfigDict(extra="forbid", strict=True)
    return create_model(table.__name__, __config__=strict, **fields)


Schema = _model(config.Config)


def flatten(data: dict[str, Any]) -> dict[str, Any]:
    """{"gate": {"mode": …}} as {"gate.mode": …}."""
    flat = {}
    for name, value in data.items():
        if isinstance(value, dict):
            flat.update({f"{name}.{key}": inner for key, inner in value.items()})
        else:
            flat[name] = value
    return flat


def validate(texts: dict[str, str | None]) -> tuple[dict[str, Any], list[str]]:
    """The good keys of each file, and a message for each bad one.

    None stands for a file that could not be read. Whatever hides a file's `mode` leaves the gate
    on, even if an earlier file switched it off.
    """
    values: dict[str, Any] = {}
    problems: list[str] = []
    for path, text in texts.items():
        data = _parsed(path, text, problems)
        if data is None:
            values.pop("gate.mode", None)
            continue
        if path != config.user_file() and data.pop("notify", None) is not None:
            problems.append(
                f"{path}: notify is ignored, since a project must not choose where its questions "
                f"go. Put it in {config.user_file()}."
            )
        for keys, error in _errors(data).items():
            problems.append(f"{path}: {'.'.join(keys)} {_explain(keys, error)}")
            _table_of(keys, data).pop(keys[-1])
            if keys in (("gate",), ("gate", "mode")):
                values.pop("gate.mode", None)
        values |= flatten(Schema.model_validate(data).model_dump(exclude_unset=True))
    return values, problems


def _parsed(path: str, text: str | None, problems: list[str]) -> dict[str, Any] | None:
    if text is None:
        return None
    try:
        return _without_case(tomllib.loads(text), Schema())
    except (ValueError, RecursionError) as error:
        problems.append(f"{path} is not valid TOML ({error}), so it is ignored and the gate is on.")
        return None


def _errors(data: dict[str, Any]) -> dict[tuple[str, ...], ErrorDetails]:
    """One for each bad key, such as ("gate", "mode")."""
    try:
        Schema.model_validate(data)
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
    if len(keys) > 1 and name in Schema.model_fields:
        cure = f'leave out "{name}."' if name == table else "move it to the top of the file"
        return f"is ignored, since its line stands under [{table}]: {cure}."
    if error["type"] == "extra_forbidden":
        allowed = _table_of(keys, Schema().model_dump())
        return f"is not a key, and is ignored. Allowed: {', '.join(allowed)}."
    rule = error["msg"].removeprefix("Value error, ").replace("Input should", "should")
    if "valid dictionary" in rule:
        rule = "should be a table"
    is_secret = keys[0] == "notify"
    shown = "wrong" if is_secret else one_line(repr(error["input"]), 60)
    return f"is {shown}, and is ignored: it {rule[0].lower()}{rule[1:]}."
