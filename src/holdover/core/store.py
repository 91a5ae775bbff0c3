"""All private state: one SQLite database of typed records, and of what each audience has seen.

The store never stops a hook. If the database cannot be written, the process goes on with a copy in
memory, and `trouble` says why. A damaged one is set aside, and `take_loss` says so once.
"""

import json
import os
import sqlite3
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, fields, is_dataclass
from functools import cache
from typing import Any, Generic, NamedTuple, TypeVar

from holdover.core import files
from holdover.errors import HoldoverError
from holdover.host import client

T = TypeVar("T", bound=Any)

VERSION = 2  # of a database into which all older state has been taken
MACHINE = "this machine"  # owns what belongs to no session, project or registry
_TABLES = (
    "records (kind, owner, key, value, PRIMARY KEY (kind, owner, key))",
    "seen (audience, topic, subject, version, time, PRIMARY KEY (audience, topic, subject))",
    # events/fast.py reads and updates this one by itself
    "calls (session PRIMARY KEY, count DEFAULT 0, last_file DEFAULT '', time DEFAULT 0, quiet)",
)
_DAMAGED = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)

patience = 10.0  # seconds to wait for another writer. The hook of a tool call lowers it


def folder(*names: str) -> str:
    return os.path.join(client.config_dir(), "holdover", *names)


class Table(Generic[T]):
    """Records of one dataclass, by owner and key. Those of the owner "" are not kept."""

    def __init__(self, kind: str, record: type[T]) -> None:
        self._kind = kind
        self._record = record

    def find(self, owner: str, key: str = "") -> T | None:
        sql = "SELECT value FROM records WHERE kind = ? AND owner = ? AND key = ?"
        return next(iter(self._select(sql, owner, key)), None)

    def get(self, owner: str, key: str = "") -> T:
        """A record with its defaults, if there is none."""
        record: T = self.find(owner, key) or self._record()
        return record

    def of(self, owner: str) -> list[T]:
        return self._select("SELECT value FROM records WHERE kind = ? AND owner = ?", owner)

    def all(self) -> list[T]:
        return self._select("SELECT value FROM records WHERE kind = ?")

    def put(self, owner: str, record: T, key: str = "") -> None:
        if owner and record != self.find(owner, key):
            with transaction():
                value = json.dumps(asdict(record))
                _run("REPLACE INTO records VALUES (?, ?, ?, ?)", self._kind, owner, key, value)
                _run("UPDATE calls SET quiet = NULL WHERE session = ?", owner)

    def drop(self, owner: str, key: str = "") -> None:
        if self.find(owner, key):
            sql = "DELETE FROM records WHERE kind = ? AND owner = ? AND key = ?"
            _write(sql, self._kind, owner, key)

    @contextmanager
    def changing(self, owner: str, key: str = "") -> Iterator[T]:
        """The record as it is now. What is assigned to it is saved, with no writer in between."""
        with transaction():
            record = self.get(owner, key)
            yield record
            self.put(owner, record, key)

    def _select(self, sql: str, *values: str) -> list[T]:
        rows = _run(sql, self._kind, *values)
        return [as_record(self._record, json.loads(value)) for (value,) in rows]


def as_record(kind: type[T], data: dict[str, Any]) -> T:
    """A field that another release did not store keeps its default."""
    types: dict[str, Any] = {field.name: field.type for field in fields(kind)}
    values = {name: value for name, value in data.items() if name in types}
    for name, value in values.items():
        if isinstance(value, dict) and is_dataclass(types[name]):
            values[name] = as_record(types[name], value)
    record: T = kind(**values)
    return record


# What an audience has seen. It is a session, a destination, or the user of a project or registry.


def seen(audience: str, topic: str) -> dict[str, str]:
    """The version of each subject."""
    sql = "SELECT subject, version FROM seen WHERE audience = ? AND topic = ?"
    return dict(_run(sql, audience, topic))


def when_seen(audience: str, topic: str, subject: str) -> float:
    sql = "SELECT time FROM seen WHERE audience = ? AND topic = ? AND subject = ?"
    return max((when for (when,) in _run(sql, audience, topic, subject)), default=0.0)


def has_seen(audience: str, topic: str, subject: str, version: str = "") -> bool:
    sql = "SELECT 1 FROM seen WHERE audience = ? AND topic = ? AND subject = ? AND version = ?"
    return bool(_run(sql, audience, topic, subject, version))


def note_seen(audience: str, topic: str, subject: str, version: str = "") -> bool:
    """Say whether it is news. Of several hooks at once, it is so to one alone."""
    if not audience:
        return True
    if has_seen(audience, topic, subject, version):
        return False
    with transaction():
        is_news = not has_seen(audience, topic, subject, version)
        row = (audience, topic, subject, version, time.time())
        _run("REPLACE INTO seen VALUES (?, ?, ?, ?, ?)", *row)
    return is_news


def forget_seen(audience: str, topic: str, subject: str | None = None) -> bool:
    """One subject, or all. Say whether there was any."""
    where = "FROM seen WHERE audience = ? AND topic = ? AND subject = coalesce(?, subject)"
    was_seen = bool(_run(f"SELECT 1 {where}", audience, topic, subject))
    if was_seen:
        _write(f"DELETE {where}", audience, topic, subject)
    return was_seen


def forget(owner: str) -> None:
    with transaction():
        _run("DELETE FROM records WHERE owner = ?", owner)
        _run("DELETE FROM seen WHERE audience = ?", owner)
        _run("DELETE FROM calls WHERE session = ?", owner)


# A session's tool calls


class Calls(NamedTuple):
    number: int = 0  # of the agent's own, without those of subagents
    last_file: str = ""  # the checksum of the one that it edited last
    time: float = 0.0


def calls(session: str) -> Calls:
    rows = _run("SELECT count, last_file, time FROM calls WHERE session = ?", session)
    return Calls(*rows[0]) if rows else Calls()


def note_calls(session: str, made: Calls, quiet: dict[str, object] | None) -> None:
    """`quiet` is what the fast path needs to pass a call. Any change to the session voids it."""
    row = (session, made.number, made.last_file, made.time, quiet and json.dumps(quiet))
    _write("REPLACE INTO calls VALUES (?, ?, ?, ?, ?)", *row)


# The database


@contextmanager
def transaction() -> Iterator[None]:
    """No other process writes meanwhile. One within another is part of it."""
    database = _database(path())
    if database.is_in_transaction:
        yield
        return
    database.begin()
    try:
        yield
    except BaseException:
        database.end("ROLLBACK")
        raise
    database.end("COMMIT")


def path() -> str:
    return folder("state.db")


def exists() -> bool:
    return os.path.exists(path())


def needs_migration() -> bool:
    """The migration loads every feature, so its callers import it only then."""
    return os.path.isdir(folder()) and version() < VERSION


def version() -> int:
    """How far the migration has got."""
    return int(_run("PRAGMA user_version")[0][0])


def set_version(number: int) -> None:
    _write(f"PRAGMA user_version = {number}")


def wait_for_disk() -> None:
    """From now on, in this process."""
    with transaction():  # which opens the file
        pass
    _run("PRAGMA synchronous = FULL")


def trouble() -> HoldoverError | None:
    """Why this process has lost what it wrote, if it has."""
    return _database(path()).trouble


def take_loss() -> str:
    """What to tell the user of a damaged database, once."""
    if not forget_seen(MACHINE, "loss"):
        return ""
    return (
        f"{path()} was damaged, and is now {path()}.damaged. Your questions and ledgers are "
        "safe, and held edits stay held. Holdover has forgotten its jobs and runs, which checks "
        "are your own, your phone's buttons, and what was waiting for approval. If you have "
        'compacted since asking for a plan, type "plan first" again.'
    )


def _write(sql: str, *values: object) -> None:
    with transaction():
        _run(sql, *values)


def _run(sql: str, *values: object) -> list[Any]:
    rows = _database(path()).run(sql, list(map(_as_bound, values)))
    return [tuple(map(_as_text, row)) for row in rows]


def _as_bound(value: object) -> object:
    """SQLite takes no lone surrogate, which a path may have, so such text goes in as bytes."""
    if isinstance(value, str) and not value.isascii():
        return value.encode("utf-8", "surrogatepass")
    return value


def _as_text(value: object) -> object:
    return value.decode("utf-8", "surrogatepass") if isinstance(value, bytes) else value


class _Database:
    """Reading creates no file. It keeps the default journal, since WAL fails on network disks.

    That journal makes a kill harmless. To wait for the disk as well would double a hook's time, so
    a power cut may lose the last writes, or at worst damage the file.
    """

    def __init__(self, file: str) -> None:
        self._file = file
        self._connection = _connect(":memory:")
        self._is_on_disk = False
        self.is_in_transaction = False
        self.trouble: HoldoverError | None = None

    def begin(self) -> None:
        self.is_in_transaction = True
        self.run("BEGIN IMMEDIATE", [])

    def end(self, how: str) -> None:
        self.is_in_transaction = False
        if self._connection.in_transaction:
            self.run(how, [])

    def run(self, sql: str, values: list[object]) -> list[Any]:
        try:
            is_wanted = self.is_in_transaction or os.path.lexists(self._file)
            if is_wanted and not (self._is_on_disk or self.trouble):
                self._open()
            return self._connection.execute(sql, values).fetchall()
        except (sqlite3.ProgrammingError, sqlite3.InterfaceError):
            raise
        except (sqlite3.DatabaseError, OSError) as error:
            self._recover(error)
        is_over = sql in ("COMMIT", "ROLLBACK")
        return [] if is_over else self._connection.execute(sql, values).fetchall()

    def _open(self) -> None:
        is_first_use = not os.path.lexists(os.path.dirname(self._file))
        if not os.path.lexists(self._file):
            files.make_private_folder(os.path.dirname(self._file))
            os.close(os.open(self._file, os.O_WRONLY | os.O_CREAT, 0o600))
        self._connection = _connect(self._file)
        self._is_on_disk = True
        if is_first_use:  # so there is nothing to migrate
            self._connection.execute(f"PRAGMA user_version = {VERSION}")

    def _recover(self, error: Exception) -> None:
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        is_readable = os.path.isfile(self._file) and os.access(self._file, os.R_OK)
        if code in _DAMAGED or (os.path.lexists(self._file) and not is_readable):
            with suppress(sqlite3.DatabaseError, OSError, HoldoverError):
                return self._start_afresh()
        copy = _connect(":memory:")
        with suppress(sqlite3.DatabaseError):
            self._connection.rollback()
            self._connection.execute("PRAGMA busy_timeout = 0")
            self._connection.execute("BEGIN")
            self._connection.execute("SELECT 1 FROM calls").fetchall()  # `backup` waits for ever
            self._connection.backup(copy)
        self._connection.close()
        self._connection = copy
        self.trouble = files.write_error(self._file, error)
        return None

    def _start_afresh(self) -> None:
        self._connection.close()
        files.delete(f"{self._file}.damaged")
        os.replace(self._file, f"{self._file}.damaged")
        files.delete(f"{self._file}-journal")
        self._open()
        self._connection.execute("REPLACE INTO seen VALUES (?, 'loss', '', '', 0)", [MACHINE])


_database = cache(_Database)


def _connect(file: str) -> sqlite3.Connection:
    connection = sqlite3.connect(file, timeout=patience, isolation_level=None)
    connection.execute("PRAGMA secure_delete = ON")
    connection.execute("PRAGMA synchronous = OFF")
    for table in _TABLES:
        connection.execute(f"CREATE TABLE IF NOT EXISTS {table} WITHOUT ROWID")
    return connection
