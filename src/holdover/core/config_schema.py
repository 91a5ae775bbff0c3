"""Validates a config against the keys that `config` declares, and words a message for what does not fit."""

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

from holdover.core import config
from holdover.text.display import one_line


def _in_project(path: str) -> str:
    parsed = PureWindowsPath(path)  # knows both kinds of separator
    if parsed.anchor or ".." in parsed.parts or "\0" in path or path.startswith("~"):
        raise ValueError("must be a relative path inside the project")
    return path


def _flag_file(path: str) -> str:
    if path and not path.endswith(
        ".flag"
    ):  # we delete this file, so a cloned config must not aim it at source code
        raise ValueError('must end in ".flag", or be "" for none')
    return path


def _file_name(name: str) -> str:
    if (
        PureWindowsPath(name).name != name
        or not name.endswith(".md")
        or name.lower() == "memory.md"
        or "\0" in name
    ):
        raise ValueError(
            "must be the name of a .md file in the memory folder, other than MEMORY.md"
        )
    return name


_Word = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=500)]
_ProjectPath = Annotated[str, AfterValidator(_in_project)]
_TYPES = {
    "Literal": Literal,
    "Words": list[_Word],
    "SomeWords": Annotated[list[_Word], Field(min_length=1)],
    "ProjectPath": _ProjectPath,
    "ProjectPaths": list[_ProjectPath],
    "FileName": Annotated[_Word, AfterValidator(_file_name)],
    "FlagFile": Annotated[_ProjectPath, AfterValidator(_flag_file)],
}


def _model(table: type) -> type[BaseModel]:
    """A key with no default is a table of its own."""
    fields: dict[str, Any] = {}
    for name, kind in get_type_hints(table, vars(config) | _TYPES, {}, include_extras=True).items():
        if hasattr(table, name):
            default = getattr(table, name)
            fields[name] = kind, list(default) if isinstance(default, tuple) else default
        else:
            fields[name] = (inner := _model(kind)), inner()
    return create_model(
        table.__name__, __config__=ConfigDict(extra="forbid", strict=True), **fields
    )


Schema = _model(config.Config)


def flatten(data: dict[str, Any]) -> dict[str, Any]:
    """{"gate": {"mode": …}} as {"gate.mode": …}."""
    flat = {key: value for key, value in data.items() if not isinstance(value, dict)}
    return flat | {
        f"{table}.{k}": v
        for table, keys in data.items()
        if table not in flat
        for k, v in keys.items()
    }


def validate(texts: dict[str, str | None]) -> tuple[dict[str, Any], list[str]]:
    """The good keys of each file, and a message for each bad one. None stands for a file that could not be read.

    Whatever hides a file's `mode` leaves the gate on, even if an earlier file switched it off.
    """
    values: dict[str, Any] = {}
    problems = []
    for path, text in texts.items():
        try:
            data = None if text is None else _without_case(tomllib.loads(text), Schema())
        except (ValueError, RecursionError) as error:
            problems.append(
                f"{path} is not valid TOML ({error}), so it is ignored and the gate is on."
            )
            data = None
        if data is None:
            values.pop("gate.mode", None)
            continue
        if path != config.user_file() and data.pop("notify", None) is not None:
            problems.append(
                f"{path}: notify is ignored, since it is read from {config.user_file()} only."
            )
        try:
            Schema.model_validate(data)
        except ValidationError as error:
            for place, found in {tuple(map(str, e["loc"][:2])): e for e in error.errors()}.items():
                unknown = found["type"] == "extra_forbidden"
                problems.append(
                    f"{path}: {'.'.join(place)} {_explain(place, unknown, found['msg'], found['input'])}"
                )
                del (data[place[0]] if place[1:] else data)[place[-1]]
                if place in (("gate",), ("gate", "mode")):
                    values.pop("gate.mode", None)
        values |= flatten(Schema.model_validate(data).model_dump(exclude_unset=True))
    return values, problems


def _without_case(data: dict[str, Any], table: BaseModel) -> dict[str, Any]:
    """`Mode = "Off"` can mean one thing only."""
    folded = {key.lower(): value for key, value in data.items()}
    for key, field in type(table).model_fields.items():
        value = folded.get(key)
        if isinstance(value, dict) and isinstance(field.default, BaseModel):
            folded[key] = _without_case(value, field.default)
        elif isinstance(value, str) and get_origin(field.annotation) is Literal:
            folded[key] = next(
                (name for name in get_args(field.annotation) if name.lower() == value.lower()),
                value,
            )
    return folded


def _explain(place: tuple[str, ...], unknown: bool, message: str, value: object) -> str:
    if unknown:
        table = getattr(Schema(), place[0]) if place[1:] else Schema()
        return f"is not a key, and is ignored. Allowed: {', '.join(type(table).model_fields)}."
    rule = message.removeprefix("Value error, ").replace("Input should", "should")
    rule = "should be a table" if "valid dictionary" in rule else rule
    shown = (
        "wrong" if place[0] == "notify" else one_line(repr(value), 60)
    )  # its URLs hold passwords
    return f"is {shown}, and is ignored: it {rule[0].lower()}{rule[1:]}."
