"""Undoes what git's `merge=union` makes of a ledger.

It puts the other side's lines after ours, with no markers. Where they span a heading, the heading
is repeated, and the first of them land in the wrong section. Two Nexts become one paragraph.
"""

from pathlib import Path

from holdover.core import git
from holdover.core.document import Document
from holdover.core.markdown import Block, Section
from holdover.ledger import joining
from holdover.ledger.items import Claim, OpenEntry
from holdover.ledger.parsing import CORE_KINDS, SECTIONS, Ledger
from holdover.ledger.writing import Writer

_CORE_LABELS = tuple(f"{label}:" for label in CORE_KINDS.values())


def first_tangled_line(ledger: Ledger) -> int:
    """The number of the first line that such a merge has put out of place, or 0."""
    if misplaced := _misplaced(ledger):
        return min(block.start for _, block in misplaced) + 1
    nexts = _stacked_nexts(ledger)
    return nexts[1].start + 1 if nexts else 0


def untangle(document: Document) -> list[str]:
    """Returns a sentence for each thing that was done."""
    ledger = Ledger(document)
    their_nexts = _stacked_nexts(ledger)[1:]
    their_blocks = _misplaced(ledger)
    taken_out = [*their_nexts, *(block for _, block in their_blocks)]
    for name, section in _repeated_sections(ledger):
        for block in section.blocks:
            if block not in taken_out and block in ledger.parts[name].blocks:
                their_blocks.append((name, block))
        taken_out.append(_with_heading(ledger, section, name))
    their_nexts += [block for name, block in their_blocks if name == "Next"]
    document.delete({line for block in taken_out for line in range(block.start, block.stop)})

    writer = Writer(document)
    theirs = Ledger(document.with_lines(_as_file(ledger, their_blocks)))
    done = joining.join(writer, theirs, base=Ledger(Document()))
    for block in their_nexts:
        done += joining.join_next(writer, ledger.prose([block]), "", has_new_work=True)
    return done


def _misplaced(ledger: Ledger) -> list[tuple[str, Block]]:
    """The lines of ours that stand in the wrong section, each with the name of the right one."""
    repeated = _repeated_sections(ledger)
    last_repeated = max((section.start for _, section in repeated), default=0)
    found = []
    for name, part in ledger.parts.items():
        for block in part.blocks:
            # Elsewhere, a person may have put the line there on purpose.
            is_suspect = block.start < last_repeated or name == "Next"
            home = _home_of(ledger, block) if is_suspect else ""
            if home not in ("", name) and (home != "Core" or block.start < last_repeated):
                found.append((home, block))
    return found


def _home_of(ledger: Ledger, block: Block) -> str:
    """The section in which Holdover writes a line of this form, or ""."""
    if block.kind != "item":
        return ""
    raw = ledger.raw(block)
    claim = Claim(block, raw)
    entry = OpenEntry(block, raw)
    if claim.basis != "written" or claim["retired"]:
        return "Verified"
    if entry.written_number and (entry["owner"] or entry["probe"] or entry["question"]):
        return "Open"
    return "Core" if raw.startswith(_CORE_LABELS) else ""


def _repeated_sections(ledger: Ledger) -> list[tuple[str, Section]]:
    """Those whose heading is that of an earlier one to the letter. Several Goals are allowed."""
    repeated = []
    for name in SECTIONS[1:]:
        part = ledger.parts[name]
        later_headings = set(part.headings[1:])
        for section in part.sections:
            is_same = ledger.lines[section.start] == ledger.lines[part.sections[0].start]
            if section.start in later_headings and is_same:
                repeated.append((name, section))
    return repeated


def _stacked_nexts(ledger: Ledger) -> list[Block]:
    """Each side's Next, if there are several. Only git can tell them from a wrapped paragraph."""
    paragraphs = [block for block in ledger.parts["Next"].blocks if block.kind == "text"]
    lines = [line for block in paragraphs for line in range(block.start, block.stop)]
    if len(lines) < 2 or not _is_merged_by_union(Path(ledger.path)):
        return []
    commits = _commit_of_each_line(ledger)
    nexts: list[Block] = []
    for line in lines:
        if nexts and commits.get(line) == commits.get(nexts[-1].start):
            nexts[-1].stop = line + 1
        else:
            nexts.append(Block("text", line, line + 1))
    return nexts if len(nexts) > 1 else []


def _is_merged_by_union(path: Path) -> bool:
    attribute = git.output(str(path.parent), "check-attr", "merge", "--", path.name) or b""
    return attribute.strip().endswith(b": union")


def _commit_of_each_line(ledger: Ledger) -> dict[int, bytes]:
    path = Path(ledger.path)
    text = "".join(f"{line}\n" for line in ledger.lines).encode()
    arguments = ["blame", "-s", "-w", "--no-textconv", "--contents", "-", "--", path.name]
    blamed = git.output(str(path.parent), *arguments, stdin=text) or b""
    return {number: line.partition(b" ")[0] for number, line in enumerate(blamed.splitlines())}


def _with_heading(ledger: Ledger, section: Section, name: str) -> Block:
    """The section as far as it was read, and the blank line above it."""
    part = ledger.parts[name]
    read = [block for block in section.blocks if block in part.blocks + part.placeholders]
    has_blank_above = not ledger.lines[section.start - 1].strip()
    start = section.start - 1 if has_blank_above else section.start
    return Block("text", start, read[-1].stop if read else section.body)


def _as_file(ledger: Ledger, blocks: list[tuple[str, Block]]) -> list[str]:
    lines = []
    for name in ("Core", "Verified", "Open"):
        lines.append(f"## {name}")
        for home, block in sorted(blocks, key=lambda pair: pair[1].start):
            if home == name:
                lines += ledger.lines_of(block)
    return lines
