"""A project's registry on disk: loading and saving it, its archive, and what lies beside it."""

import glob
import json
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache, partial
from pathlib import Path
from typing import TypeVar
from urllib.parse import quote

from holdover.core import files, markdown, secrets
from holdover.core.document import COMMAND_PATIENCE, HOOK_PATIENCE, Document, update
from holdover.core.merge import conflict_line, sides
from holdover.core.project import Project
from holdover.errors import HoldoverError
from holdover.host import memory
from holdover.questions import reading
from holdover.questions.entry import Entry
from holdover.questions.language import heading, translate
from holdover.questions.projects import belongs, open_entries_in
from holdover.questions.reading import Registry
from holdover.questions.writing import Draft, blank_registry, splices

T = TypeVar("T")
PRIVATE = 0o600  # the user's answers may hold anything


class RegistryFile:
    def __init__(self, project: Project, *, in_hook: bool = False) -> None:
        self.project = project
        self.warnings: list[str] = []
        self._path = project.registry
        self._in_hook = in_hook
        self._patience = HOOK_PATIENCE if in_hook else COMMAND_PATIENCE

    def load(self) -> Registry:
        """Writes nothing."""
        return self._read_beside_copies(Document.load(self._path))

    def prepare_to_show(self) -> Registry:
        """The user will answer by number and read plans, so save lent numbers and restore plans."""
        registry = self.load()
        is_lent = registry.assigned and registry.assigned != _known_numbers(self._path)[1]
        if is_lent and not registry.conflict:
            with suppress(HoldoverError):
                update(self._path, self.read, self._patience, self.after_save)
        _restore_plans(self.project, registry)
        return registry

    def read(self, document: Document) -> Registry:
        registry = read_numbered(document, self._path)
        registry.language = registry.language or self.project.config.language
        return registry

    def edit(self, change: Callable[[Draft], T]) -> T:
        """Save what `change` puts in the draft. It may be called more than once."""
        if Document.load(self._path).is_blank:  # create the file only if need be
            draft = Draft(self.load())
            result = change(draft)
            if not draft.changed:
                return result
        result, _ = update(
            self._path,
            partial(self._apply, change),
            self._patience,
            lambda saved: self.after_save(saved[1]),
            mode=PRIVATE,
        )
        return result

    def after_save(self, registry: Registry) -> None:
        """The registry is safe by now, so a failure here is only a warning."""
        try:
            if (registry.last_number, registry.assigned) != _stored_numbers(self._path):
                numbers = {"last": registry.last_number, "lent": registry.assigned}
                files.write_private(_numbers_file(self._path), json.dumps(numbers).encode())
            self.mend_memory_line(registry)
        except HoldoverError as error:
            self.warnings.append(str(error))
        self.project.remember()

    def mend_memory_line(self, registry: Registry) -> None:
        if not memory_line_is_right(registry):
            change = partial(_put_memory_line, registry=registry)
            update(memory_index(registry.path), change, self._patience)

    def _apply(self, change: Callable[[Draft], T], document: Document) -> tuple[T, Registry]:
        if document.is_blank:
            document.rewrite(blank_registry(self.project.config.language))
        draft = Draft(self._read_beside_copies(document))
        if line := draft.registry.conflict:
            cause = f"{document.path} has a merge conflict at line {line}, so nothing was written."
            raise HoldoverError(cause, "`holdover repair` resolves it; then try again")
        result = change(draft)
        document.apply(splices(document.lines, draft))
        registry = draft.result()
        if len(registry.closed) > KEPT and not self._in_hook:  # a hook has no time for it
            archive_oldest(document, self.read(document))
        return result, registry

    def _read_beside_copies(self, document: Document) -> Registry:
        registry = self.read(document)
        registry.ambiguous |= _contested_ids(registry)
        return registry


def entries_of(project: Project, keys: Iterable[str] = ()) -> list[Entry]:
    """The project's questions, open ones first, and any with these keys, even from the archive.

    There are none if the registry cannot be read. The block and `doctor` say why.
    """
    wanted = set(keys)
    found = []
    with suppress(HoldoverError):
        entries = RegistryFile(project).load().entries
        found = [entry for entry in entries if entry.key in wanted or belongs(entry, project)]
        found.sort(key=lambda entry: not entry.is_open)
        found += archived_with_keys(project.registry, wanted - {entry.key for entry in found})
    return found


def learn_secrets(project: Project) -> None:
    """Before anything that the agent wrote is kept, committed or sent."""
    for entry in entries_of(project):
        secrets.learn(entry.secret_values)


def settled(registry: Registry) -> list[Entry]:
    """All that have been answered or dropped, the archived ones first."""
    keys = {entry.key for entry in registry.entries}
    older = [entry for entry in archived(registry.path) if entry.key not in keys]
    return older + [entry for entry in registry.entries if not entry.waits_for_user]


def read_numbered(document: Document, registry: str) -> Registry:
    """With the numbers of that registry. Of a conflict, both sides' questions are in sight."""
    numbers = _known_numbers(registry)
    conflict = conflict_line(document.lines)
    if not conflict:
        return reading.read(document, *numbers)
    our_side, their_side = sides(document)
    ours = reading.read(our_side, *numbers)
    theirs = reading.read(their_side, ours.last_number, ours.assigned)
    by_key = {entry.key: entry for entry in ours.entries}
    for other in theirs.entries:
        entry = by_key.setdefault(other.key, other)
        if (entry.version, entry.is_open) != (other.version, other.is_open):
            by_key[entry.key] = entry.reopened(ours.language or "en")  # so that no agent acts on it
    known = {stray.text for stray in ours.strays}
    strays = ours.strays + [stray for stray in theirs.strays if stray.text not in known]
    return replace(ours, entries=list(by_key.values()), strays=strays, conflict=conflict)


def _numbers_file(registry: str) -> str:
    """It keeps a number from being given twice, and holds no question."""
    path = Path(registry)
    return str(path.with_name(f".{path.name.removesuffix('.md')}.ids"))


def _stored_numbers(registry: str) -> tuple[int, dict[str, int]] | None:
    """The last number that was given, and those of the entries that have no id."""
    with suppress(HoldoverError, ValueError, RecursionError):
        match json.loads(files.read_bytes(_numbers_file(registry)) or b""):
            case {"last": int(last), "lent": dict(lent)}:
                return last, {name: each for name, each in lent.items() if isinstance(each, int)}
    return None


def _known_numbers(registry: str) -> tuple[int, dict[str, int]]:
    """Sync tools skip dotfiles, so the archive may be all that tells of them."""
    if stored := _stored_numbers(registry):
        return stored
    return max((entry.number for entry in archived_versions(registry)), default=0), {}


# The archive. Closed entries beyond the newest 200 move to files beside the registry, which only
# grow. One that is reopened, or merged anew, goes back into the registry, and that version counts.


KEPT = 200
_FULL_LINES = files.MAX_LINES // 3
_FULL_BYTES = files.MAX_FILE // 3


def _archives(registry: str) -> list[str]:
    """The oldest first."""
    found = glob.glob(f"{glob.escape(registry.removesuffix('.md'))}.archive-*.md")
    return sorted(filter(_serial_of, found), key=_serial_of)


def _serial_of(path: str) -> int:
    found = re.search(r"\.archive-([0-9]+)\.md$", path)
    return int(found[1]) if found else 0


def archived(registry: str) -> list[Entry]:
    """The latest version of each."""
    return list({entry.key: entry for entry in archived_versions(registry)}.values())


def archived_versions(registry: str) -> list[Entry]:
    """An entry is there twice if it was closed twice, or if a kill cut a move short."""
    return [entry for path in _archives(registry) for entry in read_archive(path)]


def archived_with_keys(registry: str, keys: set[str]) -> list[Entry]:
    """The latest version of each. Only a file that has one of them is parsed."""
    if not keys:
        return []
    found = _in_files(registry, lambda text: any(key in text for key in keys))
    return list({entry.key: entry for entry in found if entry.key in keys}.values())


def archived_like(registry: str, question: str) -> list[Entry]:
    """The entries of each file that has all the words of the question."""
    words = set(re.findall(r"[^\W_]+", question.casefold()))
    return _in_files(registry, lambda text: all(word in text for word in words))


def _in_files(registry: str, is_wanted: Callable[[str], bool]) -> list[Entry]:
    wanted = [path for path in _archives(registry) if is_wanted(files.read_text(path).casefold())]
    return [entry for path in wanted for entry in read_archive(path)]


def read_archive(path: str) -> list[Entry]:
    return _read_archive(path, files.stamp(path))


@lru_cache(maxsize=16)
def _read_archive(path: str, stamp: str) -> list[Entry]:
    """The stamp is only there to renew the cache when the file changes."""
    document = Document.load(path)
    if not conflict_line(document.lines):
        return reading.read_archive(document)
    return [entry for side in sides(document) for entry in reading.read_archive(side)]


def archive_oldest(document: Document, registry: Registry) -> None:
    """Call it under the registry's lock. The archive is saved first, so a kill loses nothing."""
    oldest = [entry for entry in registry.closed if entry.is_under_answered][:-KEPT]
    for batch in _batches(document.lines, oldest, registry.language):
        _append(registry.path, batch)
    gone = {at for entry in oldest for at in range(entry.start, entry.stop)}
    above = (entry.start - 1 for entry in oldest if entry.start and not entry.table)
    document.delete(gone | {at for at in above if not document.lines[at].strip()})


def _batches(lines: list[str], oldest: list[Entry], language: str) -> Iterator[list[str]]:
    """Their lines, in portions that fit a file. Each change of form begins a new section."""
    batch: list[str] = []
    size = 0
    form = None
    for entry in oldest:
        if not batch or form != (entry.form, entry.table):
            form = (entry.form, entry.table)
            batch += ["", f"## {heading('answered', language)}"]
            if entry.table:
                batch += ["", *lines[entry.table.header : entry.table.header + 2]]
        own = lines[entry.start : entry.stop]
        batch += own if entry.table else ["", *own]
        size += sum(len(line.encode()) + 2 for line in own)
        if len(batch) > _FULL_LINES or size > _FULL_BYTES:
            yield batch
            batch = []
            size = 0
    if batch:
        yield batch


def _append(registry: str, lines: list[str]) -> None:
    known = _archives(registry)
    if known and not _is_full(known[-1]):
        path = known[-1]
    else:
        serial = _serial_of(known[-1]) + 1 if known else 1
        path = f"{registry.removesuffix('.md')}.archive-{serial}.md"
        lines = [f"# {Path(registry).name}: Answered, older", *lines]
    update(path, lambda archive: archive.insert(len(archive.lines), lines), mode=PRIVATE)


def _is_full(path: str) -> bool:
    data = files.read_bytes(path, files.MAX_RESCUED) or b""
    return len(data) >= _FULL_BYTES or data.count(b"\n") >= _FULL_LINES


# The registry's line in MEMORY.md, which says how many questions are open


def memory_index(registry: str) -> str:
    return str(Path(registry).with_name(memory.INDEX))


def count_in_memory(registry: str) -> int:
    index = Document.load(memory_index(registry))
    for at in _our_lines(index, registry):
        if found := re.search(r"— (\d{1,9}) ", index.lines[at]):
            return int(found[1])
    return 0


def memory_line_is_right(registry: Registry) -> bool:
    """Whether there is exactly one line, with the count, in the part that the host loads."""
    if not Path(registry.path).exists():
        return True
    index = Document.load(memory_index(registry.path))
    before = list(index.lines)
    _put_memory_line(index, registry)
    return index.lines == before


def _put_memory_line(index: Document, registry: Registry) -> None:
    title = translate("title", registry.language)
    count = translate("count", registry.language, number=len(registry.waiting))
    line = f"- [{title}]({quote(Path(registry.path).name)}) — {count}"
    ours = _our_lines(index, registry.path)
    index.delete(set(ours[1:]))
    if ours:
        index.splice(ours[0], ours[0] + 1, [line])
        if ours[0] < memory.loaded_lines(index.lines):
            return
        index.delete({ours[0]})
    index.insert(_top(index.lines), [line])


def remove_memory_line(index: Document, registry: str) -> None:
    index.delete(set(_our_lines(index, registry)))


def _top(lines: list[str]) -> int:
    """The first line after the frontmatter and the title."""
    top = markdown.frontmatter_end(lines)
    if top < len(lines) and lines[top].startswith("# ") and len(lines[top]) < 200:
        top += 1
        if lines[top : top + 1] == [""]:
            top += 1
    return top


def _our_lines(index: Document, registry: str) -> list[int]:
    name = quote(Path(registry).name)
    link = rf"\[[^\]]*\]\((?:\./)?{re.escape(name)}\)"
    pattern = rf"\s*(?:[-*+] +)?(?:{link}|`?{re.escape(name)}`?(?!\S))"
    return [at for at, text in enumerate(index.lines) if name in text and re.match(pattern, text)]


# A plan lives in the scratchpad. A copy beside the registry outlasts a wiped temp folder.


_PLANS = "question-plans"


def keep_plan(project: Project, entry: Entry) -> None:
    if not _is_in_scratchpad(project, entry["plan"]):
        return
    content = files.read_bytes(entry["plan"])
    copy = _copy_path(project.registry, entry.key)
    if content is not None and content != files.read_bytes(copy):
        files.write_private(copy, content)


def _restore_plans(project: Project, registry: Registry) -> None:
    """Bring each waiting question's plan back, or its copy up to date."""
    for entry in registry.open:
        if not (entry["plan"] and entry.waits_for_user and belongs(entry, project)):
            continue
        with suppress(HoldoverError, OSError, ValueError):
            if Path(entry["plan"]).exists():
                keep_plan(project, entry)
            else:
                _bring_back(project, entry)


def bring_plan(old_registry: str, registry: str, entry: Entry) -> None:
    if (content := _read_copy(old_registry, entry)) is not None:
        files.write_private(_copy_path(registry, entry.key), content)


def _bring_back(project: Project, entry: Entry) -> None:
    """The path comes from a file that anyone may edit, so only the scratchpad is written to."""
    content = _read_copy(project.registry, entry)
    if content is None:
        return
    path = Path(project.open_scratchpad(), Path(entry["plan"]).name)
    if _is_in_scratchpad(project, entry["plan"]):
        path = Path(entry["plan"])
    if not path.exists():
        files.write_private(str(path), content)
    entry.values["plan"] = [str(path)]  # another place, if this run has another temp folder


def _is_in_scratchpad(project: Project, plan: str) -> bool:
    if not files.is_possible(plan):
        return False
    return files.is_inside(str(Path(plan).resolve()), project.scratchpad)


def _read_copy(registry: str, entry: Entry) -> bytes | None:
    """Earlier releases named the copy after the id."""
    content = files.read_bytes(_copy_path(registry, entry.key))
    if content is None and not entry["key"]:
        return files.read_bytes(_copy_path(registry, entry.id))
    return content


def _copy_path(registry: str, name: str) -> str:
    return str(Path(registry).parent / _PLANS / f"{name}.md")


# The copies that a sync tool leaves when two machines have both changed the registry


# What each tool adds to the name, before ".md".
_SYNC_MARK = re.compile(
    r"(?i:.*(?:conflict|conflit|konflikt|[衝冲]突).*)"  # Syncthing, Dropbox, Nextcloud
    r"|(?: \d{1,3}| ?\(\d{1,3}\))+"  # iCloud, Google Drive
    r"|-.*[A-Z].*"  # OneDrive: the computer's name
)
_BY_HAND = re.compile(r"(?i)\b(?:old|bak|backup|copy|notes|template|example|archive|readme)\b")


def sync_copies(registry: str) -> list[str]:
    """Copies of the registry and of its archives."""
    return [path for path, mark in _siblings(registry).items() if _is_sync_mark(mark)]


def unknown_copies(registry: Registry) -> list[str]:
    """Files named after the registry, though by no sync tool, with questions that it lacks."""
    siblings = [path for path, mark in _siblings(registry.path).items() if not _is_sync_mark(mark)]
    if not siblings:
        return []
    our_keys = {entry.key for entry in archived(registry.path) + registry.entries}
    return [path for path in siblings if any(e.key not in our_keys for e in open_entries_in(path))]


def _contested_ids(registry: Registry) -> set[str]:
    """The ids that a copy gives to other questions. The user may have been shown either."""
    theirs = [entry for path in sync_copies(registry.path) for entry in open_entries_in(path)]
    keys = {entry.id: entry["key"] for entry in registry.open if entry["key"]}
    return {entry.id for entry in theirs if keys.get(entry.id, entry.key) != entry.key}


def _siblings(registry: str) -> dict[str, str]:
    """Each file whose name begins like the registry's or an archive's, with what it adds to it."""
    stem = registry.removesuffix(".md")
    siblings = {}
    for path in sorted(glob.glob(f"{glob.escape(stem)}[ (._-]*.md")):
        mark = re.sub(r"^\.archive-\d+", "", path.removeprefix(stem).removesuffix(".md"))
        if mark and Path(path).is_file():
            siblings[path] = mark
    return siblings


def _is_sync_mark(mark: str) -> bool:
    if mark.startswith("-") and _BY_HAND.search(mark) and "conflict" not in mark.lower():
        return False
    return bool(_SYNC_MARK.fullmatch(mark))
