"""Questions about paths. They are plain strings: the frequent hooks cannot afford pathlib."""

import os

_SAFE_IN_NAME = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_"


def is_inside(path: str, folder: str) -> bool:
    """Whether `path` is `folder` or lies below it. Both must be resolved already."""
    path = os.path.normcase(path)
    folder = os.path.normcase(folder)
    return path == folder or path.startswith(folder.rstrip(os.sep) + os.sep)


def is_possible(path: str) -> bool:
    """Whether the system would take this for a path at all."""
    try:
        return 0 < len(os.fsencode(path)) <= 4096 and "\0" not in path
    except UnicodeEncodeError:
        return False


def upward(folder: str) -> list[str]:
    """The folder, then each of its parents."""
    chain = [folder]
    while (parent := os.path.dirname(chain[-1])) != chain[-1]:
        chain.append(parent)
    return chain


def lock_file(path: str) -> str:
    return os.path.join(os.path.dirname(path), f".{os.path.basename(path)}.lock")


def draft_file(path: str) -> str:
    return os.path.join(os.path.dirname(path), f".{os.path.basename(path)}.tmp")


def stamp(path: str) -> str:
    """A value that changes when the file does, and is empty if there is none."""
    try:
        info = os.stat(path)
    except OSError:
        return ""
    return f"{info.st_ino}:{info.st_size}:{info.st_mtime_ns}:{info.st_ctime_ns}"


def checksum(text: str) -> str:
    """Eight hex digits that tell texts apart. Not for secrets, nor against an adversary."""
    from zlib import crc32  # a shared library that the most frequent hooks need not load

    return f"{crc32(text.encode('utf-8', 'surrogatepass')):08x}"


def safe_name(name: str) -> str:
    """A file name that stands for `name` alone, and cannot lead out of its folder."""
    kept = "".join(char for char in name[:80] if char in _SAFE_IN_NAME)
    if name and kept == name:
        return name
    return f"{kept[:40]}.{checksum(name)}".lstrip(".")
