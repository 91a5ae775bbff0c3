"""Reads a ledger, be it ours or one that people keep."""

import re
import shlex
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cached_property
from typing import Literal, get_args

from holdover.text import inline, markdown
from holdover.text.document import Document
from holdover.text.markdown import Block, Section

QuestionStates = Callable[[], Mapping[int, tuple[bool, str]]]  # by number: whether it is closed, and its state in words
SECTIONS = ("Goal", "Core", "Verified", "Open", "Next")
CORE_KINDS = {"paths": "Paths", "names": "Names/IDs", "constraints": "Constraints", "style": "Style/conventions"}
RAN, ASSERTED = "exit 0, run", "asserted, not run,"
FAILED = "FAILED: "

_TITLES = {
    **{name.lower(): name for name in SECTIONS},
    **dict.fromkeys(("goals", "objectif", "目標", "目标"), "Goal"),
    **dict.fromkeys(("noyau", "核心"), "Core"),
    **dict.fromkeys(("verifie", "已驗證", "已验证"), "Verified"),
    **dict.fromkeys(("ouvert", "未決", "未决"), "Open"),
    **dict.fromkeys(("suivant", "下一步"), "Next"),
}
_ENDED = re.compile(
    r"[\W_]{0,4}(done|finished|completed|abandoned|terminée?|已?完成)[*_]{0,2}\s?(?:$|[.:!(（。，,—–]|- )", re.I
)
_BY = re.compile(r" [—–-]{1,2} (verified by|settled by) ?: ", re.I)
# (exit 0, run 2026-03-04 09:30 UTC; commit 1a2b3c4; tree 5d6e7f8a9b0c; in web; files src @0f1e2d3c)
_RUN = re.compile(
    rf"\((?P<basis>{RAN}|{ASSERTED}) (?P<day>\d{{4}}-\d\d-\d\d)(?: (?P<time>\d\d:\d\d(?::\d\d)?) UTC)?"
    r"(?:; commit (?P<commit>\w+))?(?:; tree (?P<tree>\w+))?(?:; in (?P<folder>[^;]{1,500}?))?(?:\)$|; files )"
)
_QUESTION = re.compile(r"(?<![\w/-])Q-?0*(\d{1,9})\b")
_CURRENT = re.compile(r"\b(?:active|current|actuel|en cours)|當前|当前|目前")
_THE_USER = ("user", "the user", "human", "utilisateur", "l utilisateur", "le user", "使用者", "用户", "用戶")
_OPEN_ID = re.compile(r"(?:\*\*)?[O?](\d{1,6})\b(?:\*\*)?[:.]?(?:\*\*)? *")
_SYNONYMS = {"verified by": "verifier", "settled by": "probe", "coverage": "covers", "gap": "not"}
Field = Literal[
    "verifier", "covers", "not", "owner", "probe", "output", "deferred", "resolved", "supersedes", "retired", "question"
]
CLAIM_FIELDS: tuple[Field, ...] = ("verifier", "covers", "not")
OPEN_FIELDS: tuple[Field, ...] = ("owner", "probe", "output", "deferred", "question")
_KEYS = frozenset(get_args(Field))


@dataclass
class Line:
    """An item or a paragraph, unwrapped: its text, then `| key: value` fields."""

    block: Block
    raw: str
    number: int = 0  # of an Open entry

    @cached_property
    def _parsed(self) -> tuple[str, dict[str, str]]:
        head, *cells = inline.split_cells(self.raw if "|" in self.raw else _BY.sub(r" | \1: ", self.raw, count=1))
        fields: dict[str, str] = {}
        last = ""
        for cell in cells:
            label, _, value = cell.partition(":")
            key = label.strip(" *").lower()
            if (key := _SYNONYMS.get(key, key)) in _KEYS:
                fields[last := key] = value
            elif last:  # a bar that somebody did not escape
                fields[last] += f"|{cell}"
            else:
                head += f"|{cell}"
        return inline.decode_cell(head), {key: inline.decode_cell(value) for key, value in fields.items()}

    @property
    def text(self) -> str:
        return self._parsed[0]

    def __getitem__(self, key: Field) -> str:
        return self._parsed[1].get(key, "")

    @property
    def line(self) -> int:
        return self.block.start + 1


class Claim(Line):
    @property
    def lacking(self) -> list[str]:
        return [key for key in CLAIM_FIELDS if not self[key] and not self["retired"]]

    @cached_property
    def _mark(self) -> re.Match[str] | None:
        return next(reversed(list(_RUN.finditer(self["verifier"]))), None)

    @property
    def basis(self) -> str:
        """`run` if Holdover ran the verifier, `asserted` for a review, `written` if the line was typed."""
        return "written" if not self._mark else "run" if self._mark["basis"] == RAN else "asserted"

    @property
    def command(self) -> str:
        return self["verifier"][: self._mark.start()].strip() if self._mark and self.basis == "run" else ""

    def recorded(self, what: Literal["time", "commit", "tree", "folder"]) -> str:
        """Format 1 recorded none of these."""
        return (self._mark and self._mark[what]) or ""

    @property
    def when(self) -> datetime | None:
        """Where only the day is recorded, its end."""
        try:
            stated = self._mark and f"{self._mark['day']} {self._mark['time'] or '23:59'}"
            return datetime.fromisoformat(stated).replace(tzinfo=UTC) if stated else None
        except ValueError:
            return None

    @property
    def watched(self) -> tuple[tuple[str, ...], str]:
        """The files that the claim rests on, and their hash at the time."""
        names, _, digest = self["verifier"][self._mark.end() :].rpartition(" @") if self._mark else ("", "", "")
        try:
            return tuple(shlex.split(names) if "'" in names else names.split()), digest.rstrip(")")
        except ValueError:
            return (names,), ""


@dataclass
class OpenEntry(Line):
    questions: str = ""  # the state of the questions that it names, once `Ledger.link` has looked them up
    questions_are_closed: bool = False

    @property
    def body(self) -> str:
        """All of it as written, less its id."""
        return _OPEN_ID.sub("", self.raw, count=1) if self.has_id else self.raw

    @property
    def question_numbers(self) -> list[int]:
        named = _QUESTION.findall(self["question"] or self.text) if not self.failed_claim else []
        return list(dict.fromkeys(map(int, named)))

    @property
    def waits_for_user_unasked(self) -> bool:
        """Then it is in no block, and the user will not hear of it."""
        return self.blocks_done and markdown.fold(self["owner"]) in _THE_USER and not self.questions

    @property
    def id(self) -> str:
        return f"O{self.number}"

    @property
    def has_id(self) -> bool:
        return bool(_OPEN_ID.match(self.raw))

    @property
    def text(self) -> str:
        return _OPEN_ID.sub("", super().text, count=1) if self.has_id else super().text

    @property
    def failed_claim(self) -> str:
        return self.text.removeprefix(FAILED) if self.text.startswith(FAILED) and self["output"] else ""

    @property
    def is_resolved(self) -> bool:
        return bool(self["resolved"]) or self.questions_are_closed or self.raw.lower().startswith("[x]")

    @property
    def blocks_done(self) -> bool:
        return not self.is_resolved and not self["deferred"]


@dataclass
class Part:
    """All the sections of one name."""

    sections: list[Section] = field(default_factory=list)
    blocks: list[Block] = field(default_factory=list)
    placeholders: list[Block] = field(default_factory=list)
    headings: list[int] = field(default_factory=list)


class Ledger:
    def __init__(self, document: Document, conflict: int = 0) -> None:
        self.conflict = conflict  # the line at which the file has a merge conflict
        self.path, self.lines = document.path, document.lines
        self.parts = {name: Part() for name in SECTIONS}
        sections = markdown.sections(document)
        has_title = any(section.level > 1 and _name(section.title) for section in sections)
        current, level, above = "", 0, ""
        self._current_goal = 0  # of several, the one under a heading such as "Active phase"
        for section in sections:
            is_inner = bool(current) and section.level > level and markdown.fold(section.title) not in _TITLES
            name = "" if is_inner or (has_title and section.level == 1) else _name(section.title)
            if name:
                current, level = name, section.level
                self.parts[name].headings.append(section.start)
                if name == "Goal" and _CURRENT.search(f"{above} {section.title}".lower()):
                    self._current_goal = section.start
            elif section.is_underlined:  # most likely a paragraph with a rule right under it
                section.blocks[:] = [
                    Block("text", section.start, section.start + 1),
                    *section.blocks * (current != "Next"),
                ]
            elif not is_inner or (current == "Next" and self.parts["Next"].blocks):
                current = ""
            above = "" if name else section.title
            if current:
                self._take(current, section)

    def _take(self, name: str, section: Section) -> None:
        part = self.parts[name]
        part.sections.append(section)
        at = section.body
        for block in section.blocks:
            if name == "Next" and any(map(markdown.is_rule, self.lines[at : block.start])):
                break  # a footer
            text, at = self.raw(block), block.stop
            is_empty = (text.startswith("<") and text.endswith(">")) or (
                len(text) < 60 and markdown.is_placeholder(text)
            )
            (part.placeholders if is_empty else part.blocks).append(block)

    def raw(self, block: Block) -> str:
        return markdown.unwrap(self.lines[block.start : block.stop])

    def _prose(self, name: str) -> str:
        return "\n".join(inline.decode(self.raw(block)) for block in self.parts[name].blocks)

    @property
    def has_own_headings(self) -> bool:
        """Whether the sections are titled as a ledger's are, and do not merely begin with the same words."""
        titles = (
            re.split(r"[(（:：—–]| - ", part.sections[0].title)[0] for part in self.parts.values() if part.sections
        )
        bare = [markdown.fold(title).lstrip("0123456789 ") for title in titles]
        exact = {_TITLES[title] for title in bare if title in _TITLES and title != "goals"}
        has_claims = bool(self.parts["Verified"].sections) and len(bare) > 2
        return ("Goal" in exact and (len(exact) > 1 or has_claims)) or (has_claims and len(exact) > 1)

    @property
    def goal(self) -> str:
        """Of several, the current one: that which says so, or else the last that is not empty."""
        part = self.parts["Goal"]
        filled = [at for at in part.headings if any(block.start > at for block in part.blocks)]
        start = self._current_goal if self._current_goal and self._current_goal in filled else max(filled, default=0)
        stop = min((at for at in part.headings if at > start), default=len(self.lines))
        return "\n".join(inline.decode(self.raw(block)) for block in part.blocks if start <= block.start < stop)

    @property
    def next(self) -> str:
        return self._prose("Next")

    @property
    def ending(self) -> str:
        """`done` or `abandoned` once the task is over, which Next tells by beginning with such a word."""
        return ending_of(self._prose("Next"))

    @property
    def next_actions(self) -> int:
        blocks = [block for block in self.parts["Next"].blocks if block.kind != "code"]
        return sum(not self.raw(block).endswith((":", "：")) for block in blocks)

    @cached_property
    def anchors(self) -> list[Block]:
        """Core's blocks, without the scaffold's labels that are still empty."""
        blocks = self.parts["Core"].blocks
        return [block for block in blocks if not re.fullmatch(r"[\w/]{1,20}: *(?:<[^<>]*>)?", self.raw(block))]

    @property
    def core(self) -> list[str]:
        """Each anchor, word for word."""
        return [inline.decode("\n".join(self.lines[block.start : block.stop]).rstrip()) for block in self.anchors]

    @cached_property
    def claims(self) -> list[Claim]:
        return [Claim(block, self.raw(block)) for block in self._entries("Verified")]

    @cached_property
    def newest(self) -> list[Claim]:
        """Each claim once. Verified is append-only, so the last line counts, unless a merge put an older one there."""
        found: dict[str, Claim] = {}
        for claim in self.claims:
            old = found.get(claim.text)
            is_timed = old and old.recorded("time") and claim.recorded("time")
            if not (is_timed and old and old.when and claim.when and old.when > claim.when):
                found.pop(claim.text, None)
                found[claim.text] = claim
        return list(found.values())

    @property
    def standing(self) -> list[Claim]:
        return [claim for claim in self.newest if not claim["retired"]]

    def link(self, look_up: QuestionStates) -> None:
        """Let the entries that name a question show its state. `look_up` is called only if there are any."""
        naming = [entry for entry in self.open if entry.question_numbers and not entry["resolved"]]
        states = look_up() if naming else {}
        for entry in naming:
            known = [states[number] for number in entry.question_numbers if number in states]
            entry.questions = "; ".join(text for _, text in known)
            entry.questions_are_closed = bool(known) and all(is_closed for is_closed, _ in known)

    @cached_property
    def open(self) -> list[OpenEntry]:
        """An entry with no id, or with another's, gets the lowest free number."""
        entries = [OpenEntry(block, self.raw(block)) for block in self._entries("Open")]
        taken = {0}
        for entry in entries:
            number = int(found[1]) if (found := _OPEN_ID.match(entry.raw)) else 0
            entry.number = 0 if number in taken else number
            taken.add(number)
        free = (number for number in range(1, len(entries) + len(taken) + 1) if number not in taken)
        for entry in entries:
            entry.number = entry.number or next(free)
        return entries

    def _entries(self, name: str) -> list[Block]:
        return [
            b for b in self.parts[name].blocks if b.kind != "code" and not markdown.is_table_rule(self.lines[b.start])
        ]


def ending_of(next_action: str) -> str:
    found = _ENDED.match(next_action)
    return "" if not found else "abandoned" if found[1].lower() == "abandoned" else "done"


def _name(title: str) -> str:
    """`Verified (append-only)`, `4. Open questions` and `🎯 GOAL` all name their section."""
    words = markdown.fold(title[:100]).lstrip("0123456789 ").split()
    return _TITLES.get(words[0], "") if words else ""
