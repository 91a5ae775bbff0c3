"""Takes into our side of a ledger what the other side has changed since their common base.

Where there is no base, an empty ledger stands for it. Then all that either side has is kept.
"""

from collections import Counter

from holdover.core.display import count, one_line
from holdover.ledger.items import Field, OpenEntry
from holdover.ledger.parsing import Ledger, ending_of
from holdover.ledger.writing import Writer

_OWNER = "whoever merged"
_QUOTED = 60  # characters of an entry, in what `repair` says


def join(writer: Writer, theirs: Ledger, base: Ledger) -> list[str]:
    """The writer holds our side. Returns a sentence for each thing that was done."""
    ours = writer.ledger
    done = [
        *_join_core(writer, theirs, base),
        *_join_claims(writer, theirs, base),
        *_join_open(writer, theirs, base),
        *tidy_open(writer),
        *_join_goal(writer, theirs, base),
    ]
    ended = ours if ending_of(ours.written_next) else theirs
    known_at_end = {entry.body for entry in ended.open}
    new = [entry for entry in writer.ledger.open if entry.body not in known_at_end]
    has_new_work = any(entry.blocks_done for entry in new)
    done += join_next(writer, theirs.written_next, base.written_next, has_new_work=has_new_work)
    return done + _join_other_text(writer, ours, theirs, base)


def join_next(writer: Writer, theirs: str, base: str, *, has_new_work: bool) -> list[str]:
    """`has_new_work`: something is open that was not there when a side ended the task."""
    ours = writer.ledger.written_next
    if not theirs or theirs == ours:
        return []
    if ours and bool(ending_of(ours)) != bool(ending_of(theirs)):
        ending, action = (ours, theirs) if ending_of(ours) else (theirs, ours)
        if ending != base and (action != base or has_new_work):
            writer.set_next(action)
            _note(writer, "One side's Next", ending, resolved="the other side had more to do")
            return [
                f"Reopened the task, which one side had ended. Next: {one_line(action, _QUOTED)}",
            ]
    if theirs == base:
        return []
    if ours in (base, ""):
        writer.set_next(theirs)
        return [f"Took the other side's Next: {one_line(theirs, _QUOTED)}"]
    resolved = "both sides ended the task" if ending_of(theirs) else ""
    entry_id = _note(writer, "The other side's Next", theirs, resolved=resolved)
    return [f"Kept our Next, and put the other side's under Open as {entry_id}."]


def tidy_open(writer: Writer) -> list[str]:
    """Drop failures that have been fixed, combine an entry's versions, and renumber clashes."""
    fixed = [entry for entry in writer.ledger.open if entry.has_passed_since]
    writer.remove(entry.block for entry in fixed)
    done = [f'Dropped the fixed failure of "{_quote(entry.failed_claim)}".' for entry in fixed]
    while versions := _two_versions(writer.ledger):
        first, second = versions
        writer.remove([second.block])
        writer.replace(first.block, [f"- {first.id}: {_combined(first, second)}"])
        done.append(f"Made one entry of the two versions of {first.id}.")
    clashing = [each for each in writer.ledger.open if each.written_number not in (0, each.number)]
    for entry in reversed(clashing):
        writer.replace(entry.block, [f"- {entry.id}: {entry.body}"])
    for entry in clashing:
        done.append(f'Renumbered O{entry.written_number} "{_quote(entry.text)}" as {entry.id}.')
    return done


def _join_core(writer: Writer, theirs: Ledger, base: Ledger) -> list[str]:
    ours = writer.ledger
    in_ours = {ours.raw(block) for block in ours.anchors}
    in_theirs = {theirs.raw(block) for block in theirs.anchors}
    in_base = {base.raw(block) for block in base.anchors}
    reworded_by_them = in_base - in_theirs
    writer.remove(block for block in ours.anchors if ours.raw(block) in reworded_by_them)
    known = in_ours | in_base
    new = [block for block in theirs.anchors if theirs.raw(block) not in known]
    if not new:
        return []
    writer.append("Core", *(line for block in new for line in theirs.lines_of(block)))
    return [f"Took {count(len(new), 'anchor')} from the other side."]


def _join_claims(writer: Writer, theirs: Ledger, base: Ledger) -> list[str]:
    ours = writer.ledger
    known = Counter(claim.raw for claim in ours.claims) | Counter(c.raw for c in base.claims)
    new = []
    for claim in theirs.claims:
        known[claim.raw] -= 1
        if known[claim.raw] < 0:
            new.append(claim)
    if not new:
        return []
    # The last line counts, and their recheck of a claim must not undo our retiring it.
    their_lines = {claim.raw for claim in theirs.claims}
    rerun = {claim.text for claim in new}
    retired = [each for each in ours.retired if each.text in rerun and each.raw not in their_lines]
    lines = [line for claim in new for line in theirs.lines_of(claim.block)]
    lines += [line for claim in retired for line in ours.lines_of(claim.block)]
    writer.remove(claim.block for claim in retired)
    writer.append("Verified", *lines)
    return [f"Took {count(len(new), 'line')} of Verified from the other side."]


def _join_open(writer: Writer, theirs: Ledger, base: Ledger) -> list[str]:
    """Entries are compared without their ids, which an earlier merge may have changed."""
    ours = writer.ledger
    in_base = {entry.body for entry in base.open}
    changed_by_them = in_base - {entry.body for entry in theirs.open}
    outdated = [entry for entry in ours.open if entry.body in changed_by_them]
    known = in_base | {entry.body for entry in ours.open}
    new = [entry for entry in theirs.open if entry.body not in known]
    writer.remove(entry.block for entry in outdated)
    done = []
    for entry in outdated:
        if all(entry.text != other.text for other in new):
            done.append(f'Dropped "{_quote(entry.text)}", which the other side had cleared.')
    if new:
        writer.append("Open", *(f"- {entry.id}: {entry.body}" for entry in new))
        done.append(f"Took {count(len(new), 'Open entry', 'Open entries')} from the other side.")
    return done


def _two_versions(ledger: Ledger) -> tuple[OpenEntry, OpenEntry] | None:
    """Two failures of one check, or two entries with one id of which one has more fields."""
    seen: dict[tuple[object, ...], OpenEntry] = {}
    for entry in ledger.open:
        if entry.failed_claim:
            key: tuple[object, ...] = (entry.text, entry.failed_run.command, entry.record.folder)
        else:
            key = (entry.text, entry.written_number or entry.line)
        first = seen.setdefault(key, entry)
        extends = first.body.startswith(entry.body) or entry.body.startswith(first.body)
        if first is not entry and (extends or entry.failed_claim):
            return first, entry
    return None


def _combined(first: OpenEntry, second: OpenEntry) -> str:
    """The body of the one entry that stands for both."""
    shorter, longer = sorted([first, second], key=lambda entry: len(entry.body))
    if longer.body.startswith(shorter.body):
        return longer.body
    for earlier, retry in ((first, second), (second, first)):
        if set(earlier.failure_ids) < set(retry.failure_ids):
            return retry.body
    # Each side has failed on its own. Only a pass that has seen both failures clears them.
    kept = max(first, second, key=lambda run: (run.blocks_done, run.record.day, run.record.time))
    ids = dict.fromkeys([*first.failure_ids, *second.failure_ids])
    return kept.body.replace(f"; id {' '.join(kept.failure_ids)}", f"; id {' '.join(ids)}")


def _join_goal(writer: Writer, theirs: Ledger, base: Ledger) -> list[str]:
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


def _join_other_text(writer: Writer, ours: Ledger, theirs: Ledger, base: Ledger) -> list[str]:
    """What stands outside the five sections, such as notes."""
    in_sections: set[int] = set()
    for part in theirs.parts.values():
        in_sections.update(part.headings)
        for block in part.blocks + part.placeholders:
            in_sections.update(range(block.start, block.stop))
    known = {*ours.lines, *base.lines}
    outside = [line for number, line in enumerate(theirs.lines) if number not in in_sections]
    text = "\n".join(line for line in outside if line not in known).strip()
    if not text:
        return []
    entry_id = _note(writer, "The other side's text", text)
    return [f"Put the other side's text from outside the sections under Open as {entry_id}."]


def _note(writer: Writer, title: str, text: str, resolved: str = "") -> str:
    fields: dict[Field, str] = {"owner": _OWNER, "resolved": resolved}
    return writer.add_open(f"{title}: {text}", fields)


def _quote(text: str) -> str:
    return one_line(text, _QUOTED)
