"""The content of a git work tree, whether it is committed or not."""

import hashlib
import os
import re
import stat
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from holdover.core import git, git_status
from holdover.core.files import stamp
from holdover.ledger.file_hashes import FileHashes

# By each file's name from the top of the tree: its mode, a blank, and the hash of its content.
Listing = dict[str, str]
_PLAIN = "100644"
_EXECUTABLE = "100755"
_LINK = "120000"
_SUBMODULE = "160000"
# A row of `git ls-files --stage`: its entry and its name.
_ROW = r"(\d+ \w+) \d\t([^\0]*)"
# A row of which `git status` may not tell the truth: a submodule, or one with another tag than H.
# Such a tag marks a file that is in a conflict, skip-worktree or assume-unchanged.
_DOUBTFUL_ROW = rf"\0(?:[^H] |H (?={_SUBMODULE})){_ROW}"


@dataclass
class Tree:
    """All that git does not ignore, the files of submodules included.

    The index is kept as git lists it, since taking 100,000 rows apart costs more than all else.
    """

    index: str = ""
    on_disk: Listing = field(default_factory=dict)  # overrides the index; "" if a file is gone
    untracked: set[str] = field(default_factory=set)
    inner_repositories: list[str] = field(default_factory=list)
    changed_modes: set[str] = field(default_factory=set)  # where the index says otherwise

    def files(self) -> Listing:
        files = {name: entry for entry, name in re.findall(_ROW, self.index)} | self.on_disk
        return {name: entry for name, entry in files.items() if entry}

    def names_under(self, prefix: str) -> set[str]:
        in_index = re.findall(rf"\t({re.escape(prefix)}[^\0]*)", self.index)
        return {*in_index, *(name for name in self.on_disk if name.startswith(prefix))}


def read(top: Path, hashes: FileHashes, timeout: float | None) -> Tree:
    """The index has most hashes already, so only the other files are read. Raises GitError."""
    status = git_status.read(str(top), timeout)
    index = git_status.index(str(top), timeout)
    doubtful = {name: entry for entry, name in re.findall(_DOUBTFUL_ROW, f"\0{index}")}
    tree = Tree(index, untracked={*status.untracked, *_in_absent_submodules(top, doubtful)})
    in_index = dict.fromkeys(tree.untracked, "") | status.unstaged | doubtful
    _read_from_disk(tree, top, in_index, hashes, timeout)
    for folder in tree.inner_repositories:
        path = str(top / folder)
        if git.main_tree(path) == path:  # a linked worktree in here is other work
            inner = read(top / folder, hashes, timeout)
            tree.on_disk.update(_under(folder, inner.files()))
            tree.untracked.update(f"{folder}/{name}" for name in inner.untracked)
    return tree


def head(top: Path) -> str:
    """The commit that is checked out, or "" if there is none."""
    return (git.output(str(top), "rev-parse", "--verify", "HEAD") or b"").decode().strip()


def committed(top: Path, commit: str) -> Listing:
    """What `read` would give in a clean checkout of that commit."""
    listed = os.fsdecode(git.output(str(top), "ls-tree", "-r", "-z", commit) or b"")
    files = {}
    for mode, content, name in re.findall(r"(\d+) \w+ (\w+)\t([^\0]*)\0", listed):
        if mode == _SUBMODULE and (top / name / ".git").exists():
            files.update(_under(name, committed(top / name, content)))
        else:
            files[name] = f"{mode} {content}"
    return files


def as_in_format_2(top: Path, tree: Tree, current: Listing) -> Listing:
    """Format 2 listed no modes, and a submodule by its commit alone.

    An uncommitted change to either is left in, so that it counts as a change all the same.
    """
    files = {name: entry.partition(" ")[2] for name, entry in current.items()}
    files.update({name: current[name] for name in tree.changed_modes if name in current})
    for folder in tree.inner_repositories:
        files[folder] = head(top / folder)
        for name, entry in _under(folder, committed(top / folder, "HEAD")).items():
            if current.get(name) == entry:
                del files[name]
    return files


def mode_of(info: os.stat_result) -> str:
    if stat.S_ISLNK(info.st_mode):
        return _LINK
    return _EXECUTABLE if os.name == "posix" and info.st_mode & stat.S_IXUSR else _PLAIN


def hash_of_link(path: Path) -> str:
    target = os.fsencode(os.readlink(path))
    return hashlib.sha1(b"blob %d\0%b" % (len(target), target)).hexdigest()


def _in_absent_submodules(top: Path, entries: Listing) -> Iterator[str]:
    """Git lists no file that was put in the folder of a submodule that is not checked out."""
    for name, entry in entries.items():
        if entry.startswith(_SUBMODULE) and not (top / name / ".git").exists():
            yield from (f"{name}/{inner}" for inner in git_status.walk(str(top / name)))


def _read_from_disk(
    tree: Tree,
    top: Path,
    index_entries: Listing,
    hashes: FileHashes,
    timeout: float | None,
) -> None:
    """With plain strings for paths, which is much quicker for thousands of files."""
    modes = {}
    for name, in_index in index_entries.items():
        path = f"{top}/{name}"
        tree.on_disk[name] = ""
        try:
            info = os.lstat(path)
        except OSError:
            continue
        if stat.S_ISLNK(info.st_mode):
            tree.on_disk[name] = f"{_LINK} {hash_of_link(Path(path))}"
        elif stat.S_ISDIR(info.st_mode):
            _note_folder(tree, top, name.rstrip("/"), in_index)
        elif stat.S_ISREG(info.st_mode) and os.access(path, os.R_OK):
            modes[name] = _mode_to_commit(info, in_index)
            if in_index and not in_index.startswith(modes[name]):
                tree.changed_modes.add(name)
        else:
            tree.on_disk[name] = f"unreadable {stamp(path)}"
    files = [f"{top}/{name}" for name in modes]
    contents = hashes.of(files, partial(_hash_as_git_would, top, timeout))
    for (name, mode), content in zip(modes.items(), contents, strict=True):
        tree.on_disk[name] = f"{mode} {content}"


def _note_folder(tree: Tree, top: Path, name: str, in_index: str) -> None:
    if (top / name / ".git").exists():
        tree.inner_repositories.append(name)
    elif in_index.startswith(_SUBMODULE):  # it is not checked out
        tree.on_disk[name] = in_index


def _mode_to_commit(info: os.stat_result, in_index: str) -> str:
    """Windows has no x bit, so there git keeps the mode that it had."""
    if os.name != "posix" and in_index:
        return in_index.partition(" ")[0]
    return mode_of(info)


def _hash_as_git_would(top: Path, timeout: float | None, files: list[str]) -> list[str]:
    """Git applies its filters, such as for line ends, so that a commit changes no hash."""
    escapes = str.maketrans({"\\": "\\\\", '"': '\\"', "\n": "\\n", "\r": "\\r"})
    names = [Path(file).relative_to(top).as_posix() for file in files]
    quoted = os.fsencode("".join(f'"{name.translate(escapes)}"\n' for name in names))
    arguments = ("--work-tree=.", "hash-object", "--stdin-paths")
    hashed = git.run(str(top), *arguments, stdin=quoted, timeout=timeout)
    return hashed.decode().split()


def _under(folder: str, files: Listing) -> Listing:
    return {f"{folder}/{name}": entry for name, entry in files.items()}
