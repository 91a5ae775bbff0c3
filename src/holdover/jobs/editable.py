"""Makes a night's Python import the worktree's code.

After `pip install -e .`, it imports the user's checkout from any folder, so a check would pass
whatever the night had done.
"""

import json
import os
from collections.abc import Iterator, Sequence
from importlib.metadata import distributions
from pathlib import Path
from urllib.parse import urlparse
from urllib.request import url2pathname

from holdover.core import files, git
from holdover.jobs.job import Job
from holdover.ledger.items import command_words

# From the folder above a program's: an environment, Debian's Python, pyenv, and Windows
_SITES = (
    "lib/python*/site-packages",
    "lib/python*/dist-packages",
    "versions/*/lib/python*/site-packages",
    "Lib/site-packages",
)


def redirect_imports(job: Job) -> None:
    """For the agent and the check, which both get this process's environment."""
    if not job.night.base:
        return
    if folders := _python_path(git.top(job.root), command_words(job.night.check)):
        stated = filter(None, [os.environ.get("PYTHONPATH")])
        os.environ["PYTHONPATH"] = os.pathsep.join([*folders, *stated])


def _python_path(worktree: str, check: Sequence[str]) -> list[str]:
    """The worktree's counterpart of each folder of another checkout that Python imports from."""
    programs = [Path(word).parent for word in check if os.path.isabs(word)]
    prefixes = {folder.parent for folder in [*map(Path, os.get_exec_path()), *programs]}
    sites = [site for prefix in sorted(prefixes) for each in _SITES for site in prefix.glob(each)]
    stated = filter(os.path.isabs, os.environ.get("PYTHONPATH", "").split(os.pathsep))
    imported = [*stated, *(folder for site in sites for folder in _imported_by(site))]
    found = []
    for folder in map(files.resolve, imported):
        top = git.top(folder)
        if top and git.main_tree(top) == git.main_tree(worktree):
            found.append(str(Path(worktree, os.path.relpath(folder, top))))
    return list(filter(os.path.isdir, dict.fromkeys(found)))


def _imported_by(site: Path) -> Iterator[str]:
    """A .pth file names the folder. Where setuptools uses a hook instead, it is the project's."""
    texts = (os.fsdecode(file.read_bytes()) for file in site.glob("*.pth"))
    named = [line for text in texts for line in text.splitlines() if os.path.isabs(line)]
    yield from named
    for package in distributions(path=[str(site)]):
        origin = json.loads(package.read_text("direct_url.json") or "{}")
        if origin.get("dir_info", {}).get("editable"):
            folder = url2pathname(urlparse(origin["url"]).path)
            if not any(Path(each).is_relative_to(folder) for each in named):
                yield folder
