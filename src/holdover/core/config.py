"""The config's keys, each with its type and default. `config_schema` validates against these."""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import Literal

from holdover.host import client

# `config_schema` gives each of these names its constraints.
Words = Sequence[str]
SomeWords = Sequence[str]
ProjectPaths = Sequence[str]
ProjectPath = str
FlagFile = str
FileName = str
TopicUrl = str
AccessToken = str

MODES = ("always", "once", "queries", "on-request", "off")


class Gate:
    mode: Literal["queries", "once", "always", "on-request", "off"] = "always"
    unattended: bool = False
    after_compaction: Literal["clear", "keep"] = "clear"
    consent: Literal["plain", "words"] = "plain"
    approve_words: SomeWords = (
        "go ahead", "do it", "go right ahead", "proceed", "go for it", "ship it", "make it so",
        "approved", "I approve",
        "vas-y", "allez-y", "fais-le", "faites-le", "fonce", "exécute", "feu vert",
        "執行", "可以執行了", "動手", "開工", "批准",
    )  # fmt: skip
    hold_words: Words = (
        "hold", "hold on", "hold off", "plan first", "wait",
        "attends", "attendez", "plan d'abord",
        "查照", "等等", "等一下",
    )  # fmt: skip
    allow_paths: Words = ()
    allow_commands: Words = ()
    allow_tools: Words = ()
    workspace_flag: FlagFile = "scripts/_pending.flag"
    tasks_files: ProjectPaths = ("tasks.md", "dev/tasks.md")


class Questions:
    file: FileName = "user-question-registry.md"
    interrupt: Literal["defer", "allow"] = "defer"
    wake: bool = True


class Notify:
    """Read from the user's config only: a cloned project must not choose who hears of it."""

    urls: Words = ()
    ntfy: TopicUrl = ""
    ntfy_token: AccessToken = ""

    @property
    def destinations(self) -> list[str]:
        return [url for url in dict.fromkeys([self.ntfy, *self.urls]) if url]

    @property
    def is_set(self) -> bool:
        return bool(self.ntfy or self.urls)


class Ledger:
    root: ProjectPath = "threads"


class Config:
    language: Literal["en", "fr", "zh-TW"] = "en"
    gate: Gate
    questions: Questions
    ledger: Ledger
    notify: Notify

    def __init__(self, values: dict[str, object]) -> None:
        """`values` holds the validated keys that the user set, such as "gate.mode"."""
        self.gate = Gate()
        self.questions = Questions()
        self.ledger = Ledger()
        self.notify = Notify()
        for key, value in values.items():
            table, _, name = key.rpartition(".")
            setattr(getattr(self, table) if table else self, name, value)
        if "gate.approve_words" in values and "gate.consent" not in values:
            self.gate.consent = "words"  # whoever names the words wants just those
        self.language_is_set = "language" in values


def user_file() -> str:
    return os.path.join(client.config_dir(), "holdover.toml")


def project_file(folder: str) -> str:
    return os.path.join(folder, ".claude", "holdover.toml")
