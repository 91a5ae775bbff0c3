"""Resolves a merge conflict in a ledger, losing neither side."""

from holdover.ledger.entries import OpenEntry
from holdover.ledger.reader import Ledger
from holdover.ledger.writer import Writer
from holdover.text import conflicts
from holdover.text.document import Document

_OWNER = "whoever merged"


def resolve(document: Document) -> None:
    """Both sides of Core, Verified and Open. Ours stays Next; theirs, and all else that differs, goes under Open."""
    own_lines, their_lines = conflicts.sides(document.lines)
    document.rewrite("".join(f"{line}\n" for line in own_lines))
    ours, theirs = Ledger(document), Ledger(document.with_lines(their_lines))
    for name, blocks, known in (
        ("Core", theirs.anchors, {ours.raw(block) for block in ours.anchors}),
        (
            "Verified",
            [claim.block for claim in theirs.claims],
            {claim.raw for claim in ours.claims},
        ),
    ):
        if new := [line for b in blocks if theirs.raw(b) not in known for line in theirs.lines[b.start : b.stop]]:
            Writer(document).append(name, *new)
    for entry in theirs.open:
        _add_entry(document, entry)
    taken = {
        at
        for name, part in theirs.parts.items()
        for b in part.blocks + part.placeholders
        for at in range(b.start, b.stop)
    }
    taken.update(at for part in theirs.parts.values() for at in part.headings)
    known = set(own_lines)
    others = {
        "Goal": theirs.goal * (theirs.goal != ours.goal),
        "Next": theirs.next * (theirs.next != ours.next),
        "text": "\n".join(line for at, line in enumerate(their_lines) if at not in taken and line not in known),
    }
    for name, text in others.items():
        if text.strip():
            Writer(document).add_open(f"The other side's {name}: {text.strip()}", {"owner": _OWNER})


def _add_entry(document: Document, entry: OpenEntry) -> None:
    """An entry that both sides have stays one, with what either has added to it. A clashing id is renumbered."""
    writer = Writer(document)
    same = next((own for own in writer.ledger.open if own.text == entry.text), None)
    if same and same.body.startswith(entry.body):
        return
    if same and entry.body.startswith(same.body):
        document.splice(same.block.start, same.block.stop, [f"- {same.id}: {entry.body}"])
    elif not (same and same.failed_claim):
        is_free = all(own.number != entry.number for own in writer.ledger.open)
        writer.append("Open", f"- {entry.id if is_free else writer._new_id()}: {entry.body}")


def read(document: Document) -> Ledger:
    """A ledger with a conflict reads as `repair` would leave it, and says where the conflict is."""
    if not (line := conflicts.first_line(document.lines)):
        return Ledger(document)
    resolve(copy := document.with_lines(document.lines))
    return Ledger(copy, conflict=line)


def conflict_line(ledger: Ledger) -> int:
    return conflicts.first_line(ledger.lines)
