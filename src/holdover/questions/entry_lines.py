"""Writes an entry that is a heading or a bullet."""

import re

from holdover.core import markdown
from holdover.core.markdown import BULLET
from holdover.questions import syntax
from holdover.questions.entry import Entry
from holdover.questions.language import BODY_FIELDS, FIELDS
from holdover.questions.style import Style

Edits = dict[int, list[str]]  # what takes the place of a line, by its number


def as_heading(entry: Entry, level: int, style: Style) -> list[str]:
    return [f"{'#' * level} {_title(entry, style)}", *_body(entry, "", style)]


def as_item(entry: Entry, bullet_above: str, style: Style) -> list[str]:
    has_checkbox = entry.is_open and syntax.CHECKBOX.match(syntax.without_bullet(bullet_above))
    marker = "- [ ] " if has_checkbox else "- "
    return [marker + _title(entry, style), *_body(entry, "  ", style)]


def _title(entry: Entry, style: Style) -> str:
    return f"{style.id(entry)}: {markdown.encode(entry['question'])}"


def _body(entry: Entry, indent: str, style: Style) -> list[str]:
    entry = entry.with_asides_as_notes()
    fields = (style.bullets(name, entry.all_of(name), indent) for name in BODY_FIELDS)
    return [line for bullets in fields for line in bullets]


def revised(lines: list[str], original: Entry, entry: Entry, style: Style) -> list[str]:
    """The entry's own lines, with only those changed that have to be."""
    edits, appended = _field_edits(original, entry, _indent(lines, original), style)
    edits |= _title_edits(lines[original.start], original, entry, style)
    span = range(original.start, original.stop)
    kept = [line for at in span for line in edits.get(at, [lines[at]])]
    ends_in_prose = original.form == "heading" and len(kept) > 1 and not BULLET.match(kept[-1])
    if appended and ends_in_prose:
        kept.append("")
    return kept + appended


def _field_edits(
    original: Entry,
    entry: Entry,
    indent: str,
    style: Style,
) -> tuple[Edits, list[str]]:
    """The edits to the fields that it has, and the lines of those that it gains."""
    edits: Edits = {}
    appended = []
    for name in FIELDS:
        values = entry.all_of(name)
        if values == original.all_of(name):
            continue
        if name == "note":  # notes are only ever added, so the user's own keep their form
            appended += style.bullets(name, values[len(original.all_of(name)) :], indent)
        elif spans := original.spans.get(name):
            edits |= {at: [] for span in spans for at in span}
            edits[spans[0].start] = style.bullets(name, values, indent)
        elif name != "question":
            appended += style.bullets(name, values, indent)
    return edits, appended


def _title_edits(line: str, original: Entry, entry: Entry, style: Style) -> Edits:
    found = BULLET.match(line) if original.form == "item" else re.match(r" *#+\s+", line)
    marker = found[0] if found else ""
    title = syntax.read_title(line.removeprefix(marker).strip())
    lead = f"{marker}{title.checkbox}{style.id(entry)}:"
    if entry["question"] != original["question"] and "question" not in original.spans:
        edits: Edits = {at: [] for at in _rest_of_title(original)}
        return edits | {original.start: [f"{lead} {markdown.encode(entry['question'])}"]}
    if title.has_marked_id and entry.has_assigned_number:
        return {original.start: [line.replace(title.written_id, style.id(entry), 1)]}
    # Under another entry, a bare number or "#7" would not be known for an id.
    changes_section = entry.is_open == original.is_under_answered
    if entry.has_assigned_number or (changes_section and "q" not in title.written_id.lower()):
        return {original.start: [f"{lead} {title.words}".rstrip()]}
    return {}


def _rest_of_title(entry: Entry) -> range:
    """The lines on to which a bullet's question wraps."""
    if entry.form != "item":
        return range(0)
    return range(entry.start + 1, min(_field_starts(entry), default=entry.stop))


def _indent(lines: list[str], entry: Entry) -> str:
    """Of its fields: as it has them, or else under the text of its bullet."""
    bullet = BULLET.match(lines[entry.start])
    if entry.form != "item" or not bullet:
        return ""
    nested = filter(None, (BULLET.match(lines[at]) for at in _field_starts(entry)))
    under_text = bullet[1] + " " * (len(bullet[0].strip()) + 1)
    return min((found[1] for found in nested), key=len, default=under_text)


def _field_starts(entry: Entry) -> list[int]:
    return sorted(span.start for spans in entry.spans.values() for span in spans)
