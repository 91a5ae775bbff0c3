"""Paths, bounded reads and atomic writes."""

import codecs
import errno
import json
import os
import stat
import sys
import time
from contextlib import suppress
from unicodedata import normalize
from zlib import crc32

from holdover.errors import HoldoverError
from holdover.host import client

MAX_FILE = 4 * 2**20
MAX_LINES = 50_000
MAX_RESCUED = 16 * MAX_FILE  # what `repair` can still read
TOO_LARGE = "for a registry or a ledger, `holdover repair` moves the older part to another file"
BINARY = getattr(os, "O_BINARY", 0)
_FULL = (errno.ENOSPC, errno.EFBIG, getattr(errno, "EDQUOT", errno.ENOSPC))
_BYTE_ORDER_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
    (codecs.BOM_UTF8, "utf-8"),
)


def read_bytes(path: str, limit: int = MAX_FILE) -> bytes | None:
    """The file's content, or None if there is no such file."""
    try:
        info = os.stat(path)
        if not stat.S_ISREG(info.st_mode):  # opening a pipe would wait for ever
            raise HoldoverError(f"{path} is not a regular file.", "move it out of the way")
        if info.st_size > limit:
            cause = f"{path} has {info.st_size:,} bytes; the limit is {limit:,}."
            raise HoldoverError(cause, TOO_LARGE)
        with open(path, "rb") as file:
            return file.read()
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError as error:
        cause = f"Cannot read {path}: {error.strerror}."
        raise HoldoverError(cause, "check its owner and permissions") from error


def decode(data: bytes, path: str) -> tuple[str, bytes, str]:
    """The text, its byte-order mark, and its encoding.

    The encoding is never a guess: a wrong one would be written back.
    """
    mark, encoding = _mark_and_encoding(data)
    hint = "save it as UTF-8; Holdover has not changed it"
    try:
        text = data[len(mark) :].decode(encoding)
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start + len(mark)) + 1
        cause = f"{path}, line {line}: the text is not valid {encoding.upper()}."
        raise HoldoverError(cause, hint) from error
    if "\0" in text:
        cause = f"{path} has NUL bytes: it is binary, or UTF-16 with no byte-order mark."
        raise HoldoverError(cause, hint)
    return text, mark, encoding


def _mark_and_encoding(data: bytes) -> tuple[bytes, str]:
    for mark, encoding in _BYTE_ORDER_MARKS:
        if data.startswith(mark):
            return mark, encoding
    return b"", "utf-8"


def read_text(path: str, limit: int = MAX_FILE) -> str:
    """The file's text with plain line ends, which is empty if there is no such file."""
    text, _, _ = decode(read_bytes(path, limit) or b"", path)
    return text.replace("\r\n", "\n").replace("\r", "\n")


def read_rows(path: str) -> list[object]:
    """The JSON values of a file that has one a line. A line that was cut short is left out."""
    rows = []
    for line in (read_bytes(path) or b"").splitlines() if os.path.isfile(path) else []:
        with suppress(ValueError):
            rows.append(json.loads(line))
    return rows


def make_private_folder(folder: str) -> None:
    """Like `os.makedirs`, but every folder that it creates is the user's alone."""
    if not os.path.isdir(folder):
        if (parent := os.path.dirname(folder)) != folder:
            make_private_folder(parent)
        os.makedirs(folder, 0o700, exist_ok=True)


def write_new(path: str, data: bytes, mode: int, *, sync: bool = False) -> None:
    """Create a file afresh, never through a link that was left in its place."""
    remove(path)
    with open(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL | BINARY, mode), "wb") as file:
        file.write(data)
        if sync:
            file.flush()
            os.fsync(file.fileno())


def write_private(path: str, data: bytes, mode: int = 0o600) -> None:
    """Replace one of our own files in one step, so that neither readers nor writers need a lock."""
    draft = f"{path}.{os.getpid()}.tmp"
    try:
        make_private_folder(os.path.dirname(path))
        try:
            write_new(draft, data, mode)
            replace(draft, path)
        finally:
            remove(draft)
    except OSError as error:
        raise write_error(path, error) from error


def replace(source: str, target: str) -> None:
    """`os.replace`, with retries: Windows refuses while another program has the target open."""
    for pause in (0.01, 0.03, 0.06, 0.1, 0.2):
        try:
            return os.replace(source, target)
        except PermissionError:
            time.sleep(pause)
    return os.replace(source, target)


def remove(path: str) -> bool:
    """Delete a file, and say whether it was there."""
    try:
        os.unlink(path)
    except (FileNotFoundError, NotADirectoryError):
        return False
    return True


def delete(path: str) -> None:
    """Whatever is there, a folder too."""
    try:
        if os.path.isdir(path) and not os.path.islink(path):
            import shutil  # every hook loads this module

            shutil.rmtree(path)
        elif os.path.lexists(path):
            remove(path)
    except OSError as error:
        raise write_error(path, error) from error


def write_error(path: str, error: Exception) -> HoldoverError:
    """The refusal of the system, or of SQLite, as an error of ours, with a hint that fits it."""
    number = getattr(error, "errno", None)
    why = getattr(error, "strerror", None) or str(error)
    if number in _FULL or "full" in why:
        hint = "free some space on that disk, then try again"
    elif "locked" in why:
        hint = "end the Holdover process that hangs, then try again"
    # The sandbox refuses with EROFS on Linux, and with EPERM on macOS.
    elif number in (errno.EROFS, errno.EPERM) or (number is None and client.inside_claude()):
        hint = (
            "if Claude Code's Bash sandbox is on, it makes this folder read-only. "
            "Make the change with the Edit or Write tool, or have the user add the "
            "sandbox.excludedCommands that `holdover doctor` prints"
        )
    else:
        hint = (
            f"make {getattr(error, 'filename', None) or path} and its folder writable, "
            "or move it out of the way, then try again"
        )
    return HoldoverError(f"Cannot write {path}: {why}. The file is as it was.", hint)


# Paths


_SAFE_IN_NAME = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_"


def resolve(path: str) -> str:
    """With links resolved. On macOS, Claude Code spells `café` in NFC, and the disk may not."""
    real = os.path.realpath(path)
    if sys.platform != "darwin":
        return real
    composed = normalize("NFC", real)
    return real if os.path.exists(real) and not os.path.exists(composed) else composed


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
    return f"{crc32(text.encode('utf-8', 'surrogatepass')):08x}"


def safe_name(name: str) -> str:
    """A file name that stands for `name` alone, and cannot lead out of its folder."""
    kept = "".join(char for char in name[:80] if char in _SAFE_IN_NAME)
    if name and kept == name:
        return name
    return f"{kept[:40]}.{checksum(name)}".lstrip(".")
