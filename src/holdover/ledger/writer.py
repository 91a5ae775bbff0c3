"""Each change to a ledger. None touches a line that is not its own."""

from datetime import date

from holdover.core.runner import Run
from holdover.ledger.reader import CORE_KINDS, FAILED, SECTIONS, Ledger, OpenEntry
from holdover.text import inline, markdown, secrets
from holdover.text.document import Document
from holdover.text.errors import HoldoverError


def scaffold(name: str, goal: str, next_action: str) -> str:
    core = "".join(f"- {label}:\n" for label in CORE_KINDS.values())
    goal, next_action = inline.encode_paragraph(goal), inline.encode_paragraph(next_action)
    text = f"# Ledger: {name}\n\n## Goal\n{goal}\n\n## Core\n{core}\n## Verified\n\n## Open\n\n## Next\n{next_action}"
    return text.rstrip("\n") + "\n"


class Writer:
    """`ledger` is the file as it was read. A change shifts lines, so each method is the only change of its writer."""

    def __init__(self, document: Document) -> None:
        self._document = document
        self.ledger = Ledger(document)

    def reread(self) -> Ledger:
        """Makes way for a further change."""
        self.ledger = Ledger(self._document)
        return self.ledger

    def add_anchor(self, kind: str, text: str, replaces: str = "") -> None:
        ledger, label = self.ledger, CORE_KINDS[kind]
        if replaces and not any(replaces in anchor for anchor in ledger.core):
            raise HoldoverError(f'Core has no anchor with "{replaces}".', "copy it from `holdover ledger show`")
        line = f"- {label}: {inline.encode(text)}" + (f" (supersedes: {inline.encode(replaces)})" if replaces else "")
        same = [block for block in ledger.parts["Core"].blocks if ledger.raw(block).startswith(f"{label}:")]
        if not same:
            self.append("Core", line)
        elif same[-1] not in ledger.anchors:
            self._document.splice(same[-1].start, same[-1].stop, [line])
        elif ledger.lines[same[-1].start] != line:
            self._document.insert(same[-1].stop, [line])

    def add_claim(self, claim: str, verifier: str, covers: str, gap: str, *, clears_failure: bool) -> None:
        line = _line(claim, {"verifier": verifier, "covers": covers, "not": gap})
        if clears_failure and (failure := self._failure(claim)):
            self._document.splice(failure.block.start, failure.block.stop, [])
            self.reread()
        self.append("Verified", line)

    def add_failure(self, claim: str, run: Run) -> str:
        """Once per claim: a new failure takes the place of the last."""
        old = self._failure(claim)
        entry_id = old.id if old else self.new_id()
        fields = {"probe": f"{run.command} (exit {run.exit_code})", "output": run.tail or "(none)"}
        line = _line(f"{entry_id}: {FAILED}{claim}", fields)
        if old:
            self._document.splice(old.block.start, old.block.stop, [line])
        else:
            self.append("Open", line)
        return entry_id

    def retire(self, claim: str, reason: str) -> None:
        """A failure of that claim no longer stops `done`, but stays in the report."""
        failure = self._failure(claim)
        if not failure and all(known.text != claim for known in self.ledger.standing):
            raise HoldoverError(f'There is no standing claim "{claim}".', "copy it from `holdover ledger show`")
        if failure and failure.blocks_done:
            self.settle(failure.number, "deferred", f"its claim is retired: {reason}")
            self.reread()
        self.append("Verified", _line(claim, {"retired": f"{reason} ({date.today()})"}))

    def add_open(self, text: str, owner: str, probe: str, question: str = "") -> str:
        entry_id = self.new_id()
        self.append("Open", _line(f"{entry_id}: {text}", {"owner": owner, "probe": probe, "question": question}))
        return entry_id

    def settle(self, number: int, key: str, text: str) -> OpenEntry:
        """Mark an entry as resolved or deferred. It stays in the file, so that nothing is found out twice."""
        entry = next((entry for entry in self.ledger.open if entry.number == number), None)
        if entry is None or entry.is_resolved:
            cause = f"O{number} is resolved already." if entry else f"There is no O{number} under Open."
            raise HoldoverError(cause, "`holdover ledger show` lists the entries")
        if entry.failed_claim and key == "resolved":
            hint = f"verify the same claim again, or `holdover ledger defer {entry.id} --reason …`"
            raise HoldoverError(f"{entry.id} is a failure, which stands until a later run passes.", hint)
        last = entry.block.stop - 1
        self._document.splice(
            last, last + 1, [f"{self.ledger.lines[last].rstrip()} | {key}: {inline.encode_cell(secrets.mask(text))}"]
        )
        return entry

    def set_next(self, text: str) -> None:
        part, line = self.ledger.parts["Next"], inline.encode_paragraph(text)
        if not part.headings:
            self.append("Next", line)
            return
        spans = [(block.start, block.stop) for block in part.blocks + part.placeholders]
        spans += [(section.start, section.body) for section in part.sections if section.start in part.headings[1:]]
        at = min(
            [start for start, _ in spans if part.headings[1:2] == [] or start < part.headings[1]],
            default=part.sections[0].body,
        )
        for start, stop in sorted(spans, reverse=True):
            self._document.splice(start, stop, [])
        self._insert(at, line)

    def _failure(self, claim: str) -> OpenEntry | None:
        return next((entry for entry in self.ledger.open if entry.failed_claim == secrets.mask(claim)), None)

    def new_id(self) -> str:
        return f"O{max((entry.number for entry in self.ledger.open), default=0) + 1}"

    def append(self, name: str, *new: str) -> None:
        part, lines = self.ledger.parts[name], self._document.lines
        if not part.sections:
            later = (self.ledger.parts[other].headings for other in SECTIONS[SECTIONS.index(name) + 1 :])
            at = next((headings[0] for headings in later if headings), len(lines))
            level = next((p.sections[0].level for p in self.ledger.parts.values() if p.sections), 2)
            before = [""] if at and lines[at - 1].strip() else []
            self._document.insert(at, [*before, f"{'#' * level} {name}", *new, *([""] if at < len(lines) else [])])
            return
        self._insert(part.sections[-1].stop, *new)
        for block in reversed(part.placeholders):
            if not lines[block.start].lstrip("- ").startswith("<"):  # "- none" is no longer true; a hint still is
                self._document.splice(block.start, block.stop, [])

    def _insert(self, at: int, *new: str) -> None:
        """A rule right under a paragraph would make a heading of it."""
        is_cramped = any(map(markdown.is_rule, self._document.lines[at : at + 1]))
        self._document.insert(at, [*new, ""] if is_cramped else list(new))


def _line(text: str, fields: dict[str, str]) -> str:
    cells = [f"{key}: {inline.encode_cell(secrets.mask(value))}" for key, value in fields.items() if value]
    return " | ".join([f"- {inline.encode_paragraph(secrets.mask(text))}".replace("|", "\\|"), *cells])
