"""One question in words that need no context, for the block, the dialog, the inbox and `show`."""

import sys
from dataclasses import dataclass
from datetime import date

from holdover.core import dates
from holdover.core.display import one_line
from holdover.core.markdown import fold
from holdover.questions.entry import Entry
from holdover.questions.language import BODY_FIELDS, Field, has_question_mark, label
from holdover.questions.wording import translate

UNLIMITED = sys.maxsize
_FOR_THE_USER: tuple[Field, ...] = (
    "other_version", "context", "note", "status", "option", "recommend", "expect",
    "if_unanswered", "due", "plan", "earlier",
)  # fmt: skip
_STATE_PHRASES = {
    "open": "is_waiting",
    "answered": "is_answered",
    "closed": "is_proved",
    "dropped": "is_withdrawn",
}


@dataclass(frozen=True)
class Detail:
    """How much of a question is shown."""

    fields: tuple[Field, ...]
    question_length: int
    field_length: int


FULL = Detail(_FOR_THE_USER, UNLIMITED, UNLIMITED)
SHORTENED = Detail(_FOR_THE_USER, 600, 250)
FROM_MOST_TO_LEAST = (
    FULL,
    SHORTENED,
    Detail(("option", "expect", "plan"), 250, 120),
    Detail((), 120, 0),
    Detail((), 50, 0),
)


def question(
    entry: Entry,
    language: str,
    detail: Detail = FULL,
    *,
    twins: list[Entry] | None = None,
    with_options: bool = True,
) -> str:
    title = f"{entry.id} · {_shaped(entry['question'], detail.question_length)}"
    if not detail.fields:
        return title
    if remarks := _remarks(entry, twins or [], language):
        title += f" ({'; '.join(remarks)})"
    lines = _field_lines(entry, language, detail, with_options=with_options)
    if entry.missing:
        missing = ", ".join(label(name, language) for name in entry.missing)
        lines.append(f"- {translate('incomplete', language, line=entry.start + 1, fields=missing)}")
    return "\n  ".join([title, *lines])


def in_full(entry: Entry, language: str) -> str:
    """With every field, and what has become of it."""
    entry = entry.with_asides_as_notes().with_values({"answer": [entry.answer], "key": [entry.key]})
    lines = [f"{entry.id} · {_shaped(entry['question'], UNLIMITED)}"]
    lines.append(translate(_STATE_PHRASES[entry.state], language))
    for name in BODY_FIELDS:
        if name == "option":
            lines += [_shaped(line, UNLIMITED) for line in options(entry, language)]
        elif name != "replaces" and not (name == "recommend" and entry.recommended):
            values = (_shaped(value, UNLIMITED) for value in entry.all_of(name))
            lines += [labelled(name, value, language) for value in values]
    return "\n  ".join(lines)


def options(entry: Entry, language: str) -> list[str]:
    lines = [f"{number}. {option}" for number, option in enumerate(entry.options, 1)]
    if pick := entry.recommended:
        advice = translate("recommended", language)
        if pick.reason:
            advice += translate("colon", language) + pick.reason
        lines[pick.index] += f" ({advice})"
    return lines


def labelled(name: Field, value: str, language: str) -> str:
    return f"{label(name, language)}{translate('colon', language)}{value}"


def _field_lines(entry: Entry, language: str, detail: Detail, *, with_options: bool) -> list[str]:
    entry = entry.with_asides_as_notes()
    lines = []
    said = {fold(entry["question"]), ""}
    for name in _fields_to_show(entry, detail):
        value = "\n".join(entry.all_of(name))
        if name == "option":
            listed = options(entry, language) if with_options else []
            lines += [_shaped(line, detail.field_length) for line in listed]
        elif fold(value) not in said:
            said.add(fold(value))
            text = value if name == "plan" else _shaped(value, detail.field_length)  # a whole path
            lines.append(text if name in ("context", "note") else labelled(name, text, language))
    return lines


def _fields_to_show(entry: Entry, detail: Detail) -> list[Field]:
    """Less those that the options say already, and with any other that asks something."""
    names = list(detail.fields)
    if entry.recommended and "recommend" in names:
        names.remove("recommend")
    if entry.options and "expect" in names:
        names.remove("expect")
    if detail is FULL:
        others = (name for name in BODY_FIELDS if name not in detail.fields)
        names += [name for name in others if any(map(has_question_mark, entry.all_of(name)))]
    return names


def _remarks(entry: Entry, twins: list[Entry], language: str) -> list[str]:
    remarks = []
    if entry.is_overdue:
        remarks.append(translate("overdue", language))
    if entry.claims_to_be_settled:
        remarks.append(translate("claims_settled", language))
    if twins:
        names = (f"{twin.id}, {lane_name(twin['lane'], language)}" for twin in twins[:5])
        remarks.append(translate("also", language, twins="; ".join(names)))
    if entry["asked"] and entry.asked != date.today():
        remarks.append(_age(entry, language))
    return remarks


def lane_name(lane: str, language: str) -> str:
    return one_line(lane, 60) or translate("main", language)


def _age(entry: Entry, language: str) -> str:
    if not entry.asked:
        written = one_line(entry["asked"], 60)
        is_ambiguous = bool(dates.readings(entry["asked"]))
        return f"{written} ({translate('ambiguous', language)})" if is_ambiguous else written
    days = (date.today() - entry.asked).days
    if days > 730:
        age = translate("years", language, number=days // 365)
    elif days > 1:
        age = translate("days", language, number=days)
    else:
        age = translate("yesterday" if days == 1 else "today", language)
    return f"{entry.asked}, {age}"


def _shaped(text: str, length: int) -> str:
    """Further lines are indented, so that none can pass for another question."""
    return text.replace("\n", "\n    ") if length == UNLIMITED else one_line(text, length)
