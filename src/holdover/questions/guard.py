"""The agent may edit the registry by hand, within its rules."""

from collections.abc import Iterator

from holdover.core import files
from holdover.core.display import one_line
from holdover.core.document import Document
from holdover.core.event import NOTHING, Event, Outcome
from holdover.core.markdown import squeeze
from holdover.core.merge import conflict_line, sides
from holdover.errors import HoldoverError
from holdover.host import edits
from holdover.questions.entry import Entry
from holdover.questions.language import Field, begins_with, label
from holdover.questions.reading import Registry
from holdover.questions.registry import RegistryFile

_PLACE: tuple[Field, ...] = ("project", "repository", "lane")


def on_edit(event: Event) -> Outcome:
    try:
        rule = _rule_broken_by(event)
    except HoldoverError as error:
        risk = "An edit that cannot be checked might lose a question"
        rule = f"{error.cause} {risk}. Tell the user: {error.hint}"
    return Outcome("deny", f"Holdover: {rule}.") if rule else NOTHING


def _rule_broken_by(event: Event) -> str:
    file = RegistryFile(event.project, in_hook=True)
    document = Document.load(event.project.registry, files.MAX_RESCUED)  # the edit may trim it
    text = edits.preview(event.payload, document.text(), files.MAX_FILE)
    if text is None:
        return ""
    edited = document.with_lines(Document(text).lines)
    if conflict_line(document.lines):
        ours, theirs = sides(document)
        return _broken_in_conflict(
            file.read(ours).entries + file.read(theirs).entries, file.read(edited)
        )
    if len(edited.lines) > max(files.MAX_LINES, len(document.lines)):
        return f"the file would pass the limit of {files.MAX_LINES:,} lines. Run `holdover repair`"
    return broken_rule(file.read(document), file.read(edited))


def broken_rule(before: Registry, after: Registry) -> str:
    """The first rule that the edit breaks, or ""."""
    return next(filter(None, _checks(before, after)), "")


def _checks(before: Registry, after: Registry) -> Iterator[str]:
    was = _by_identity(before)
    now = _by_identity(after)
    for name, entry in list(now.items()):
        words = entry["question"]
        if name not in was and words in was and words not in now:  # it has been given an id
            now[words] = now.pop(name)
    for name, old in was.items():
        if old.is_open:
            yield _check_kept(old, now.get(name))
    for name, new in now.items():
        if name not in was:
            yield _check_added(new)
        yield _check_not_forged(was.get(name, Entry()), new)
    yield _check_strays(before, after)


def _check_kept(old: Entry, new: Entry | None) -> str:
    stays_open = new and new.is_open and (old.is_misplaced or not new.is_misplaced)
    if not new or not (stays_open or (new["answer"] and new["proof"])):
        return (
            f"this takes {old.id} out of Open. An entry leaves only with the user's answer and "
            "proof of its criterion (`holdover close`), and never expires"
        )
    return _incomplete(new) if set(new.missing) - set(old.missing) else ""


def _check_added(entry: Entry) -> str:
    if entry.is_open and entry.missing:
        return _incomplete(entry)
    if (entry.is_misplaced or not entry.is_open) and not entry["answer"]:
        return f"the entry at line {entry.start + 1} has no answer, so it belongs under Open"
    return ""


def _check_not_forged(old: Entry, new: Entry) -> str:
    has_new_answer = (new["answer"], new["via"]) != (old["answer"], old["via"])
    if has_new_answer and (new.source != "relayed" or old["answer"]):
        return (
            f"only the user answers {new.id}. Pass an answer on with `holdover answer {new.id} … "
            '--via WHERE`, or write it with "Answer came: relayed by the agent (WHERE)"'
        )
    if new["dropped"] != old["dropped"]:
        return f"only the user drops {new.id}"
    if new["proof"] not in ("", old["proof"]) and not begins_with(new["proof"], "asserted"):
        rule = 'proof that you write yourself begins with "asserted, not run:"'
        return f"{rule}. Or use `holdover close {new.id}`"
    if old["key"] and new["key"] != old["key"]:
        return f'{new.id} keeps its line "Key: {old["key"]}", by which merges and ledgers know it'
    if old.is_open and old.number and any(new[name] != old[name] for name in _PLACE):
        return f"another lane or project would hide {new.id} from this one"
    return ""


def _check_strays(before: Registry, after: Registry) -> str:
    old = {stray.text for stray in before.strays}
    new = {stray.text for stray in after.strays}
    if new - old:
        return f'"{one_line(min(new - old), 80)}" under Open is not an entry. Use `holdover ask`'
    if old - new and len(after.open) <= len(before.open):
        text = one_line(min(old - new), 80)
        return f'"{text}" may be a question. Make an entry of it, or leave it'
    return ""


def _broken_in_conflict(entries: list[Entry], after: Registry) -> str:
    """Both sides' questions stay, and no answer is made up. Ids may clash, so it goes by words."""
    settled = [entry for entry in entries if not entry.is_open]
    kept = {squeeze(entry["question"]) for entry in after.open + settled}
    for entry in entries:
        if squeeze(entry["question"]) not in kept:
            lost = one_line(entry["question"], 80)
            return f'this loses "{lost}". Keep both sides, or run `holdover repair`'
    said = set(map(_decision, entries))
    for entry in after.entries:
        if (entry["answer"] or entry["dropped"]) and _decision(entry) not in said:
            return f"only the user answers or drops {entry.id}"
    return ""


def _decision(entry: Entry) -> tuple[str, str, str]:
    return squeeze(entry["question"]), entry["answer"], entry["dropped"]


def _incomplete(entry: Entry) -> str:
    lacking = " and ".join(f'"{label(name, "en")}:"' for name in entry.missing)
    rule = "Each entry says what is expected of the user, and how we will know that it is done"
    return f"the entry at line {entry.start + 1} lacks {lacking}. {rule}"


def _by_identity(registry: Registry) -> dict[str, Entry]:
    """By the id that the file gives it, or else by its words. Of two, the open one counts."""
    found = {}
    for entry in sorted(registry.entries, key=lambda entry: entry.is_open):
        has_written_id = entry.number and not entry.has_assigned_number
        found[entry.id if has_written_id else entry["question"]] = entry
    return found
