"""The agent may edit the registry by hand, within its rules."""

from holdover.core.event import Event
from holdover.core.outcome import NOTHING, Outcome
from holdover.host import edits
from holdover.questions import language
from holdover.questions.entry import Entry
from holdover.questions.registry import Registry
from holdover.questions.store import RegistryFile
from holdover.text import conflicts, files
from holdover.text.display import one_line
from holdover.text.document import Document
from holdover.text.errors import HoldoverError
from holdover.text.markdown import squeeze
from holdover.text.phrases import begins_with

_PLACE: tuple[language.Field, ...] = ("project", "repository", "lane")


def on_edit(event: Event) -> Outcome:
    file = RegistryFile(event.project, in_hook=True)
    try:
        document = Document.load(
            event.project.registry, files.MAX_RESCUED
        )  # the edit may be one that trims it
        if (text := edits.preview(event.payload, document.text())) is None:
            return NOTHING
        edited = document.with_lines(Document(text).lines)
        if conflicts.first_line(document.lines):
            sides = [
                file.read(document.with_lines(side)) for side in conflicts.sides(document.lines)
            ]
            rule = _broken_in_conflict(sides, file.read(edited))
        elif len(edited.lines) > max(files.MAX_LINES, len(document.lines)):
            rule = (
                f"the file would pass the limit of {files.MAX_LINES:,} lines. Run `holdover repair`"
            )
        else:
            rule = broken_rule(file.read(document), file.read(edited))
    except HoldoverError as error:
        rule = f"{error.cause} An edit that cannot be checked might lose a question. Tell the user: {error.hint}"
    return Outcome("deny", f"Holdover: {rule}.") if rule else NOTHING


def broken_rule(before: Registry, after: Registry) -> str:
    was, now = _by_identity(before), _by_identity(after)
    for key, entry in list(now.items()):
        if (
            key not in was and entry["question"] in was and entry["question"] not in now
        ):  # it has been given an id
            now[entry["question"]] = now.pop(key)
    for key, old in was.items():
        new = now.get(key)
        stays_open = new and new.is_open and (old.is_misplaced or not new.is_misplaced)
        if old.is_open and not (stays_open or (new and new["answer"] and new["proof"])):
            return (
                f"this takes {old.id} out of Open. An entry leaves only with the user's answer and proof of its "
                "criterion (`holdover close`), and never expires"
            )
        if old.is_open and new and set(new.missing) - set(old.missing):
            return _incomplete(new)
    for key, new in now.items():
        known = was.get(key) or Entry()
        if key not in was and new.is_open and new.missing:
            return _incomplete(new)
        if key not in was and (new.is_misplaced or not new.is_open) and not new["answer"]:
            return f"the entry at line {new.start + 1} has no answer, so it belongs under Open"
        if rule := _forgery(known, new):
            return rule
    old_strays, new_strays = (
        {stray.text for stray in registry.strays} for registry in (before, after)
    )
    if new_strays - old_strays:
        return f'"{one_line(min(new_strays - old_strays), 80)}" under Open is not an entry. Use `holdover ask`'
    if old_strays - new_strays and len(after.open) <= len(before.open):
        return f'"{one_line(min(old_strays - new_strays), 80)}" may be a question. Make an entry of it, or leave it'
    return ""


def _broken_in_conflict(sides: list[Registry], after: Registry) -> str:
    """Ids may clash, so entries are known by their words. Both sides' questions stay, and no answer is made up."""
    entries = [entry for side in sides for entry in side.entries]
    settled = {squeeze(entry["question"]) for entry in entries if not entry.is_open}
    kept = {squeeze(entry["question"]) for entry in after.open} | settled
    if lost := [
        entry for entry in entries if entry.is_open and squeeze(entry["question"]) not in kept
    ]:
        return f'this loses "{one_line(lost[0]["question"], 80)}". Keep both sides, or run `holdover repair`'
    said = {(squeeze(entry["question"]), entry["answer"], entry["dropped"]) for entry in entries}
    made_up = (
        e for e in after.entries if (squeeze(e["question"]), e["answer"], e["dropped"]) not in said
    )
    return next(
        (f"only the user answers or drops {e.id}" for e in made_up if e["answer"] or e["dropped"]),
        "",
    )


def _forgery(old: Entry, new: Entry) -> str:
    if (new["answer"], new["via"]) != (old["answer"], old["via"]) and (
        new.source != "relayed" or old["answer"]
    ):
        return (
            f"only the user answers {new.id}. Pass an answer on with `holdover answer {new.id} … --via WHERE`, "
            'or write it with "Answer came: relayed by the agent (WHERE)"'
        )
    if new["dropped"] != old["dropped"]:
        return f"only the user drops {new.id}"
    if new["proof"] not in ("", old["proof"]) and not begins_with(new["proof"], "asserted"):
        return f'proof that you write yourself begins with "asserted, not run:". Or use `holdover close {new.id}`'
    if old["key"] and new["key"] != old["key"]:
        return f'{new.id} keeps its line "Key: {old["key"]}", by which merges and ledgers know it'
    if old.is_open and old.number and any(new[name] != old[name] for name in _PLACE):
        return f"another lane or project would hide {new.id} from this one"
    return ""


def _incomplete(entry: Entry) -> str:
    lacking = " and ".join(f'"{language.label(name, "en")}:"' for name in entry.missing)
    rule = "Each entry says what is expected of the user, and how we will know that it is done"
    return f"the entry at line {entry.start + 1} lacks {lacking}. {rule}"


def _by_identity(registry: Registry) -> dict[str, Entry]:
    """By number, or else by wording. Of twins, the open one counts."""
    ordered = sorted(registry.entries, key=lambda entry: entry.is_open)
    return {
        entry["question"] if entry.has_assigned_number or not entry.number else entry.id: entry
        for entry in ordered
    }
