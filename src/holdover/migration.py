"""Takes the private state of formats 1 to 3, a small file for each fact, into the store.

No other module knows those files. They are read in one transaction, and deleted only after it, so
a kill or a second hook at the same time loses nothing.
"""

import json
import os
import time
from contextlib import suppress
from dataclasses import dataclass, replace
from hashlib import sha256
from itertools import product
from pathlib import Path
from typing import Any, TypeVar, get_args

from holdover.core import config, files, git, processes, secrets, store
from holdover.core import project as projects
from holdover.core.config import ORIGINALS, REGISTRY, Original
from holdover.core.document import Document
from holdover.core.markdown import squeeze
from holdover.core.processes import Process
from holdover.core.project import PLACES, Place, Project
from holdover.core.repository import CHECKOUTS, Checkout
from holdover.core.session import FLAG, SESSIONS, Session
from holdover.core.tree import CannotTellError, Snapshot, Tree
from holdover.errors import HoldoverError
from holdover.gate.record import EVERYTHING, Cause, Record, Turn
from holdover.gate.state import RECORDS
from holdover.host import memory
from holdover.jobs import phone, runs, signals
from holdover.jobs.job import TALLIES, Job, Tally, id_of_line
from holdover.jobs.machine import Reason, Status
from holdover.ledger import code, locating
from holdover.ledger.code import KEPT, PRIVATE, Kept, Private
from holdover.ledger.state import VERIFIERS, Verifier
from holdover.questions import seen
from holdover.questions.answers import DUTIES, Assignment, Duty
from holdover.questions.block import acknowledge, note_reported
from holdover.questions.entry import Entry
from holdover.questions.language import Field
from holdover.questions.registry import read_numbered

T = TypeVar("T")

_READ = 1  # the store's version once the old files are in it, and before they are deleted
_OLD_FOLDERS = """projects registries runs acknowledged signal-failures verifiers settings-before
    words""".split()
# The PATH of a session that is still running names its `bin`.
_STAYS_IN_A_SESSION = (FLAG, "log", "log.1", "bin")
_OFFERED: tuple[Field, ...] = (
    "question", "other_version", "context", "option", "recommend", "expect", "if_unanswered",
    "earlier",
)  # fmt: skip
_MALFORMED = (TypeError, ValueError, AttributeError, LookupError, OverflowError)
_CAUSES: dict[str, Cause] = {
    "a hold word": "hold_word",
    "`holdover gate hold`": "hold_command",
    "a change beyond the errand": "beyond_errand",
}


def run() -> None:
    store.wait_for_disk()
    with store.transaction():
        if store.version() < _READ:
            _take_all()
            store.set_version(_READ)
    if not store.trouble():
        with suppress(HoldoverError):  # the next process tries again
            _delete_all()
            store.set_version(store.VERSION)


def _take_all() -> None:
    for folder in _within(_old("projects")):
        _take_project(folder)
    for folder in _within(_old("sessions")):
        _take_session(folder)
    _take_questions()
    _take_signals()
    for folder in _within(_old("runs")):
        _take_runs(folder)
    for file in _within(_old("verifiers")):
        VERIFIERS.put(store.MACHINE, Verifier(_get(file, "")), file.name)
    for file in _within(_old("settings-before")):
        ORIGINALS.put(store.MACHINE, Original(_table(file).get("text")), file.name)


def _delete_all() -> None:
    in_sessions = [file for folder in _within(_old("sessions")) for file in _within(folder)]
    gone = [file for file in in_sessions if file.name not in _STAYS_IN_A_SESSION]
    for path in [*map(_old, _OLD_FOLDERS), *gone]:
        files.delete(str(path))


# Projects


def _take_project(folder: Path) -> None:
    for file in _within(folder / "fingerprints"):
        for verifier, fingerprint in _table(file).items():
            PRIVATE.put(store.MACHINE, Private(str(fingerprint)), verifier)
    place = _filled(Place(), _table(folder / "place"))
    place.ledger = _get(folder / "ledger", "")
    place.other_ledgers = _texts(folder / "ledgers-elsewhere")
    # Where only commands have run, the folder's name is all that tells of the project's root.
    above = [up for path in (place.ledger, *place.other_ledgers) for up in files.upward(path)]
    roots = [up for up in above if folder.name.endswith(files.checksum(up))]
    place.root = place.root or "".join(roots[:1])
    if not place.root:
        return
    PLACES.put(place.root, place)
    facts = _table(folder / "checkout")
    root_commit = _get(folder / "repository", "")
    checkout = Checkout(place.main, place.memory, root_commit, facts.get("commit") or root_commit)
    if facts or root_commit or not CHECKOUTS.find(place.main, place.memory):
        CHECKOUTS.put(place.main, _filled(checkout, facts), place.memory)
    for file in _within(folder / "listings"):
        _take_listing(place.root, file)


def _take_listing(root: str, file: Path) -> None:
    """Its file is named after its fingerprint. That of a --path is shorter."""
    listing = _table(file)
    whole = code.fingerprint_of(listing)
    for fingerprint in (whole, whole[:8], code.hash_listing(listing, b"")):
        if files.checksum(fingerprint) == file.name:
            top = git.top(root) or root
            entries = {name: _with_mode(f"{top}/{name}", listing[name]) for name in listing}
            KEPT.put(root, Kept(fingerprint, Snapshot("", entries), _time(file)), fingerprint)


def _with_mode(path: str, entry: str) -> str:
    """Format 2 listed none."""
    if " " in entry:
        return entry
    if os.path.islink(path):
        return f"120000 {entry}"
    return f"100755 {entry}" if os.access(path, os.X_OK) else f"100644 {entry}"


# Sessions


def _take_session(folder: Path) -> None:
    is_new_format = SESSIONS.find(folder.name) or not folder.is_dir()
    if is_new_format:
        return
    snapshot = _table(folder / "project")
    session = Session(
        id=folder.name,
        root=str(snapshot.get("root", "")),
        main=str(snapshot.get("main", "")),
        transcript=_get(folder / "transcript", ""),
        process=processes.find(_get(folder / "process", 0)),
        is_closed=(folder / "ended").exists(),
        last_hook=_time(folder),
        mode=_get(folder / "mode", ""),
        ledger=_get(folder / "ledger", ""),
        hears_dialog=not (folder / "no-dialog").exists(),
        prefilled=_table(folder / "prefilled"),
    )
    if processes.began_after(session.process, _time(folder / "process")):  # it has only the id
        session.is_closed = True
    SESSIONS.put(session.id, session)
    record = _gate(folder)
    record.proposal = secrets.mask(record.proposal)
    record.reply = secrets.mask(record.reply)
    RECORDS.put(session.id, record)


def _gate(folder: Path) -> Record:
    """Format 3 had one file for it, and the earlier ones a file for each fact."""
    if stored := _table(folder / "gate"):
        record = _filled(Record(), stored)
        record.turn = _filled(Turn(), stored.get("turn"))
        return record
    reply = _table(folder / "reply")
    turn = _table(folder / "turn")
    record = Record(
        proposal=_get(folder / "proposal", ""),
        reply=str(reply.get("text", "")),
        wanted_to_write=bool(reply.get("wanted_to_write")),
        task_is_approved=(folder / "task-approved").exists(),
        approved_agents=[file.name for file in _within(folder / "approved-agents")],
        scheduled=_texts(folder / "scheduled"),
        was_told_of_schedule=(folder / "told-of-schedule").exists(),
        turn=Turn(
            prompt_id=str(turn.get("id", "")),
            is_aside=turn.get("kind") in ("aside", "scheduled"),
            wraps_up=bool(turn.get("wraps_up")),
            permit=EVERYTHING if _get(folder / "permit", False) else _texts(folder / "permit"),
            was_denied=(folder / "denied").exists(),
        ),
    )
    is_up = (folder / FLAG).exists()
    if is_up or (folder / "cleared").exists():
        pending = _table(folder / (FLAG if is_up else "cleared"))
        usual: Cause = "hold_word" if pending.get("on_hold") or not pending else "request"
        record.flag = "up" if is_up else "cleared"
        record.cause = _CAUSES.get(str(pending.get("cause")), usual)
        record.requests = _filled(Record(), pending).requests
        record.orders_change = bool(record.requests)
    return record


# Questions


@dataclass(frozen=True)
class OldRegistry:
    folder: Path  # registries/<checksum>. That of `acknowledged/` has the same name
    path: str
    entries: list[Entry]


def _old_registries() -> list[OldRegistry]:
    """A folder is named by the checksum of a path, so each file that may be a registry is tried."""
    memories = {Path(place.memory) for place in PLACES.all() if place.memory}
    memories.update(Path(memory.projects_folder()).glob("*/memory"))
    found = []
    for file in [file for folder in sorted(memories) for file in _within(folder)]:
        path = str(file)
        folder = _old("registries") / files.checksum(path)
        if file.name == REGISTRY or folder.exists():
            with suppress(HoldoverError):
                entries = read_numbered(Document.load(path), path).entries
                found.append(OldRegistry(folder, path, entries))
    return found


def _take_questions() -> None:
    open_entries: dict[str, list[Entry]] = {}  # by memory folder
    for old in _old_registries():
        for entry in old.entries:
            _take_duty(old, entry)
            if entry.agents_word and (old.folder / "reported" / _settlement(entry)).exists():
                note_reported(old.path, entry)
            if (_old("acknowledged") / old.folder.name / _settlement(entry)).exists():
                acknowledge(old.path, entry)
        ours = open_entries.setdefault(os.path.dirname(old.path), [])
        ours += [entry for entry in old.entries if entry.is_open]
    for folder in _within(_old("sessions")):
        _take_seen(folder, open_entries.get(str(_table(folder / "project").get("memory")), []))


def _take_duty(old: OldRegistry, entry: Entry) -> None:
    """Before format 3 an asker was kept by id. A taker that begins with "run:" is of the runs."""
    askers = old.folder / "askers"
    takers: list[str] = []
    with suppress(HoldoverError):
        for row in files.read_rows(str(old.folder / "takers" / entry.key)):
            if isinstance(row, dict) and row.get("from") == "".join(takers[-1:]):
                takers.append(str(row.get("to")))
    taker = "".join(takers[-1:])
    duty = Duty(
        asker=_get(askers / entry.key, _get(askers / entry.id, "")),
        lane_folder=_get(old.folder / "lanes" / files.checksum(entry["lane"]), ""),
        taker=taker.removeprefix("run:"),
        is_with_runs=taker.startswith("run:"),
    )
    if duty != Duty():
        DUTIES.put(old.path, duty, entry.key)


def _take_seen(folder: Path, entries: list[Entry]) -> None:
    """Each old checksum that still fits an entry stands for that entry's version."""
    session = folder.name
    blocks = {
        seen.SHOWN: _texts(folder / "block-shown"),
        seen.INHERITED: _texts(folder / "block-inherited"),
    }
    for fault in (each for each in blocks[seen.SHOWN] if ":" not in each):
        store.note_seen(session, seen.SHOWN, fault)
    choices = {
        question_id: str(old) for question_id, old in _table(folder / "choices-shown").items()
    }
    for entry in entries:
        for topic in (topic for topic in blocks if _fingerprint(entry) in blocks[topic]):
            store.note_seen(session, topic, entry.key, f"{entry.id} {entry.version}")
        choice = [entry.key, entry.question_and_options, entry["recommend"]]
        if choices.get(entry.id) == files.checksum(repr(choice)):
            choices[entry.id] = entry.as_choice.version
        _take_told(folder, entry)
    for question_id, version in choices.items():
        store.note_seen(session, seen.CHOICES, question_id, version)
    if (folder / "block-put-off").exists():
        store.note_seen(session, seen.CHECKED, "put off")
    if (folder / "filed").exists():
        store.note_seen(session, seen.FILED, "")


def _take_told(folder: Path, entry: Entry) -> None:
    for is_ours in (False, True):
        name = files.checksum(f"{entry.key}:{_answer_name(entry)}:{is_ours}")
        for topic, kind in ((seen.TOLD, "answers-told"), (seen.WOKEN, "woken")):
            if (folder / kind / name).exists():
                store.note_seen(folder.name, topic, *Assignment(entry, is_ours).news)


def _fingerprint(entry: Entry) -> str:
    """By which the block and the signals knew a question."""
    names: tuple[Field, ...] = ("question", "expect", "option", "earlier")
    headline = [entry.values.get(name, []) for name in names]
    headline += [[version] for version in entry.all_of("other_version")]
    return f"{entry.number}{entry.suffix}:{files.checksum(repr(headline))}"


def _answer_name(entry: Entry) -> str:
    said = files.checksum(repr([entry["answer"], entry.all_of("earlier")]))
    return f"{entry.number}{entry.suffix}:{said}"


def _settlement(entry: Entry) -> str:
    """The name of its file under `reported` and `acknowledged`."""
    proof = entry["proof"] if entry.agents_word == "proof" else ""
    return files.checksum(f"{_answer_name(entry)}:{proof}")


# Signals


def _take_signals() -> None:
    """Each file is named by the checksum of a URL and a signal, so each of those is tried."""
    urls = config.notify().destinations
    for url, step in product(urls, get_args(phone.Step)):
        if cause := _get(_old("signal-failures") / step / files.checksum(url), ""):
            phone.note_failure(url, step, cause)
    for old in _old_registries() if urls else []:
        for url, entry in product(urls, old.entries):
            wording = _fingerprint(entry).partition(":")[2]
            names = (f"{entry.key}:{wording}", f"{_fingerprint(entry)}:{entry['asked']}")
            if any(
                (old.folder / "signalled" / files.checksum(url + name)).exists() for name in names
            ):
                name = phone.signal_name(old.path, entry.key)
                store.note_seen(files.checksum(url), "signal", name, entry.version)
        with suppress(*_MALFORMED):
            _take_offers(old)
    for place in PLACES.all() if urls else []:
        _take_endings(projects.find(place.root), urls)


def _take_offers(old: OldRegistry) -> None:
    entries = {entry.key: entry for entry in old.entries}
    mains = [place.main for place in PLACES.all() if place.memory == os.path.dirname(old.path)]
    for stored in _get(old.folder / "phone-offers", list[Any]()):
        offer = _filled(phone.Offer(registry=old.path), stored)
        entry = entries.get(offer.key)
        if not entry:
            continue
        wording = [list(map(squeeze, entry.all_of(name))) for name in _OFFERED]
        name = phone.signal_name(old.path, entry.key)
        store.forget_seen(offer.topic, "signal", name)
        if offer.version != sha256(ascii(wording).encode()).hexdigest()[:16]:
            continue
        offer.root = offer.main = "".join(mains[:1]) or entry["project"]
        offer.version = entry.version
        offer.save()
        if stored.get("times_sent", 0) > offer.may_have_lost_tap:
            store.note_seen(offer.topic, "signal", name, entry.version)
        phone.READINGS.put(
            offer.topic, phone.Reading("", _get(old.folder / "phone-checked-at", 0.0))
        )


def _take_endings(project: Project, urls: list[str]) -> None:
    signalled = _old("registries") / files.checksum(project.registry) / "signalled"
    folders = _old("projects").glob(f"*{files.checksum(project.root)}")
    unfinished = {file.name for folder in folders for file in _within(folder / "seen-unfinished")}
    for ledger in locating.find_ledgers(project)[0]:
        if files.checksum(ledger.path) in unfinished:
            store.note_seen(project.root, "unfinished ledger", ledger.path)
        name = signals.name_of_ending(
            project.main, locating.name_of(project, ledger.path), ledger.next
        )
        for url in urls:
            if (signalled / files.checksum(url + name)).exists():
                store.note_seen(files.checksum(url), "signal", files.checksum(name))


# Runs


def _take_runs(folder: Path) -> None:
    for file in _within(folder / "ended") + _within(folder / "open"):
        with suppress(*_MALFORMED):
            _take_run(file)
    for lane in _within(folder / "lanes"):
        for file in _within(lane):
            with suppress(*_MALFORMED):
                _take_line(file, _table(folder / "tallies" / lane.name))


def _take_run(file: Path) -> None:
    """Of the open records of a `holdover run`, that of its command stands for all."""
    stored = _table(file)
    run = _filled(runs.Run(id=file.name), stored)
    is_open = file.parent.name == "open"
    if not (run.root and 0 < run.started < 2 * time.time()):
        return
    run.main = _main_of(run.root)
    run.is_attended = bool(stored.get("attended"))
    run.cause = Reason(str(stored.get("cause", "")), str(stored.get("detail", "")))
    if stored.get("tick"):
        run.job = id_of_line(run.root, run.lane, str(stored.get("command", "")))
    if session := str(stored.get("session", "")):
        run.sessions = {session: run.started}
        run.transcripts = {session: str(stored.get("transcript", ""))}
    if not is_open:
        runs.ENDED.put(run.main, run, run.id)
    elif not (run.job and session):
        run.id = str(stored.get("tick") or run.id)
        run.process = processes.find(int(stored.get("process", 0)))
        if processes.began_after(run.process, run.started + 60):
            run.process = Process()
        runs.OPEN.put(store.MACHINE, run, run.id)
        _take_baseline(run, stored.get("baseline"))


def _take_baseline(run: runs.Run, stored: Any) -> None:
    """It had each uncommitted file's mode, size and time. One that still has them is as it was."""
    if not (isinstance(stored, dict) and "marks" in stored and os.path.isdir(run.root)):
        return
    tree = Tree(run.root)
    changes = {}
    with suppress(CannotTellError):
        for name, mark in stored["marks"].items():
            changes[name] = "as it no longer is" if mark else ""
            with suppress(OSError):
                info = Path(tree.top, name).lstat()
                if mark.partition(" ")[0] == f"{info.st_mode}:{info.st_size}:{info.st_mtime_ns}":
                    changes[name] = tree.files.get(name, "")
        runs.BASELINES.put(store.MACHINE, Snapshot(stored["commit"], changes), run.id)


def _take_line(file: Path, tally: dict[str, Any]) -> None:
    """A line that had stopped has told its user so, and gets its question at its next tick."""
    stored = _table(file)
    job = _filled(Job(), stored)
    if not (job.root and stored.get("has_run")):
        return
    job.id = id_of_line(job.root, job.lane, file.name)
    job.main = _main_of(job.root)
    job.branch = git.branch(job.root)
    job.started_by_hand = since = _time(file)
    job.ledgers = list(dict.fromkeys([*stored.get("tasks", []), *stored.get("unfinished", {})]))
    cause = Reason(stored.get("cause", ""), stored.get("detail", ""))
    failures = len(stored.get("failures", []))
    if stored.get("stopped_by") == "failures":
        job.status = Status("needs_you", cause, since, has_order=True, failures=failures)
    elif stored.get("not_before"):
        job.status = Status("waiting", replace(cause, until=stored["not_before"]), since, True)
    elif stored.get("goes_on") or stored.get("stopped_by") or failures:
        job.status = Status("working", Reason("retry" if failures else "progress"), since)
    elif stored.get("unfinished"):
        job.status = Status("needs_you", Reason("idle"), since)
    job.save()
    for name in stored.get("answers", {}):
        store.note_seen(job.id, "answer", name)
    for path, checksum in stored.get("watched", {}).items():
        store.note_seen(job.id, "path", path, checksum)
    TALLIES.put(job.root, _filled(Tally(), tally), job.lane)


def _main_of(root: str) -> str:
    tree = git.top(root)
    return PLACES.get(root).main or (git.main_tree(tree) if tree else root)


# Reading a file that may be missing, damaged or of another type


def _old(name: str) -> Path:
    return Path(store.folder(name))


def _within(folder: Path) -> list[Path]:
    return sorted(folder.iterdir()) if folder.is_dir() and os.access(folder, os.R_OK) else []


def _get(file: Path, default: T) -> T:
    try:
        value = json.loads(files.read_bytes(str(file), files.MAX_RESCUED) or b"")
    except (HoldoverError, ValueError, RecursionError):
        return default
    return value if isinstance(value, type(default)) else default


def _texts(file: Path) -> list[str]:
    return [item for item in _get(file, list[object]()) if isinstance(item, str)]


def _time(path: Path) -> float:
    return path.stat().st_mtime if path.exists() else 0.0


def _filled(record: T, data: Any) -> T:
    """With each field that the data has in the right type."""
    for name, default in vars(record).items():
        if isinstance(data, dict) and type(data.get(name)) is type(default):
            setattr(record, name, data[name])
    return record


def _table(file: Path) -> dict[str, Any]:
    return _get(file, dict[str, Any]())
