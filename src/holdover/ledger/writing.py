"""Each change to a ledger, under its lock. None touches a line that is not its own.

All text enters the file through `_encoded`, which masks its secrets.
"""

import hashlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import date
from typing import TypeVar

from holdover.core import git, markdown, secrets
from holdover.core.document import Document, update
from holdover.core.markdown import Block
from holdover.core.project import Project
from holdover.errors import HoldoverError
from holdover.ledger import locating
from holdover.ledger.items import FAILED, RAN_AGAIN, Claim, Field, OpenEntry
from holdover.ledger.parsing import BEGUN, CORE_KINDS, NO_BREAK_SPACE, SECTIONS, Ledger

T = TypeVar("T")
_COPY_IT = "copy it from `holdover ledger show`"


class Masked(str):
    """Text that must not change again, since it names a claim or records a run."""


class Command(Masked):
    """A command as the runner has masked it, and then its result in brackets."""


Fields = Mapping[Field, str | list[Command]]  # a list gives the field once for each value


def create(project: Project, ledger_id: str, goal: str, next_action: str = "") -> str:
    """Returns the path of the new ledger."""

    def fill(document: Document) -> None:
        if not document.is_blank:
            hint = f"`holdover ledger use {ledger_id}`, or pick another id"
            raise HoldoverError(f"Ledger {ledger_id} exists.", hint)
        document.rewrite(scaffold(ledger_id, goal, next_action, git.head(project.root)))

    path = locating.path_of(project, ledger_id)
    update(path, fill)
    return path


def reopen(project: Project, path: str, next_action: str) -> None:
    change(project, path, lambda writer: writer.set_next(next_action), may_be_ended=True)


def change(
    project: Project, path: str, edit: Callable[["Writer"], T], *, may_be_ended: bool = False
) -> T:
    def apply(document: Document) -> T:
        if document.is_blank:
            hint = "start it with `holdover ledger new`"
            raise HoldoverError(f"The ledger {path} is empty, or gone.", hint)
        writer = Writer(document)
        require_writable(writer.ledger, may_be_ended=may_be_ended)
        if locating.why_no_ledger(project, writer.ledger):
            hint = "stop using it with `holdover ledger unbind`"
            raise HoldoverError(f"{path} is not a ledger, and is left alone.", hint)
        return edit(writer)

    return update(path, apply)


def require_writable(ledger: Ledger, *, may_be_ended: bool) -> None:
    if ledger.conflict:
        cause = f"{ledger.path} has a merge conflict at line {ledger.conflict}."
        raise HoldoverError(cause, "`holdover repair` resolves it")
    if ledger.ending and not may_be_ended:
        hint = '`holdover ledger next "…"` reopens it'
        raise HoldoverError(f"{ledger.path} is {ledger.ending}.", hint)


def scaffold(name: str, goal: str, next_action: str, commit: str = "") -> str:
    lines = [f"# Ledger: {name}", ""]
    if commit:
        lines += [f"{BEGUN}{commit[:10]}.", ""]
    lines += ["## Goal", _paragraph(goal), "", "## Core"]
    lines += [f"- {label}:" for label in CORE_KINDS.values()]
    lines += ["", "## Verified", "", "## Open", "", "## Next"]
    if next_action:
        lines.append(_paragraph(next_action))
    return "\n".join(lines) + "\n"


def name_of_claim(ledger: Ledger, typed: str) -> Masked:
    """The text under which the ledger knows the claim, or will know it.

    Masking could make two claims read the same, so a masked one gets a tag made from its full text.
    The hash is slow and short, since it is committed, and a secret went into it.
    """
    for text in (typed, NO_BREAK_SPACE.sub(" ", typed)):
        if text in ledger.newest or text in ledger.failures:
            return Masked(text)
    masked = secrets.mask(typed)
    if masked == typed:
        return Masked(typed)
    full_text = typed.encode("utf-8", "replace")
    tag = hashlib.pbkdf2_hmac("sha256", full_text, b"holdover claim", 200_000).hex()[:6]
    return Masked(f"{masked} (tag {tag})")


class Writer:
    def __init__(self, document: Document) -> None:
        self._document = document
        self._ledger: Ledger | None = None

    @property
    def ledger(self) -> Ledger:
        """The ledger as it is now. A change shifts lines, so keep no block or entry across one."""
        if self._ledger is None:
            self._ledger = Ledger(self._document)
        return self._ledger

    def read_again(self) -> Ledger:
        """A copy of the ledger, which the caller may link to questions."""
        return Ledger(self._document)

    # Core

    def add_anchor(self, kind: str, text: str, replaces: str = "") -> None:
        ledger = self.ledger
        core = secrets.mask("\n".join(ledger.core))
        if replaces not in "\n".join(ledger.core) and secrets.mask(replaces) not in core:
            raise HoldoverError(f'Core has no anchor with "{replaces}".', _COPY_IT)
        label = f"{CORE_KINDS[kind]}:"
        line = f"- {label} {_encoded(text, markdown.encode)}"
        if replaces:
            line += f" (supersedes: {_encoded(replaces, markdown.encode)})"
        blocks = ledger.parts["Core"].blocks
        same_kind = [block for block in blocks if ledger.raw(block).startswith(label)]
        if not same_kind:
            self.append("Core", line)
        elif same_kind[-1] not in ledger.anchors:  # the scaffold's empty label
            self.replace(same_kind[-1], [line])
        elif ledger.lines[same_kind[-1].start] != line:
            self._splice(same_kind[-1].stop, same_kind[-1].stop, [line])

    # Verified

    def add_claim(self, claim: str, fields: Fields) -> None:
        self.append("Verified", _item(_paragraph(claim).replace("|", "\\|"), fields))

    def add_rerun(self, verifier: Command, in_place_of: Sequence[Claim]) -> None:
        self.remove(line.block for line in in_place_of)
        self.append("Verified", f"- {RAN_AGAIN}{_encoded(verifier)}")

    def retire(self, typed: str, reason: str) -> str:
        """A failure of the claim is deferred: it no longer stops `done`, but is still a gap."""
        claim = name_of_claim(self.ledger, typed)
        if claim not in self.ledger.claim_names:
            raise HoldoverError(f'There is no standing claim "{claim}".', _COPY_IT)
        for failure in self.ledger.failures.get(claim, []):
            if failure.blocks_done:
                self.mark(failure.id, "deferred", f"its claim is retired: {reason}")
        self.add_claim(claim, {"retired": f"{reason} ({date.today()})"})
        return claim

    # Open

    def add_open(self, text: str, fields: Fields) -> str:
        """Returns the id of the entry."""
        entry_id = f"O{max((entry.number for entry in self.ledger.open), default=0) + 1}"
        self.append("Open", _item(f"{entry_id}: {_encoded(text)}", fields))
        return entry_id

    def add_failure(
        self, claim: str, fields: Fields, in_place_of: Sequence[OpenEntry] = ()
    ) -> None:
        text = Masked(f"{FAILED}{claim}")
        if not in_place_of:
            self.add_open(text, fields)
            return
        first, *others = in_place_of
        self.remove(failure.block for failure in others)
        self.replace(first.block, [_item(f"{first.id}: {_encoded(text)}", fields)])

    def mark(self, entry_id: str, key: Field, text: str) -> OpenEntry:
        """Add a field to an entry. A resolved one stays, so that nothing is found out twice."""
        entry = self.ledger.entry(entry_id)
        may_be_reopened = key == "deferred" and entry.written_outcomes  # only the registry knows
        if entry.is_resolved and not may_be_reopened:
            hint = "`holdover ledger show` lists the entries"
            raise HoldoverError(f"{entry.id} is resolved already.", hint)
        if entry.failed_claim and key == "resolved":
            defer = f'`holdover ledger defer {entry.id} --reason "…"`'
            raise HoldoverError(
                f"{entry.id} is a failure, which stands until its check passes.",
                f"fix it and run `holdover ledger recheck`, or {defer}",
            )
        self.add_field(entry_id, key, text)
        return entry

    def add_field(self, entry_id: str, key: Field, text: str) -> None:
        """Of a field that is given more than once, the last counts."""
        last = self.ledger.entry(entry_id).block.stop - 1
        line = f"{self._document.lines[last].rstrip()} | {key}: {_encoded(text)}"
        self._splice(last, last + 1, [line])

    # Next

    def set_next(self, text: str) -> None:
        """Also removes any further Next section."""
        part = self.ledger.parts["Next"]
        if not part.headings:
            self.append("Next", _paragraph(text))
            return
        old = part.blocks + part.placeholders
        repeated = [section for section in part.sections if section.start in part.headings[1:]]
        end_of_first = repeated[0].start if repeated else len(self._document.lines)
        starts = [block.start for block in old if block.start < end_of_first]
        self.remove(old + [Block("text", section.start, section.body) for section in repeated])
        self._insert(min(starts, default=part.sections[0].body), [_paragraph(text)])

    # Whole lines

    def append(self, name: str, *lines: str) -> None:
        """At the end of that part, which is created if the ledger lacks it."""
        ledger = self.ledger
        part = ledger.parts[name]
        if not part.sections:
            self._add_part(name, list(lines))
            return
        self._insert(part.sections[-1].stop, list(lines))
        # "- none" is no longer true. A hint in angle brackets still is.
        self.remove(block for block in part.placeholders if not ledger.raw(block).startswith("<"))

    def replace(self, block: Block, lines: list[str]) -> None:
        self._splice(block.start, block.stop, lines)

    def remove(self, blocks: Iterable[Block]) -> None:
        for block in sorted(blocks, key=lambda block: block.start, reverse=True):
            self.replace(block, [])

    def _add_part(self, name: str, body: list[str]) -> None:
        parts = self.ledger.parts
        lines = self._document.lines
        later = [parts[other] for other in SECTIONS[SECTIONS.index(name) + 1 :]]
        at = next((part.headings[0] for part in later if part.headings), len(lines))
        level = next((part.sections[0].level for part in parts.values() if part.sections), 2)
        new = [f"{'#' * level} {name}", *body]
        if at and lines[at - 1].strip():
            new.insert(0, "")
        if at < len(lines):
            new.append("")
        self._splice(at, at, new)

    def _insert(self, at: int, lines: list[str]) -> None:
        if any(map(markdown.is_rule, self._document.lines[at : at + 1])):
            lines = [*lines, ""]  # a rule right under a paragraph would make a heading of it
        self._splice(at, at, lines)

    def _splice(self, start: int, stop: int, lines: list[str]) -> None:
        self._document.splice(start, stop, lines)
        self._ledger = None


def _item(head: str, fields: Fields) -> str:
    cells = [f"- {head}"]
    for key, value in fields.items():
        values = [value] if isinstance(value, str) else value
        cells += [f"{key}: {_encoded(each)}" for each in values if each]
    return " | ".join(cells)


def _paragraph(text: str) -> str:
    return _encoded(text, markdown.encode_paragraph)


def _encoded(text: str, encode: Callable[[str], str] = markdown.encode_cell) -> str:
    if isinstance(text, Command):
        command, bracket, result = text.rpartition(" (exit ")
        line = markdown.literal(command).removesuffix("<wbr>") + bracket + encode(result)
    else:
        line = encode(text if isinstance(text, Masked) else secrets.mask(text))
    # A bare no-break space would be read back as an ordinary one.
    return NO_BREAK_SPACE.sub(lambda found: f"&#{ord(found[0])};", line)
