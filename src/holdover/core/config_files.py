"""Reads the user's config and the project's."""

import os

from holdover import __version__
from holdover.core import config
from holdover.core.store import Store
from holdover.text import files, paths
from holdover.text.errors import HoldoverError

MAX_CONFIG = 100_000


def load(folder: str, cache: Store) -> tuple[dict[str, object], list[str]]:
    """The keys that are set, the project's over the user's, and a message for each mistake."""
    sources, problems = [config.user_file()], []
    own = config.project_file(folder)
    if paths.is_inside(real := os.path.realpath(own), folder):
        sources.append(own)
    elif os.path.exists(real) and real != os.path.realpath(
        sources[0]
    ):  # a cloned repository may bring such a link
        problems.append(
            f"{own} is a link that leaves the project, and is ignored: put the file itself there."
        )
    texts: dict[str, str | None] = {}
    for path in sources:
        try:
            if text := files.read_text(path, MAX_CONFIG):
                texts[path] = text
        except HoldoverError as error:
            texts[path] = None
            problems.append(f"{error.cause} It is ignored and the gate is on: {error.hint}.")
    values, found = _validated(texts, cache) if texts else ({}, [])
    return values, problems + found


def _validated(texts: dict[str, str | None], cache: Store) -> tuple[dict[str, object], list[str]]:
    """Only a changed text is validated, since loading pydantic costs as much as ten frequent hooks."""
    match cache.record("config"):
        case {"values": dict(values), "problems": list(found), "source": source} if source == [
            __version__,
            texts,
        ]:
            return values, found
    from holdover.core.config_schema import validate

    values, found = validate(texts)
    try:
        cache.put("config", {"source": [__version__, texts], "values": values, "problems": found})
    except HoldoverError:
        pass  # a read-only cache only costs time
    return values, found
