"""What `repair` does for the ledgers: resolves a merge, and trims a file that is too large."""

import os
from collections.abc import Callable, Hashable
from functools import partial, reduce
from pathlib import Path
from typing import TypeVar

from holdover.core import files, git, markdown, merge
from holdover.core.display import count, one_line
from holdover.core.document import Document, update
from holdover.core.markdown import Block
from holdover.core.merge import Mender, Policy
from holdover.core.project import Project
from holdover.errors import HoldoverError
from holdover.ledger import locating
from holdover.ledger.items import Claim, Line, OpenEntry
from holdover.ledger.parsing import Ledger, ending_of
from holdover.ledger.writing import Writer

L = TypeVar("L", bound=Line)
_KEPT_CLAIMS = 2_000
_KEPT_BYTES = files.MAX_FILE // 4


def mend(project: Project, mender: Mender) -> None:
    for path in locating.all_paths(project):
        try:
            _mend_ledger(path, mender)
        except HoldoverError as error:
            mender.leave(str(error))


def _mend_ledger(path: str, mender: Mender) -> None:
    document = Document.load(path, files.MAX_RESCUED)
    if document.is_nearly_full:
        what = f"the oldest claims of {path}, which was too large, to a file beside it"
        trim = partial(update, path, _move_oldest_claims, limit=files.MAX_RESCUED)
        mender.repair([path], trim, would=f"move {what}", did=f"Moved {what}")
    resolve = partial(update, path, _resolve, limit=files.MAX_RESCUED)
    if merge.conflict_line(document.lines):
        what = f"the conflict in {path}"
        did = f"Resolved {what}. It is ready for `git add`"
        mender.repair([path], resolve, would=f"resolve {what}", did=did)
    elif _is_changed_by_resolving(document):
        what = f"what a merge had left out of order in {path}"
        mender.repair([path], resolve, would=f"sort out {what}", did=f"Sorted out {what}")


def _is_changed_by_resolving(document: Document) -> bool:
    copy = document.with_lines(document.lines)
    _resolve(copy)
    return copy.lines != document.lines


def _resolve(document: Document) -> list[str]:
    """Returns a sentence for each thing that was done."""
    if not merge.conflict_line(document.lines):
        return _untangle(document)
    ours, theirs = merge.sides(document)
    base = merge.base(document)
    document.splice(0, len(document.lines), ours.lines)
    return _take_in(Writer(document), Ledger(theirs), Ledger(base))


# The policy for each section


def _is_same(ours: Line, theirs: Line) -> bool:
    return ours.raw == theirs.raw


def _later_run(ours: Claim, theirs: Claim) -> Claim:
    return ours if ours.record.is_after(theirs.record) else theirs


def _key_of_entry(entry: OpenEntry) -> Hashable:
    """Not its id, which an earlier merge may have changed."""
    if entry.failed_claim:
        return entry.text, entry.failed_run.command, entry.record.folder
    return entry.text


def _joined_entry(ours: OpenEntry, theirs: OpenEntry) -> OpenEntry:
    shorter, longer = sorted([ours, theirs], key=lambda entry: len(entry.body))
    if longer.body.startswith(shorter.body):
        return longer
    if not ours.failed_claim:
        own_cells = markdown.split_cells(f"{ours.body} ")
        added = [cell for cell in markdown.split_cells(f"{theirs.body} ") if cell not in own_cells]
        return OpenEntry(ours.block, "|".join(own_cells + added).strip())
    for earlier, retry in ((ours, theirs), (theirs, ours)):
        if set(earlier.failure_ids) < set(retry.failure_ids):
            return retry
    # Each side has failed on its own. Only a pass that has seen both failures clears them.
    kept = max(ours, theirs, key=lambda run: (run.blocks_done, run.record.day, run.record.time))
    ids = dict.fromkeys([*ours.failure_ids, *theirs.failure_ids])
    body = kept.body.replace(f"; id {' '.join(kept.failure_ids)}", f"; id {' '.join(ids)}")
    return OpenEntry(ours.block, body)


_ANCHORS = Policy[Line](lambda line: line.raw, _is_same, lambda ours, _: ours, is_removable=True)
_CLAIMS = Policy[Claim](lambda x: x.check if x.is_rerun else x.raw, _is_same, _later_run)
_ENTRIES = Policy[OpenEntry](
    _key_of_entry, lambda ours, theirs: ours.body == theirs.body, _joined_entry, is_removable=True
)


def _take_in(writer: Writer, theirs: Ledger, base: Ledger) -> list[str]:
    """The writer holds our side."""
    ours = writer.ledger

    def changes(lines: Callable[[Ledger], list[L]], policy: Policy[L]) -> list[merge.Change[L]]:
        return merge.by_key(lines(ours), lines(theirs), lines(base), policy)

    anchors = changes(lambda side: [Line(at, side.raw(at)) for at in side.anchors], _ANCHORS)
    claims = changes(lambda side: side.verified, _CLAIMS)
    entries = changes(lambda side: side.open, _ENTRIES)
    new_anchors = [change.merged for change in anchors if change.merged]
    new_claims = [change.merged for change in claims if change.merged]
    new_entries = [change.merged for change in entries if change.merged and not change.ours]

    # The last line counts, and their recheck of a claim must not undo our retiring it.
    rerun = {claim.text for claim in new_claims} - {claim.text for claim in theirs.retired}
    their_lines = {claim.raw for claim in theirs.claims}
    retired = [each for each in ours.retired if each.text in rerun and each.raw not in their_lines]
    edits: list[tuple[Block, list[str]]] = [(claim.block, []) for claim in retired]
    edits += [(change.ours.block, []) for change in anchors if change.ours]
    edits += [(change.ours.block, []) for change in claims if change.ours]
    done = []
    for old, _, merged in entries:
        if old:
            edits.append((old.block, [f"- {old.id}: {merged.body}"] if merged else []))
        if old and not merged:
            done.append(f'Dropped "{_quote(old.text)}", which the other side had cleared.')
    for block, lines in sorted(edits, key=lambda edit: -edit[0].start):
        writer.replace(block, lines)

    added = {
        "Core": [theirs.lines_of(line.block) for line in new_anchors],
        "Verified": [theirs.lines_of(claim.block) for claim in new_claims],
        "Open": [[f"- {entry.id}: {entry.body}"] for entry in new_entries],
    }
    for name, blocks in added.items():
        if blocks:
            writer.append(name, *(line for block in blocks for line in block))
            done.append(f"Took {count(len(blocks), 'line')} of {name} from the other side.")
    for claim in retired:
        writer.append("Verified", *ours.lines_of(claim.block))
    done += _tidy_open(writer) + _take_goal(writer, theirs, base)

    ended = ours if ending_of(ours.written_next) else theirs
    known_at_end = {entry.body for entry in ended.open}
    has_new_work = any(x.blocks_done and x.body not in known_at_end for x in writer.ledger.open)
    done += _take_next(writer, theirs.written_next, base.written_next, has_new_work=has_new_work)

    known = {*ours.lines, *base.lines}
    if text := "\n".join(line for line in theirs.other_lines if line not in known).strip():
        entry_id = _note(writer, "The other side's text", text)
        done.append(f"Put the other side's notes under Open as {entry_id}.")
    return done


def _take_goal(writer: Writer, theirs: Ledger, base: Ledger) -> list[str]:
    ours = writer.ledger
    if theirs.goal in (ours.goal, base.goal, ""):
        return []
    if ours.goal != base.goal:
        entry_id = _note(writer, "The other side's Goal", theirs.goal)
        return [f"Kept our Goal, and put the other side's under Open as {entry_id}."]
    lines = theirs.lines[theirs.goal_blocks[0].start : theirs.goal_blocks[-1].stop]
    if ours.goal_blocks:
        writer.remove(ours.goal_blocks[1:])
        writer.replace(ours.goal_blocks[0], lines)
    else:
        writer.append("Goal", *lines)
    return ["Took the other side's Goal."]


def _take_next(writer: Writer, theirs: str, base: str, *, has_new_work: bool) -> list[str]:
    """`has_new_work`: something is open that was not there when a side ended the task."""
    ours = writer.ledger.written_next
    if not theirs or theirs == ours:
        return []
    if ours and bool(ending_of(ours)) != bool(ending_of(theirs)):
        ending, action = (ours, theirs) if ending_of(ours) else (theirs, ours)
        if ending != base and (action != base or has_new_work):
            writer.set_next(action)
            _note(writer, "One side's Next", ending, resolved="the other side had more to do")
            return [f"Reopened the task, which one side had ended. Next: {_quote(action)}"]
    if theirs == base:
        return []
    if ours in (base, ""):
        writer.set_next(theirs)
        return [f"Took the other side's Next: {_quote(theirs)}"]
    resolved = "both sides ended the task" if ending_of(theirs) else ""
    entry_id = _note(writer, "The other side's Next", theirs, resolved=resolved)
    return [f"Kept our Next, and put the other side's under Open as {entry_id}."]


def _tidy_open(writer: Writer) -> list[str]:
    """Drop failures that have been fixed, join an entry's versions, and renumber clashes."""
    fixed = [entry for entry in writer.ledger.open if entry.has_passed_since]
    writer.remove(entry.block for entry in fixed)
    done = [f'Dropped the fixed failure of "{_quote(entry.failed_claim)}".' for entry in fixed]
    while versions := _versions_of_an_entry(writer.ledger):
        first, *others = versions
        writer.remove(entry.block for entry in others)
        writer.replace(first.block, [f"- {first.id}: {reduce(_joined_entry, versions).body}"])
        done.append(f"Made one entry of the versions of {first.id}.")
    clashing = [each for each in writer.ledger.open if each.written_number not in (0, each.number)]
    for entry in reversed(clashing):
        writer.replace(entry.block, [f"- {entry.id}: {entry.body}"])
    for entry in clashing:
        done.append(f'Renumbered O{entry.written_number} "{_quote(entry.text)}" as {entry.id}.')
    return done


def _versions_of_an_entry(ledger: Ledger) -> list[OpenEntry]:
    """Several failures of one check, or several entries with one text and one id."""
    groups: dict[Hashable, list[OpenEntry]] = {}
    for entry in ledger.open:
        number = 0 if entry.failed_claim else entry.written_number or -entry.line
        groups.setdefault((_key_of_entry(entry), number), []).append(entry)
    return next((group for group in groups.values() if len(group) > 1), [])


def _note(writer: Writer, title: str, text: str, resolved: str = "") -> str:
    return writer.add_open(f"{title}: {text}", {"owner": "whoever merged", "resolved": resolved})


def _quote(text: str) -> str:
    return one_line(text, 60)


# `merge=union`


def _untangle(document: Document) -> list[str]:
    """Take out the lines that are out of place, and merge them in as the other side."""
    ledger = Ledger(document)
    their_nexts = _stacked_nexts(ledger)[1:]
    their_blocks = list(ledger.misplaced)
    if not (their_nexts or their_blocks):
        if ledger.conflict:  # its Next was only wrapped
            Writer(document).set_next(ledger.written_next)
        return _tidy_open(Writer(document))
    taken_out = [*their_nexts, *(block for _, block in their_blocks)]
    for name, section in ledger.repeated_sections:
        part = ledger.parts[name]
        read = [block for block in section.blocks if block in part.blocks + part.placeholders]
        new = [block for block in read if block in part.blocks and block not in taken_out]
        their_blocks += [(name, block) for block in new]
        start = section.start if ledger.lines[section.start - 1].strip() else section.start - 1
        taken_out.append(Block("text", start, read[-1].stop if read else section.body))
    their_nexts += [block for name, block in their_blocks if name == "Next"]
    document.delete({line for block in taken_out for line in range(block.start, block.stop)})

    their_lines = []
    for name, block in sorted(their_blocks, key=lambda pair: pair[1].start):
        if name != "Next":
            their_lines += [f"## {name}", *ledger.lines_of(block)]
    writer = Writer(document)
    done = _take_in(writer, Ledger(document.with_lines(their_lines)), Ledger(Document()))
    for block in their_nexts:
        done += _take_next(writer, ledger.prose([block]), "", has_new_work=True)
    return done


def _stacked_nexts(ledger: Ledger) -> list[Block]:
    """Each side's Next. Only git can tell them from a wrapped paragraph."""
    paragraphs = [block for block in ledger.parts["Next"].blocks if block.kind == "text"]
    lines = [line for block in paragraphs for line in range(block.start, block.stop)]
    if len(lines) < 2 or not ledger.is_merged_by_union:
        return []
    folder, name = os.path.split(ledger.path)
    text = "".join(f"{line}\n" for line in ledger.lines).encode()
    arguments = ["blame", "-s", "-w", "--no-textconv", "--contents", "-", "--", name]
    blamed = (git.output(folder, *arguments, stdin=text) or b"").splitlines()
    commits = {number: line.partition(b" ")[0] for number, line in enumerate(blamed)}
    nexts: list[Block] = []
    for line in lines:
        if nexts and commits.get(line) == commits.get(nexts[-1].start):
            nexts[-1].stop = line + 1
        else:
            nexts.append(Block("text", line, line + 1))
    return nexts


# A file that is too large


def _move_oldest_claims(document: Document) -> None:
    """They are saved in the other file first, so a kill can only leave them in both."""
    claims = Ledger(document).verified
    oldest = claims[: len(claims) - _number_to_keep(claims)]
    numbers = [number for claim in oldest for number in range(claim.block.start, claim.block.stop)]

    def add(archive: Document) -> None:
        archive.insert(len(archive.lines), [document.lines[number] for number in numbers])

    archive_path = Path(document.path).with_suffix(".older-claims.md")
    update(str(archive_path), add, limit=files.MAX_RESCUED, is_read_back=False)
    document.delete(set(numbers))


def _number_to_keep(claims: list[Claim]) -> int:
    newest = claims[-_KEPT_CLAIMS:]
    size = 0
    for kept, claim in enumerate(reversed(newest)):
        size += len(claim.raw.encode())
        if size >= _KEPT_BYTES:
            return kept
    return len(newest)
