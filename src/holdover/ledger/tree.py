"""The content of a git work tree, whether it is committed or not."""

import hashlib
import os

from holdover.core import git

GENERATED = frozenset(".git __pycache__ node_modules .venv .mypy_cache .pytest_cache .ruff_cache .hypothesis".split())


class Tree:
    def __init__(self, files: dict[str, str], untracked: set[str]) -> None:
        self.files = files  # each file that git does not ignore, and the name that git would give its content
        self.untracked = untracked


def commit(top: str) -> str:
    return (git.output(top, "rev-parse", "--short=10", "HEAD") or b"").decode().strip()


def read(top: str) -> Tree | None:
    """The index names most contents already, so only files that differ from it are read. Nothing is written."""
    options = (("--stage",), ("--modified",), ("--others", "--exclude-standard"))
    listings = [git.output(top, "ls-files", "-z", *each) for each in options]
    if None in listings:
        return None
    staged, modified, others = (os.fsdecode(listing or b"").split("\0")[:-1] for listing in listings)
    files = {line.partition("\t")[2]: line.split(" ", 2)[1] for line in staged}
    untracked = {name for name in others if GENERATED.isdisjoint(name.split("/"))}
    plain = []
    for name in sorted({*modified, *untracked}):
        path = os.path.join(top, name)
        if os.path.islink(path):
            target = os.fsencode(os.readlink(path))
            files[name] = hashlib.sha1(b"blob %d\0%b" % (len(target), target)).hexdigest()
        elif os.path.isdir(path):  # a repository within this one
            files[name.rstrip("/")] = (git.output(path, "rev-parse", "HEAD") or b"").decode().strip()
        elif os.path.isfile(path) and os.access(path, os.R_OK) and "\n" not in name:
            plain.append(name)
        else:
            files.pop(name, None)
    listed = os.fsencode("".join(f"./{name}\n" for name in plain))
    if (hashes := git.output(top, "hash-object", "--stdin-paths", stdin=listed) if plain else b"") is None:
        return None
    return Tree(files | dict(zip(plain, hashes.decode().split(), strict=True)), untracked)
