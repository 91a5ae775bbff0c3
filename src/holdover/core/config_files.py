"""Reads the user's config and the project's."""

import os

from holdover import __version__
from holdover.core import config, files
from holdover.core.store import Store
from holdover.errors import HoldoverError

MAX_CONFIG = 100_000


def load(folder: str, cache: Store) -> tuple[dict[str, object], list[str]]:
    """The keys that are set, the project's over the user's, and a message for each mistake."""
    sources, problems = _sources(folder)
    texts: dict[str, str | None] = {}
    for path in sources:
        try:
            if text := files.read_text(path, MAX_CONFIG):
                texts[path] = text
        except HoldoverError as error:
            texts[path] = None
            problems.append(f"{error.cause} It is ignored and the gate is on: {error.hint}.")
    if not texts:
        return {}, problems
    values, mistakes = _validated(texts, cache)
    return values, problems + mistakes


def _sources(folder: str) -> tuple[list[str], list[str]]:
    """The files to read, and why one is left out. A cloned repository may bring any link."""
    users = config.user_file()
    projects = config.project_file(folder)
    target = os.path.realpath(projects)
    if files.is_inside(target, folder):
        return [users, projects], []
    if not os.path.exists(target) or target == os.path.realpath(users):
        return [users], []
    cause = f"{projects} is a link that leaves the project, and is ignored"
    return [users], [f"{cause}: put the file itself there."]


def _validated(texts: dict[str, str | None], cache: Store) -> tuple[dict[str, object], list[str]]:
    name = f"config-{__version__}"  # releases judge a text differently, and may share a machine
    match cache.record(name):
        case {"values": dict(values), "problems": list(problems), "source": cached_texts}:
            if cached_texts == texts:
                return values, problems
    from holdover.core.config_schema import validate  # pydantic costs as much as ten hooks

    values, problems = validate(texts)
    try:
        cache.put(name, {"source": texts, "values": values, "problems": problems})
    except HoldoverError:
        pass  # a read-only cache only costs time
    return values, problems
