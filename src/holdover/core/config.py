"""Reads the user's config and the project's.

pydantic costs as much as three hooks, so it runs only when a text has changed. The cache keeps
nothing of `notify`: whoever sends a signal reads that from the user's file.
"""

import os
from dataclasses import dataclass, field
from pathlib import Path
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any, cast

from holdover.core import files, store
from holdover.errors import HoldoverError
from holdover.host import client

if TYPE_CHECKING:
    from holdover.core.config_schema import Config, Notify, UserConfig

MAX_CONFIG = 100_000
MODES = ("always", "once", "queries", "on-request", "off")
WORKSPACE_FLAG = "scripts/_pending.flag"
REGISTRY = "user-question-registry.md"


@dataclass
class Settings:
    """A validated config, as plain data."""

    values: dict[str, Any] = field(default_factory=dict)
    problems: list[str] = field(default_factory=list)
    sets_language: bool = False
    sets_mode: bool = False
    destinations: list[str] = field(default_factory=list)  # the checksum of each one's URL
    source: str = ""  # the checksum of the texts, and of the model that has judged them

    def as_config(self) -> "Config":
        """With the model's attributes, but without loading it."""
        tables = {
            name: SimpleNamespace(**value) if isinstance(value, dict) else value
            for name, value in self.values.items()
        }
        return cast("Config", SimpleNamespace(**tables))


_CACHE = store.Table("config", Settings)
_DATA = store.Table("data file", Settings)


def user_file() -> str:
    return os.path.join(client.config_dir(), "holdover.toml")


def project_file(folder: str) -> str:
    return os.path.join(folder, ".claude", "holdover.toml")


def load(folder: str, mode: str = "") -> Settings:
    """The session's own `mode` wins over the files', and theirs over the plugin's option."""
    sources, left_out = _sources(folder)
    texts, unreadable = _read(sources)
    settings = _cached(folder, texts)
    settings.problems = [*left_out, *unreadable, *settings.problems]
    plugins_mode = client.plugin_option("gate")
    if plugins_mode and plugins_mode not in MODES:
        modes = ", ".join(MODES)
        settings.problems.append(
            f"The plugin's gate option is ignored: it should be one of {modes}."
        )
    if not (settings.sets_mode or settings.problems):  # a mistake in the config leaves the gate on
        mode = mode or plugins_mode
    if mode:
        settings.values["gate"]["mode"] = mode
    return settings


def data_file(path: Path) -> dict[str, Any]:
    """One of the gate's own TOML files. To parse it would take a held call a tenth of its time."""
    text = path.read_text("utf-8")
    cached = _DATA.get(store.MACHINE, path.name)
    if cached.source != files.checksum(text):
        import tomllib

        cached = Settings(tomllib.loads(text), source=files.checksum(text))
        if store.exists():
            _DATA.put(store.MACHINE, cached, path.name)
    return cached.values


def notify() -> "Notify":
    texts, _ = _read([user_file()])
    return _validate(texts)[0].notify


def _sources(folder: str) -> tuple[list[str], list[str]]:
    """The files to read, and why one is left out. A cloned repository may bring any link."""
    users = user_file()
    projects = project_file(folder)
    target = os.path.realpath(projects)
    if files.is_inside(target, folder):
        return [users, projects], []
    if not os.path.exists(target) or target == os.path.realpath(users):
        return [users], []
    cause = f"{projects} is a link that leaves the project, and is ignored"
    return [users], [f"{cause}: put the file itself there."]


def _read(sources: list[str]) -> tuple[dict[str, str | None], list[str]]:
    texts: dict[str, str | None] = {}
    problems = []
    for path in sources:
        try:
            texts[path] = files.read_text(path, MAX_CONFIG)
        except HoldoverError as error:
            texts[path] = None
            problems.append(f"{error.cause} It is ignored and the gate is on: {error.hint}.")
    return texts, problems


def _cached(folder: str, texts: dict[str, str | None]) -> Settings:
    model_file = str(Path(__file__).with_name("config_schema.py"))
    source = files.checksum(repr([texts, files.read_text(model_file)]))
    settings = _CACHE.get(folder)
    if settings.source != source:
        model, problems = _validate(texts)
        settings = Settings(
            values=model.model_dump(exclude={"notify"}),
            problems=problems,
            sets_language="language" in model.model_fields_set,
            sets_mode="mode" in model.gate.model_fields_set,
            destinations=list(map(files.checksum, model.notify.destinations)),
            source=source,
        )
        if store.exists():
            _CACHE.put(folder, settings)
    return settings


def _validate(texts: dict[str, str | None]) -> tuple["UserConfig", list[str]]:
    from holdover.core.config_schema import validate

    return validate(texts, user_file())


# Each settings file as it was before our first install, so that `uninstall` can give it back.


@dataclass
class Original:
    text: str | None = None  # None if there was no file


ORIGINALS = store.Table("settings before", Original)
