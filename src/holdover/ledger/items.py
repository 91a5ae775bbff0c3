"""The lines under Verified and Open: a text, then `| key: value` fields."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, get_args

from holdover.core import files, markdown
from holdover.core.markdown import Block
from holdover.ledger import question_links, run_record
from holdover.ledger.question_links import Link, Question
from holdover.ledger.run_record import RunRecord

Field = Literal[
    "verifier",
    "covers",
    "not",
    "replaces",
    "retired",
    "owner",
    "probe",
    "output",
    "run",
    "question",
    "deferred",
    "resolved",
    "supersedes",
]
Basis = Literal["run", "asserted", "written"]
CLAIM_FIELDS: tuple[Field, ...] = ("verifier", "covers", "not")
OPEN_FIELDS: tuple[Field, ...] = ("owner", "probe", "output", "deferred")
FAILED = "FAILED: "

_KEYS = frozenset(get_args(Field))
_SYNONYMS = {"verified by": "verifier", "settled by": "probe", "coverage": "covers", "gap": "not"}
_DASHED_FIELD = re.compile(r" [—–-]{1,2} (verified by|settled by)\s?: ", re.IGNORECASE)
_OPEN_ID = re.compile(r"(?:\*\*)?[O?](\d{1,6})\b(?:\*\*)?[:.]?(?:\*\*)? *")
_PAST_RUN = re.compile(r"(?s)(?P<command>.+) \(exit (?P<exit_code>\d+)\)")
_THE_USER = frozenset(
    "user,the user,human,utilisateur,l utilisateur,le user,使用者,用户,用戶".split(","),
)


class Line:
    """An item or a paragraph, unwrapped."""

    def __init__(self, block: Block, raw: str) -> None:
        self.block = block
        self.raw = raw
        self.text, self._fields = _parse(raw)

    def __getitem__(self, key: Field) -> str:
        """Of a field that is given more than once, the last."""
        return self._fields.get(key, [""])[-1]

    def every(self, key: Field) -> list[str]:
        return self._fields.get(key, [])

    @property
    def line(self) -> int:
        return self.block.start + 1


class Claim(Line):
    """One line under Verified. Whether the claim holds is for `standing.claim_states` to say."""

    def __init__(self, block: Block, raw: str) -> None:
        super().__init__(block, raw)
        records = list(run_record.IN_VERIFIER.finditer(self["verifier"]))
        self.basis: Basis = "written"  # by hand
        self.command = ""
        self.review = ""
        self.record = RunRecord()
        if records:
            self._read_record(records[-1])

    def _read_record(self, found: re.Match[str]) -> None:
        self.record = run_record.from_match(found)
        verifier = self["verifier"][: found.start()].strip()
        if found["basis"] == run_record.RAN:
            self.basis = "run"
            self.command = verifier
        else:
            self.basis = "asserted"
            self.review = verifier.removeprefix("review: ")

    @property
    def lacking(self) -> list[str]:
        return [key for key in CLAIM_FIELDS if not self[key] and not self["retired"]]

    @property
    def gap(self) -> str:
        """What the claim does not cover. Empty for `not: none`."""
        return "" if markdown.is_placeholder(self["not"]) else self["not"]


@dataclass(frozen=True)
class PastRun:
    command: str
    exit_code: int

    def __str__(self) -> str:
        return f"{self.command} (exit {self.exit_code})"


class OpenEntry(Line):
    """One line under Open: something unresolved, or the failure of a claim's check."""

    def __init__(self, block: Block, raw: str) -> None:
        super().__init__(block, raw)
        self.body = raw  # all of it as written, less its id
        self.written_number = 0
        if written_id := _OPEN_ID.match(raw):
            self.written_number = int(written_id[1])
            self.body = raw[written_id.end() :]
            self.text = _OPEN_ID.sub("", self.text, count=1)
        # The ledger fills these in.
        self.number = 0
        self.has_passed_since = False
        self.found: dict[Link, Question | None] = {}  # None: this machine does not have it

    @property
    def id(self) -> str:
        return f"O{self.number}"

    @property
    def failed_claim(self) -> str:
        is_failure = self.text.startswith(FAILED) and self["output"]
        return self.text.removeprefix(FAILED) if is_failure else ""

    @cached_property
    def failed_run(self) -> PastRun:
        return parse_past_run(self["probe"])

    @cached_property
    def record(self) -> RunRecord:
        return run_record.from_match(run_record.IN_FAILURE.match(self["run"]))

    @property
    def failure_ids(self) -> tuple[str, ...]:
        """Formats 1 and 2 gave a failure no id, so such a one is known by what it says."""
        said = "\n".join([self.text, self["probe"], self["output"]])
        return self.record.failure_ids or (files.checksum(said),)

    @cached_property
    def links(self) -> list[Link]:
        """Its text names questions only if nothing and nobody but the user would settle it."""
        if self.failed_claim:
            return []
        if values := self.every("question"):
            return [link for value in values for link in question_links.parse(value)]
        if self["probe"] or (self["owner"] and not self.is_the_users):
            return []
        return [Link(question_id) for question_id in question_links.ids_in(self.text)]

    def find_questions(self, questions: Sequence[Question]) -> None:
        """An id in its text that identifies no question is only a word, as in "Q1 revenue"."""
        for link in self.links:
            question = question_links.find(link, questions, self.id, self.text)
            if question or self["question"]:
                self.found[link] = question

    @property
    def questions(self) -> str:
        """The state of the questions that it waits for, in words."""
        return "; ".join(question_links.state_in_words(*each) for each in self.found.items())

    @property
    def questions_are_closed(self) -> bool:
        return bool(self.found) and all(each and each.is_closed for each in self.found.values())

    def with_current_ids(self, text: str) -> str:
        """Its text, with the ids that its questions have now."""
        for link, question in self.found.items():
            if question:
                text = text.replace(link.name, Link.to(question).name)
        return text

    @property
    def is_resolved(self) -> bool:
        if self.failed_claim:
            return self.has_passed_since
        is_ticked = self.raw.lower().startswith("[x]")
        return bool(self["resolved"]) or self.questions_are_closed or is_ticked

    @property
    def blocks_done(self) -> bool:
        return not self.is_resolved and not self["deferred"]

    @property
    def is_the_users(self) -> bool:
        return markdown.fold(self["owner"]) in _THE_USER

    @property
    def waits_for_user_unasked(self) -> bool:
        """No question was filed for it, so the user will not hear of it."""
        return self.blocks_done and self.is_the_users and not self.questions


def parse_past_run(text: str) -> PastRun:
    """From `pytest -q (exit 1)`. The command is empty if the text has another form."""
    found = _PAST_RUN.fullmatch(text)
    return PastRun(found["command"], int(found["exit_code"][:9])) if found else PastRun("", 1)


def _parse(raw: str) -> tuple[str, dict[str, list[str]]]:
    if "|" not in raw:
        raw = _DASHED_FIELD.sub(r" | \1: ", raw, count=1)
    head, *cells = markdown.split_cells(raw)
    fields: dict[str, list[str]] = {}
    last_key = ""
    for cell in cells:
        label, _, value = cell.partition(":")
        key = label.strip().strip(" *").lower()
        key = _SYNONYMS.get(key, key)
        if key in _KEYS:
            fields.setdefault(key, []).append(value)
            last_key = key
        elif last_key:  # a bar that somebody did not escape
            fields[last_key][-1] += f"|{cell}"
        else:
            head += f"|{cell}"
    decoded = {key: list(map(markdown.decode_cell, values)) for key, values in fields.items()}
    return markdown.decode_cell(head), decoded
