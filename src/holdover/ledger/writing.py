"""Each change to a ledger. None touches a line that is not its own."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import date

from holdover.core import markdown, secrets
from holdover.core.document import Document
from holdover.core.markdown import Block
from holdover.errors import HoldoverError
from holdover.ledger.items import FAILED, Field, OpenEntry
from holdover.ledger.parsing import CORE_KINDS, NO_BREAK_SPACE, SECTIONS, Ledger

Fields = Mapping[Field, str | list[str]]  # a list gives the field once for each value
_COPY_IT = "copy it from `holdover ledger show`"


def scaffold(name: str, goal: str, next_action: str) -> str:
    lines = [f"# Ledger: {name}", "", "## Goal", _paragraph(goal), "", "## Core"]
    lines += [f"- {label}:" for label in CORE_KINDS.values()]
    lines += ["", "## Verified", "", "## Open", "", "## Next"]
    if next_action:
        lines.append(_paragraph(next_action))
    return "\n".join(lines) + "\n"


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
        if replaces and not any(replaces in anchor for anchor in ledger.core):
            raise HoldoverError(f'Core has no anchor with "{replaces}".', _COPY_IT)
        label = f"{CORE_KINDS[kind]}:"
        line = f"- {label} {markdown.encode(text)}"
        if replaces:
            line += f" (supersedes: {markdown.encode(replaces)})"
        line = _keep_spaces(line)
        blocks = ledger.parts["Core"].blocks
        same_kind = [block for block in blocks if ledger.raw(block).startswith(label)]
        if not same_kind:
            self.append("Core", line)
        elif same_kind[-1] not in ledger.anchors:  # the scaffold's empty label
            self.replace(same_kind[-1], [line])
        elif ledger.lines[same_kind[-1].start] != line:
            self._splice(same_kind[-1].stop, same_kind[-1].stop, [line])

    # Verified. The claim and its fields come with their secrets masked.

    def add_claim(
        self,
        claim: str,
        fields: Fields,
        clears: Sequence[OpenEntry] = (),
    ) -> None:
        self.remove(failure.block for failure in clears)
        self.append("Verified", _item(claim, fields))

    def add_failure(
        self,
        claim: str,
        fields: Fields,
        in_place_of: Sequence[OpenEntry] = (),
    ) -> str:
        """Returns the id of its entry."""
        entry_id = in_place_of[0].id if in_place_of else self._new_id()
        line = _item(f"{FAILED}{claim}", fields, entry_id)
        if in_place_of:
            self.remove(failure.block for failure in in_place_of[1:])
            self.replace(in_place_of[0].block, [line])
        else:
            self.append("Open", line)
        return entry_id

    def retire(self, claim: str, reason: str) -> None:
        """A failure of the claim is deferred: it no longer stops `done`, but is still reported."""
        failures = self.ledger.failures.get(claim, [])
        if not failures and all(known.text != claim for known in self.ledger.standing):
            raise HoldoverError(f'There is no standing claim "{claim}".', _COPY_IT)
        for failure in failures:
            if failure.blocks_done:
                self.mark(failure.number, "deferred", f"its claim is retired: {reason}")
        retired = secrets.mask(f"{reason} ({date.today()})")
        self.append("Verified", _item(claim, {"retired": retired}))

    # Open

    def add_open(self, text: str, fields: Mapping[Field, str]) -> str:
        """Returns the id of the entry."""
        entry_id = self._new_id()
        masked = {key: secrets.mask(value) for key, value in fields.items()}
        self.append("Open", _item(secrets.mask(text), masked, entry_id))
        return entry_id

    def mark(self, number: int, key: Field, text: str) -> OpenEntry:
        """Add a field to an entry. A resolved one stays, so that nothing is found out twice."""
        entry = self._unresolved_entry(number)
        if entry.failed_claim and key == "resolved":
            defer = f'`holdover ledger defer {entry.id} --reason "…"`'
            raise HoldoverError(
                f"{entry.id} is a failure, which stands until its check passes.",
                f"fix it and run `holdover ledger recheck`, or {defer}",
            )
        last = entry.block.stop - 1
        cell = _cell(key, secrets.mask(text))
        self._splice(last, last + 1, [f"{self._document.lines[last].rstrip()} | {cell}"])
        return entry

    def _unresolved_entry(self, number: int) -> OpenEntry:
        entry = self.ledger.entry(f"O{number}")
        if entry.is_resolved:
            hint = "`holdover ledger show` lists the entries"
            raise HoldoverError(f"{entry.id} is resolved already.", hint)
        return entry

    def _new_id(self) -> str:
        return f"O{max((entry.number for entry in self.ledger.open), default=0) + 1}"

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


def _item(text: str, fields: Fields, entry_id: str = "") -> str:
    head = _paragraph(text).replace("|", "\\|")
    if entry_id:
        head = f"{entry_id}: {_keep_spaces(markdown.encode_cell(text))}"
    cells = []
    for key, value in fields.items():
        values = [value] if isinstance(value, str) else value
        cells += [_cell(key, each) for each in values if each]
    return " | ".join([f"- {head}", *cells])


def _cell(key: Field, value: str) -> str:
    return f"{key}: {_keep_spaces(markdown.encode_cell(value))}"


def _paragraph(text: str) -> str:
    return _keep_spaces(markdown.encode_paragraph(text))


def _keep_spaces(line: str) -> str:
    """A bare no-break space would be read back as an ordinary one."""
    return NO_BREAK_SPACE.sub(lambda found: f"&#{ord(found[0])};", line)
