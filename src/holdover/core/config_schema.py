"""The config's one model, and messages for what does not fit it."""

import tomllib
from pathlib import PureWindowsPath
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, StringConstraints, ValidationError

from holdover.core import config
from holdover.text.display import one_line


def _in_project(path: str) -> str:
    parsed = PureWindowsPath(path)  # knows both kinds of separator
    if parsed.anchor or ".." in parsed.parts or "\0" in path or path.startswith("~"):
        raise ValueError("must be a relative path inside the project")
    return path


def _flag_file(path: str) -> str:
    if path and not path.endswith(".flag"):  # we delete this file, so a cloned config must not aim it at source code
        raise ValueError('must end in ".flag", or be "" for none')
    return path


Word = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=500)]
ProjectPath = Annotated[str, AfterValidator(_in_project)]


class _Table(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)


class Gate(_Table):
    mode: Literal["always", "on-request", "off"] = config.Gate.mode
    unattended: bool = config.Gate.unattended
    after_compaction: Literal["clear", "keep"] = config.Gate.after_compaction
    approve_words: list[Word] = Field(default=list(config.Gate.approve_words), min_length=1)
    hold_words: list[Word] = list(config.Gate.hold_words)
    allow_paths: list[Word] = list(config.Gate.allow_paths)
    allow_commands: list[Word] = list(config.Gate.allow_commands)
    allow_tools: list[Word] = list(config.Gate.allow_tools)
    workspace_flag: Annotated[ProjectPath, AfterValidator(_flag_file)] = config.Gate.workspace_flag
    tasks_files: list[ProjectPath] = list(config.Gate.tasks_files)


class Questions(_Table):
    interrupt: Literal["defer", "allow"] = config.Questions.interrupt


class Ledger(_Table):
    root: ProjectPath = config.Ledger.root


class Schema(_Table):
    language: Literal["en", "fr", "zh-TW"] = config.Config.language
    gate: Gate = Gate()
    questions: Questions = Questions()
    ledger: Ledger = Ledger()


def flatten(data: dict[str, Any]) -> dict[str, Any]:
    """{"gate": {"mode": …}} as {"gate.mode": …}."""
    flat = {key: value for key, value in data.items() if not isinstance(value, dict)}
    return flat | {f"{table}.{k}": v for table, keys in data.items() if table not in flat for k, v in keys.items()}


def validate(texts: dict[str, str]) -> tuple[dict[str, Any], list[str]]:
    """The good keys of each file, and a message for each bad one. A mistake leaves the gate on."""
    values: dict[str, Any] = {}
    problems = []
    for path, text in texts.items():
        try:
            data = _without_case(tomllib.loads(text))
        except (ValueError, RecursionError) as error:
            problems.append(f"{path} is not valid TOML ({error}), so it is ignored and the gate is on.")
            values.pop("gate.mode", None)
            continue
        try:
            Schema.model_validate(data)
        except ValidationError as error:
            for place, found in {tuple(map(str, e["loc"][:2])): e for e in error.errors()}.items():
                unknown = found["type"] == "extra_forbidden"
                problems.append(f"{path}: {'.'.join(place)} {_explain(place, unknown, found['msg'], found['input'])}")
                del (data[place[0]] if place[1:] else data)[place[-1]]
                if place in (("gate",), ("gate", "mode")):
                    values.pop("gate.mode", None)
        values |= flatten(Schema.model_validate(data).model_dump(exclude_unset=True))
    return values, problems


def _without_case(data: dict[str, Any]) -> dict[str, Any]:
    """`Mode = "Off"` can mean one thing only."""
    folded = {key.lower(): _without_case(value) if isinstance(value, dict) else value for key, value in data.items()}
    for key in ("language", "mode", "after_compaction", "interrupt"):
        if isinstance(value := folded.get(key), str):
            folded[key] = value.lower().replace("zh-tw", "zh-TW")
    return folded


def _explain(place: tuple[str, ...], unknown: bool, message: str, value: object) -> str:
    if unknown:
        table = getattr(Schema(), place[0]) if place[1:] else Schema()
        return f"is not a key, and is ignored. Allowed: {', '.join(type(table).model_fields)}."
    rule = message.removeprefix("Value error, ").replace("Input should", "should")
    rule = "should be a table" if "valid dictionary" in rule else rule
    return f"is {one_line(repr(value), 60)}, and is ignored: it {rule[0].lower()}{rule[1:]}."
