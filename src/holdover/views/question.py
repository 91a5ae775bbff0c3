"""A question, as `--json` prints it."""

from typing import Literal, Self

from pydantic import BaseModel

from holdover.core.project import Project
from holdover.questions.entry import Entry
from holdover.questions.language import FIELDS


class Question(BaseModel):
    """A field that the registry leaves out is empty."""

    id: str
    state: Literal["open", "answered", "closed", "dropped"]
    question: str
    other_versions: list[str]
    context: str
    options: list[str]
    recommend: str
    expect: str
    done_when: str
    if_unanswered: str
    due: str
    blocks: str
    plan: str
    asked: str  # as YYYY-MM-DD, if it can be read as one day
    lane: str
    project: str
    repository: str
    status: str
    notes: list[str]
    earlier: list[str]
    answer: str
    via: str
    proof: str
    dropped: str
    closed: str
    key: str
    source: str
    missing: list[str]
    line: int

    @classmethod
    def of(cls, entry: Entry, owner: Project) -> Self:
        as_written: dict[str, object] = {name: entry[name] for name in FIELDS}
        worked_out = {
            "id": entry.id,
            "state": entry.state,
            "other_versions": entry.all_of("other_version"),
            "options": entry.options,
            "asked": str(entry.asked or entry["asked"]),
            "project": entry["project"] or owner.main,
            "notes": entry.with_asides_as_notes().all_of("note"),
            "earlier": entry.all_of("earlier"),
            "key": entry.key,
            "source": entry.source,
            "missing": entry.missing if entry.is_open else [],
            "line": entry.start + 1,
        }
        return cls.model_validate(as_written | worked_out)
