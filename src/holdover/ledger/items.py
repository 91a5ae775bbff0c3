"""The lines under Verified and Open: a text, then `| key: value` fields.

A run is recorded as when it was, on which code, and where. Format 1 had only the day and the files.

    2026-03-04 09:30:00 UTC; commit 1a2b3c4d5e plus uncommitted changes; tree 5d6e7f8a9b0c;
    clears 4f2a9c01; in web; files src @0f1e2d3c

A question is named by the key that finds it, and by its words for whoever lacks that registry.
Earlier releases wrote the id alone.

    question: Q1 (key 3fa9c1d2e4b5) Drop Python 3.9?
"""

import re
import shlex
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property
from typing import Literal, NamedTuple, get_args

from holdover.core import files, markdown
from holdover.core.display import one_line
from holdover.core.markdown import Block

Field = Literal[
    "verifier", "covers", "not", "replaces", "retired", "supersedes",
    "owner", "probe", "output", "run", "question", "deferred", "resolved",
]  # fmt: skip
Basis = Literal["run", "asserted", "written"]
Outcome = Literal["answer", "relayed", "dropped"]  # relayed: we have only the agent's word for it

# These words are stored, so they never change.
FAILED = "FAILED: "
RAN_AGAIN = "ran again: "
RAN = "exit 0, run"
ASSERTED = "asserted, not run,"
_UNCOMMITTED = " plus uncommitted changes"
_CLOSED_AS: dict[Outcome, str] = {
    "answer": "answered and closed",
    "relayed": "answered, on the agent's word, and closed",
    "dropped": "dropped",
}

_KEYS = frozenset(get_args(Field))
_SYNONYMS = {"verified by": "verifier", "settled by": "probe", "coverage": "covers", "gap": "not"}
_DASHED_FIELD = re.compile(r" [—–-]{1,2} (verified by|settled by)\s?: ", re.IGNORECASE)
_COMMAND = re.compile(
    rf"(?P<key>^{RAN_AGAIN}| \| (?:verifier|probe|replaces): )"
    r"(?P<span>(?P<fence>``?+)(?>(?:(?!(?P=fence)).)+)(?P=fence))(?=\s\(exit\s\d)"
)
_FACTS = (
    r"(?P<day>\d{4}-\d\d-\d\d)(?: (?P<time>\d\d:\d\d(?::\d\d)?) UTC)?"
    rf"(?:; commit (?P<commit>\w+)(?P<uncommitted>{_UNCOMMITTED})?)?"
    r"(?:; tree (?P<tree>\w+))?"
    r"(?:; (?:id|clears) (?P<failure_ids>[\w ]+))?"
    r"(?:; in (?P<folder>[^;]{1,500}?))?"
)
_IN_VERIFIER = re.compile(rf"\((?P<basis>{RAN}|{ASSERTED}) {_FACTS}(?:\)$|; files )")
_IN_FAILURE = re.compile(rf"{_FACTS}(?:$|; files )")
_OPEN_ID = re.compile(r"(?:\*\*)?[O?](\d{1,6})\b(?:\*\*)?[:.]?(?:\*\*)? *")
_THE_USER = "user,the user,human,utilisateur,l utilisateur,le user,使用者,用户,用戶".split(",")
_MAX_WORDS = 200


@dataclass(slots=True)
class RunRecord:
    day: str = ""
    time: str = ""  # in UTC
    commit: str = ""
    has_uncommitted_changes: bool = False
    tree: str = ""  # the fingerprint of the work tree
    # A failed run has a random id, and the run that passes names it. So a failure that a merge
    # brings back can be told from a new one, whatever the clocks say.
    failure_ids: tuple[str, ...] = ()
    folder: str = ""  # from the project's root
    paths: tuple[str, ...] = ()  # given with --path
    digest: str = ""  # the fingerprint of those paths

    @property
    def when(self) -> datetime | None:
        """Where only the day is recorded, its end."""
        try:
            return datetime.fromisoformat(f"{self.day} {self.time or '23:59'}").replace(tzinfo=UTC)
        except ValueError:
            return None

    def is_after(self, other: "RunRecord") -> bool:
        """False unless both say at what time they ran."""
        return bool(self.time and other.time) and (self.day, self.time) > (other.day, other.time)

    def text(self, *, is_failure: bool = False) -> str:
        parts = [f"{self.day} {self.time} UTC"]
        if self.commit:
            parts.append(f"commit {self.commit}{_UNCOMMITTED * self.has_uncommitted_changes}")
        if self.tree:
            parts.append(f"tree {self.tree}")
        if self.failure_ids:
            parts.append(" ".join(["id" if is_failure else "clears", *self.failure_ids]))
        if self.folder:
            parts.append(f"in {self.folder}")
        if self.paths:
            parts.append(f"files {shlex.join(self.paths)} @{self.digest}")
        return "; ".join(parts)


class PastRun(NamedTuple):
    command: str
    exit_code: int

    @classmethod
    def parse(cls, text: str) -> "PastRun":
        """From `pytest -q (exit 1)`. The command is empty if the text has another form."""
        found = re.fullmatch(r"(?s)(.+) \(exit (\d{1,9})\)", text)
        return cls(found[1], int(found[2])) if found else cls("", 1)

    def __str__(self) -> str:
        return f"{self.command} (exit {self.exit_code})"


@dataclass(frozen=True)
class Question:
    """What a ledger needs to know of a question in this machine's registry."""

    id: str
    key: str
    words: str
    blocks: str
    predates_keys: bool  # an earlier release filed it, or someone typed it in
    is_closed: bool
    outcome: Outcome | None  # None while it waits for the user
    answer: str  # the user's own words, which are private
    option: str  # the agent's option that they picked, if any
    options: tuple[str, ...]

    def state(self, *, with_answer: bool) -> str:
        if not self.outcome:
            return f"{self.id} waits for the user"
        state = f"{self.id} {_CLOSED_AS[self.outcome] if self.is_closed else 'answered'}"
        said = self.answer if with_answer else self.option
        return f"{state}: {one_line(said, _MAX_WORDS)}" if said else state


# Given the keys that are wanted: the registry's questions, and the archived ones with those keys.
LookUp = Callable[[set[str]], Sequence[Question]]


class Link(NamedTuple):
    """A question, as the ledger names it."""

    id: str
    key: str = ""
    words: str = ""

    @classmethod
    def to(cls, question: Question) -> "Link":
        return cls(question.id, question.key, one_line(question.words, _MAX_WORDS))

    @property
    def name(self) -> str:
        return f"{self.id} (key {self.key})"

    @property
    def when_missing(self) -> str:
        if self.key:
            return f'waits for "{self.words}", which is not in the registry on this machine'
        return f"waits for a {self.id} with no key, which cannot be identified on this machine"

    def __str__(self) -> str:
        return f"{self.name} {self.words}"


class Line:
    """An item or a paragraph, unwrapped."""

    def __init__(self, block: Block, raw: str) -> None:
        self.block = block
        self.line = block.start + 1
        self.raw = raw
        self.text, self.fields = _parse(raw)

    def __getitem__(self, key: Field) -> str:
        """Of a field that is given more than once, the last."""
        return self.fields.get(key, [""])[-1]


class Claim(Line):
    """One line under Verified. Whether the claim holds is for `standing` to say.

    A `ran again:` line is no claim of its own. It serves those that have its command.
    """

    def __init__(self, block: Block, raw: str) -> None:
        super().__init__(block, raw)
        may_be_rerun = self.text.startswith(RAN_AGAIN) and not self.fields
        self.verifier = self.text.removeprefix(RAN_AGAIN) if may_be_rerun else self["verifier"]
        found = [None, *_IN_VERIFIER.finditer(self.verifier)][-1]
        self.record = _record(found)
        self.basis: Basis = "written"  # by hand
        self.command = ""
        self.review = ""
        if found and found["basis"] == RAN:
            self.basis = "run"
            self.command = self.verifier[: found.start()].strip()
        elif found:
            self.basis = "asserted"
            self.review = self.verifier[: found.start()].strip().removeprefix("review: ")
        self.is_rerun = may_be_rerun and bool(self.command)

    @property
    def check(self) -> tuple[str, str, tuple[str, ...]]:
        """Lines that agree in this are runs of one check."""
        return self.command, self.record.folder, self.record.paths

    @property
    def lacking(self) -> list[str]:
        required: tuple[Field, ...] = ("verifier", "covers", "not")
        return [key for key in required if not self[key] and not self["retired"]]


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
        is_failure = self.text.startswith(FAILED) and self["output"]
        self.failed_claim = self.text.removeprefix(FAILED) if is_failure else ""
        self.failed_run = PastRun.parse(self["probe"])
        self.record = _record(_IN_FAILURE.match(self["run"]))
        # The ledger fills these in.
        self.number = 0
        self.has_passed_since = False
        self.found: dict[Link, Question | None] = {}  # None: this machine does not have it

    @property
    def id(self) -> str:
        return f"O{self.number}"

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
        if values := self.fields.get("question"):
            return [link for value in values for link in _links(value)]
        if self["probe"] or (self["owner"] and not self.is_the_users):
            return []
        return list(map(Link, question_ids(self.text)))

    def find_questions(self, questions: Sequence[Question]) -> None:
        """An id in its text that identifies no question is only a word, as in "Q1 revenue"."""
        for link in self.links:
            question = next(iter(self._meant_by(link, questions)), None)
            if question or self["question"]:
                self.found[link] = question

    def _meant_by(self, link: Link, questions: Sequence[Question]) -> list[Question]:
        """An id alone may come from another registry.

        So it needs a question which says that it blocks the entry, or one that had no key to give.
        """
        if link.key:
            return [each for each in questions if each.key == link.key]
        namesakes = [each for each in questions if each.id == link.id]
        keyless = [each for each in questions if each.predates_keys]
        blocking = [each for each in namesakes if each.blocks in (self.text, self.id)]
        renumbered = [each for each in keyless if each.blocks == self.text != ""]
        return blocking + renumbered + [each for each in keyless if each.id == link.id]

    def question_states(self, *, with_answers: bool) -> str:
        return "; ".join(
            question.state(with_answer=with_answers) if question else link.when_missing
            for link, question in self.found.items()
        )

    @property
    def written_outcomes(self) -> list[tuple[Outcome, str]]:
        """Reads `question_states` back from its `resolved` field."""
        outcomes = {words: outcome for outcome, words in _CLOSED_AS.items()}
        pattern = rf"(?:^|; )Q\d[\w.]* ({'|'.join(outcomes)})(?:: |(?=; |$))"
        _, *parts = re.split(pattern, self["resolved"])
        pairs = zip(parts[::2], parts[1::2], strict=True)
        return [(outcomes[words], answer) for words, answer in pairs]

    @property
    def is_outdated(self) -> bool:
        """Whether a question has been reopened since its outcome was written down."""
        pairs = zip(self.found.items(), self.written_outcomes, strict=False)
        for (link, question), (_, written) in pairs:
            if link.key and question:
                picked = one_line(question.option, _MAX_WORDS)
                others = {"", *(one_line(each, _MAX_WORDS) for each in question.options)} - {picked}
                if not question.is_closed or written in others:
                    return True
        return False

    @property
    def questions_are_closed(self) -> bool:
        return bool(self.found) and all(each and each.is_closed for each in self.found.values())

    @property
    def is_resolved(self) -> bool:
        if self.failed_claim:
            return self.has_passed_since
        is_ticked = self.raw.lower().startswith("[x]")
        is_marked = bool(self["resolved"]) and not self.is_outdated
        return is_marked or self.questions_are_closed or is_ticked

    @property
    def blocks_done(self) -> bool:
        return not self.is_resolved and not self["deferred"]

    @property
    def is_the_users(self) -> bool:
        return markdown.fold(self["owner"]) in _THE_USER

    @property
    def waits_for_user_unasked(self) -> bool:
        """No question was filed for it, so the user will not hear of it."""
        return self.blocks_done and self.is_the_users and not self.found

    @property
    def for_agent(self) -> str:
        """Its line, with the ids and the states that its questions have now."""
        body = self.body
        for link, question in self.found.items():
            body = body.replace(link.name, Link.to(question).name) if question else body
        states = f" [{self.question_states(with_answers=True)}]" if self.found else ""
        return f"- {self.id}: {markdown.decode(body)}{states}"


def question_ids(text: str) -> list[str]:
    numbers = re.findall(r"(?<![A-Za-z\d_/-])Q-?0*(\d{1,9})(?![A-Za-z\d_])", text)
    return list(dict.fromkeys(f"Q{int(number)}" for number in numbers))


def command_words(command: str) -> list[str]:
    """Empty if a quote is not closed."""
    try:
        return shlex.split(command)
    except ValueError:
        return []


def _links(value: str) -> list[Link]:
    if found := re.fullmatch(r"(?s)(Q[\w.]+) \(key (\S+)\) ?(.*)", value):
        return [Link(*found.groups())]
    return list(map(Link, question_ids(value)))


def _record(found: re.Match[str] | None) -> RunRecord:
    """The files are the rest of the searched text."""
    if found is None:
        return RunRecord()
    facts = found.groupdict("")
    paths, _, digest = found.string[found.end() :].rpartition(" @")
    return RunRecord(
        day=facts["day"],
        time=facts["time"],
        commit=facts["commit"],
        has_uncommitted_changes=bool(facts["uncommitted"]),
        tree=facts["tree"],
        failure_ids=tuple(facts["failure_ids"].split()),
        folder=facts["folder"],
        paths=tuple(command_words(paths) or [paths] if "'" in paths else paths.split()),
        digest=digest.rstrip(")"),
    )


def _parse(raw: str) -> tuple[str, dict[str, list[str]]]:
    # A command's code span is meant as it stands, bars and all.
    raw = _COMMAND.sub(lambda found: found["key"] + _as_literal_cell(found["span"]), raw)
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


def _as_literal_cell(span: str) -> str:
    return span.replace("|", "\\|") + "<wbr>"
