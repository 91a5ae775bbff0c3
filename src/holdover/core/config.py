"""The config as the hooks use it: plain attributes, with no pydantic to load. `config_schema` validates it."""

from __future__ import annotations

import os

from holdover import __version__
from holdover.host import client
from holdover.text import files, paths
from holdover.text.errors import HoldoverError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any, Literal

    from holdover.core.store import Store

MAX_CONFIG = 100_000


class Gate:
    mode: Literal["always", "on-request", "off"] = "always"
    unattended: bool = False
    after_compaction: Literal["clear", "keep"] = "clear"
    approve_words: Sequence[str] = (
        *("go ahead", "do it", "go right ahead", "proceed", "go for it", "ship it", "make it so", "approved"),
        *("I approve", "vas-y", "allez-y", "fais-le", "faites-le", "fonce", "exécute", "feu vert"),
        *("執行", "可以執行了", "動手", "開工", "批准"),
    )
    hold_words: Sequence[str] = (
        *("hold", "hold on", "hold off", "plan first", "wait"),
        *("attends", "attendez", "plan d'abord", "查照", "等等", "等一下"),
    )
    allow_paths: Sequence[str] = ()
    allow_commands: Sequence[str] = ()
    allow_tools: Sequence[str] = ()
    workspace_flag: str = "scripts/_pending.flag"
    tasks_files: Sequence[str] = ("tasks.md", "dev/tasks.md")


class Questions:
    interrupt: Literal["defer", "allow"] = "defer"


class Ledger:
    root: str = "threads"


class Config:
    language: Literal["en", "fr", "zh-TW"] = "en"

    def __init__(self, values: dict[str, Any]) -> None:
        """`values` holds the validated keys that the user set, such as "gate.mode"."""
        self.values = values
        self.gate, self.questions, self.ledger = Gate(), Questions(), Ledger()
        for key, value in values.items():
            table, _, name = key.rpartition(".")
            setattr(getattr(self, table) if table else self, name, value)


def user_file() -> str:
    return os.path.join(client.config_dir(), "holdover.toml")


def project_file(folder: str) -> str:
    return os.path.join(folder, ".claude", "holdover.toml")


def load(folder: str, cache: Store) -> tuple[Config, list[str]]:
    """The user's config under that of the project in `folder`, and its problems. Only a changed text is validated."""
    sources, texts, problems = [user_file()], {}, []
    own = project_file(folder)
    if paths.is_inside(real := os.path.realpath(own), folder):
        sources.append(own)
    elif os.path.exists(real) and real != os.path.realpath(user_file()):  # a cloned repository may bring such a link
        problems.append(f"{own} is a link that leaves the project, and is ignored: put the file itself there.")
    for path in sources:
        try:
            if text := files.read_text(path, MAX_CONFIG):
                texts[path] = text
        except HoldoverError as error:
            problems.append(f"{error.cause} It is ignored: {error.hint}.")
    if not texts:
        return Config({}), problems
    known = cache.get("config", dict[str, object]())
    match known:
        case {"values": dict(values), "problems": list(found)} if known.get("source") == [__version__, texts]:
            pass
        case _:
            from holdover.core.config_schema import validate  # pydantic costs as much as ten frequent hooks

            values, found = validate(texts)
            try:
                cache.put("config", {"source": [__version__, texts], "values": values, "problems": found})
            except HoldoverError:
                pass  # a read-only cache only costs time
    return Config(values), problems + found
