"""Writes an entry that is a table's row.

A field that has no column goes under the question, since a new column would change every row.
"""

from holdover.core import markdown
from holdover.questions import syntax
from holdover.questions.entry import Entry, Table
from holdover.questions.language import BODY_FIELDS, Field, label
from holdover.questions.style import Style, encode


def moved(
    lines: list[str],
    original: Entry | None,
    entry: Entry,
    table: Table,
    style: Style,
) -> str:
    """For a table that it was not in."""
    if original and original.table and original.table.titles == table.titles:
        return revised(lines, original, entry, original.table, style)
    entry = entry.with_asides_as_notes()
    cells = _cells(entry, table, style)
    cells["question"] = _question(entry, table) + _under_question(entry, table, style)
    return _row([f" {cells.pop(name, '')} " for name in table.fields])


def revised(lines: list[str], original: Entry, entry: Entry, table: Table, style: Style) -> str:
    """Its own row, with only those cells changed that have to be."""
    cells = syntax.split_row(lines[original.start], len(table.fields))
    cells += [" "] * (len(table.fields) - len(cells))
    fresh = _cells(entry, table, style)
    for column, name in enumerate(table.fields):
        if name == "question":
            cells[column] = _revised_question(cells[column], original, entry, table, style)
        elif name == "id" and entry.has_assigned_number:
            own_id = "" if original.written_id else cells[column].strip()  # such as "A-3"
            cells[column] = f" {fresh['id']} ({own_id}) " if own_id else f" {fresh['id']} "
        elif name and name != "note" and entry.all_of(name) != original.all_of(name):
            cells[column] = f" {fresh.pop(name, '')} "
    return _row(cells)


def _revised_question(cell: str, original: Entry, entry: Entry, table: Table, style: Style) -> str:
    question, fields = syntax.split_question_cell(cell)
    if entry["question"] != original["question"]:
        question = _question(entry, table)
    elif entry.has_assigned_number and "id" not in table.fields:
        question = f"{entry.id}: {syntax.read_title(question.strip()).words}"
    notes = [value for name, value in fields if name == "note"]  # other columns keep their own
    notes += entry.all_of("note")[len(original.all_of("note")) :]
    under = _under_question(entry.with_values({"note": notes}), table, style)
    return f" {question.strip()}{under} "


def _question(entry: Entry, table: Table) -> str:
    question = markdown.encode_cell(entry["question"])
    return question if "id" in table.fields else f"{entry.id}: {question}"


def _cells(entry: Entry, table: Table, style: Style) -> dict[Field | None, str]:
    """The id, and the first value of each field that has a column."""
    cells: dict[Field | None, str] = {"id": style.id(entry, is_in_column=True)}
    for name in BODY_FIELDS:
        if _has_column(name, table) and entry.all_of(name):
            cells[name] = _encode(name, entry.all_of(name)[0])
    return cells


def _under_question(entry: Entry, table: Table, style: Style) -> str:
    text = ""
    for name in BODY_FIELDS:
        values = entry.all_of(name)[1:] if _has_column(name, table) else entry.all_of(name)
        for value in values:
            text += f"<br>**{label(name, style.language)}:** {_encode(name, value)}"
    return text


def _has_column(name: Field, table: Table) -> bool:
    return name in table.fields and name != "note"


def _encode(name: Field, value: str) -> str:
    return encode(name, value).replace("|", "\\|")


def _row(cells: list[str]) -> str:
    return f"|{'|'.join(cells)}|"
