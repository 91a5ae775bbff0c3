"""Reads a ledger, be it ours or one that people keep. Reading never merges."""

import os
import re
from bisect import insort
from dataclasses import dataclass, field
from functools import cached_property
from itertools import count

from holdover.core import git, markdown, merge, secrets
from holdover.core.document import Document
from holdover.core.markdown import Block, Section
from holdover.errors import HoldoverError
from holdover.ledger.items import Claim, LookUp, OpenEntry, Question, question_ids

SECTIONS = ("Goal", "Core", "Verified", "Open", "Next")
CORE_KINDS = {
    "paths": "Paths",
    "names": "Names/IDs",
    "constraints": "Constraints",
    "style": "Style/conventions",
}
# Text copied from a web page has these in place of spaces, and they read as spaces. Those that
# French sets beside its punctuation are meant, and stay.
NO_BREAK_SPACE = re.compile(r"(?<!«)[\u00a0\u2007\u202f](?![:;!?»%])")
# Next, as `done` and `abandon` write it.
OUR_ENDING = re.compile(
    r"(?s)(?:Done|Abandoned) \((?P<day>\d{4}-\d\d-\d\d)(?P<accepted>[^)]*)\): (?P<reason>.*)",
)
BEGUN = "Begun on commit "

_TITLES = {
    **{name.lower(): name for name in SECTIONS},
    **dict.fromkeys(("goals", "objectif", "目標", "目标"), "Goal"),
    **dict.fromkeys(("noyau", "核心"), "Core"),
    **dict.fromkeys(("verifie", "已驗證", "已验证"), "Verified"),
    **dict.fromkeys(("ouvert", "未決", "未决"), "Open"),
    **dict.fromkeys(("suivant", "下一步"), "Next"),
}
_ENDED = re.compile(
    r"[\W_]{0,4}(done|finished|completed|abandoned|terminée?|已?完成)[*_]{0,2}"
    r"\s?(?:$|[.:!(（。，,—–]|- )",
    re.IGNORECASE,
)
_WAITS = re.compile(r"(?i)\W*(?:a?wait|blocked|attend|en attente|等)")
_CURRENT = re.compile(r"\b(?:active|current|actuel|en cours)|當前|当前|目前")
_EMPTY_LABEL = re.compile(r"[\w/]{1,20}: *(?:<[^<>]*>)?")


@dataclass
class Part:
    """All the sections of one name."""

    sections: list[Section] = field(default_factory=list)
    blocks: list[Block] = field(default_factory=list)
    placeholders: list[Block] = field(default_factory=list)
    headings: list[int] = field(default_factory=list)


class Ledger:
    """The file as it was when it was read. A later change to the document does not show here."""

    def __init__(self, document: Document) -> None:
        self.path = document.path
        self.parts = {name: Part() for name in SECTIONS}
        self.awaited: list[Question | None] = []  # by Next, once it is linked
        self._current_goal = 0  # the line of the Goal under a heading such as "Active phase"
        self._first_marker = merge.conflict_line(document.lines)
        if self._first_marker:
            document = document.with_lines(merge.without_markers(document.lines))
        if any(NO_BREAK_SPACE.search(line) for line in document.lines if not line.isascii()):
            document = document.with_lines([NO_BREAK_SPACE.sub(" ", x) for x in document.lines])
        self.lines = list(document.lines)
        self._sort_into_parts(markdown.sections(document))
        self.misplaced = self._put_in_their_parts()

    def _sort_into_parts(self, sections: list[Section]) -> None:
        has_title = any(section.level > 1 and _part_name(section.title) for section in sections)
        current = ""
        level = 0
        title_above = ""
        for section in sections:
            is_subsection = bool(current) and section.level > level
            is_inner = is_subsection and markdown.fold(section.title) not in _TITLES
            is_title = has_title and section.level == 1
            name = "" if is_inner or is_title else _part_name(section.title)
            if name:
                current = name
                level = section.level
                self.parts[name].headings.append(section.start)
                if name == "Goal" and _CURRENT.search(f"{title_above} {section.title}".lower()):
                    self._current_goal = section.start
            elif section.is_underlined:  # most likely a paragraph with a rule right under it
                below = [] if current == "Next" else section.blocks
                section.blocks = [Block("text", section.start, section.start + 1), *below]
            elif not is_inner or (current == "Next" and self.parts["Next"].blocks):
                current = ""
            title_above = "" if name else section.title
            if current:
                self._add_section(current, section)

    def _add_section(self, name: str, section: Section) -> None:
        part = self.parts[name]
        part.sections.append(section)
        end_of_last = section.body
        for block in section.blocks:
            if name == "Next" and any(map(markdown.is_rule, self.lines[end_of_last : block.start])):
                break  # a footer
            end_of_last = block.stop
            if _is_placeholder(self.raw(block)):
                part.placeholders.append(block)
            else:
                part.blocks.append(block)

    def lines_of(self, block: Block) -> list[str]:
        return self.lines[block.start : block.stop]

    def raw(self, block: Block) -> str:
        return markdown.unwrap(self.lines_of(block))

    def prose(self, blocks: list[Block]) -> str:
        return "\n".join(markdown.decode(self.raw(block)) for block in blocks)

    @property
    def exactly_titled(self) -> set[str]:
        """The parts that are titled as a ledger's are, unlike "Goals" and "Next steps"."""
        titles = [part.sections[0].title for part in self.parts.values() if part.sections]
        heads = [re.split(r"[(（:：—–]| - ", title)[0] for title in titles]
        bare = [markdown.fold(head).lstrip("0123456789 ").removesuffix(" step") for head in heads]
        return {_TITLES[title] for title in bare if title in _TITLES and title != "goals"}

    @cached_property
    def other_lines(self) -> list[str]:
        """What stands outside the five sections, such as the title and notes."""
        taken: set[int] = set()
        for part in self.parts.values():
            taken.update(section.start for section in part.sections)
            for block in part.blocks + part.placeholders:
                taken.update(range(block.start, block.stop))
        return [line for number, line in enumerate(self.lines) if number not in taken]

    @property
    def first_commit(self) -> str:
        """The one that was checked out when the task began, if the file says."""
        found = re.search(rf"(?m)^{BEGUN}([0-9a-f]+)\.$", "\n".join(self.lines[:20]))
        return found[1] if found else ""

    # What a merge has left. `merge=union` leaves no markers: it puts the other side's lines after
    # ours, so a heading is repeated, lines land in the wrong section, and two Nexts become one.

    @cached_property
    def conflict(self) -> int:
        """The line from which the file needs `repair`, or 0."""
        if self._first_marker:
            return self._first_marker
        if self.misplaced:
            return min(block.start for _, block in self.misplaced) + 1
        for block in self.parts["Next"].blocks:
            lines = self.lines_of(block)
            if len(lines) > 1 and any(map(OUR_ENDING.match, lines)) and self.is_merged_by_union:
                return block.start + 1
        return 0

    @property
    def conflict_note(self) -> str:
        where = f"{self.path} has a merge conflict at line {self.conflict}"
        note = f"{where}, so no claim counts as verified. `holdover repair` resolves it."
        return note if self.conflict else ""

    @property
    def is_merged_by_union(self) -> bool:
        folder, name = os.path.split(self.path)
        return git.text(folder, "check-attr", "merge", "--", name).endswith(": union")

    @cached_property
    def repeated_sections(self) -> list[tuple[str, Section]]:
        """Those whose heading is that of an earlier one to the letter. Goals may be repeated."""
        return [
            (name, section)
            for name, part in self.parts.items()
            for section in part.sections
            if name != "Goal"
            and section.start in part.headings[1:]
            and self.lines[section.start] == self.lines[part.headings[0]]
        ]

    def _put_in_their_parts(self) -> list[tuple[str, Block]]:
        """Returns the lines of ours that stand in the wrong section, with the right one's name."""
        last_repeated = max((section.start for _, section in self.repeated_sections), default=0)
        moves = []
        for name, part in self.parts.items():
            for block in part.blocks:
                # Elsewhere, a person may have put the line there on purpose.
                is_in_tangle = block.start < last_repeated
                home = self._home_of(block) if is_in_tangle or name == "Next" else name
                if home not in ("", name) and (home != "Core" or is_in_tangle):
                    moves.append((name, home, block))
        for name, home, block in moves:
            self.parts[name].blocks.remove(block)
            insort(self.parts[home].blocks, block, key=lambda each: each.start)
        return [(home, block) for _, home, block in moves]

    def _home_of(self, block: Block) -> str:
        """The section in which Holdover writes a line of this form, or ""."""
        if block.kind != "item":
            return ""
        raw = self.raw(block)
        claim, entry = Claim(block, raw), OpenEntry(block, raw)
        if claim.basis != "written" or claim["retired"]:
            return "Verified"
        if entry.written_number and (entry["owner"] or entry["probe"] or entry["question"]):
            return "Open"
        return "Core" if raw.partition(":")[0] in CORE_KINDS.values() else ""

    # Goal and Next

    @property
    def goal_blocks(self) -> list[Block]:
        """Of several Goals, the one that says that it is current, or else the last with text."""
        part = self.parts["Goal"]
        filled = [line for line in part.headings if part.blocks and part.blocks[-1].start > line]
        start = max(filled, default=0)
        if self._current_goal and self._current_goal in filled:
            start = self._current_goal
        stop = min((line for line in part.headings if line > start), default=len(self.lines))
        return [block for block in part.blocks if start <= block.start < stop]

    @property
    def goal(self) -> str:
        return self.prose(self.goal_blocks)

    @property
    def written_next(self) -> str:
        return self.prose(self.parts["Next"].blocks)

    @property
    def next(self) -> str:
        if entries := self._open_since_done:
            listed = "; ".join(f"{entry.id} {entry.text}" for entry in entries)
            return f"Settle what has come up since the task was marked done: {listed}"
        return self.written_next

    @property
    def ending(self) -> str:
        """`done` or `abandoned` once the task is over. While a check fails, it is not done."""
        return "" if self.conflict or self._open_since_done else ending_of(self.written_next)

    @property
    def state(self) -> str:
        return "conflict" if self.conflict else self.ending or "active"

    @property
    def waits_for(self) -> list[str]:
        """The ids of the questions that Next says it waits for."""
        return question_ids(self.next) if _WAITS.match(self.next) else []

    @property
    def next_for_agent(self) -> str:
        """Once the answers have come, Next must not tell the agent to wait for them."""
        answered = [each for each in self.awaited if each and each.outcome]
        if not answered or len(answered) < len(self.awaited):
            return self.next or "(not set)"
        states = "; ".join(question.state(with_answer=True) for question in answered)
        return f"Act on what the user said, and replace Next. The wait is over: {states}"

    @property
    def _open_since_done(self) -> list[OpenEntry]:
        """What a later recheck or a merge has brought. `done` itself leaves nothing open."""
        if self.conflict or ending_of(self.written_next) != "done":
            return []
        blocking = [entry for entry in self.open if entry.blocks_done]
        if not OUR_ENDING.fullmatch(self.written_next):  # a person may end it with entries left
            return [entry for entry in blocking if entry.failed_claim]
        return [entry for entry in blocking if not entry.links]

    @property
    def next_actions(self) -> int:
        texts = [self.raw(block) for block in self.parts["Next"].blocks if block.kind != "code"]
        return len([text for text in texts if not text.endswith((":", "："))])

    # Core

    @cached_property
    def anchors(self) -> list[Block]:
        """Core's blocks, without the scaffold's labels that are still empty."""
        blocks = self.parts["Core"].blocks
        return [block for block in blocks if not _EMPTY_LABEL.fullmatch(self.raw(block))]

    @property
    def core(self) -> list[str]:
        """Each anchor, word for word."""
        return [markdown.decode("\n".join(self.lines_of(block)).rstrip()) for block in self.anchors]

    # Verified

    @cached_property
    def verified(self) -> list[Claim]:
        """Every line of that section."""
        return [Claim(block, self.raw(block)) for block in self._entry_blocks("Verified")]

    @cached_property
    def claims(self) -> list[Claim]:
        """Older lines of the same claim included."""
        return [line for line in self.verified if not line.is_rerun]

    @cached_property
    def newest(self) -> dict[str, Claim]:
        """Each claim's last line, by its text, unless a merge has put an older run there."""
        found: dict[str, Claim] = {}
        for claim in self.claims:
            if claim.text not in found or not found[claim.text].record.is_after(claim.record):
                found.pop(claim.text, None)
                found[claim.text] = claim
        return found

    def last_run(self, claim: Claim) -> Claim:
        """The line of its check's last pass. Masked commands may differ unseen, and share none."""
        last = self._last_runs.get(claim.check, claim)
        is_later = last.line > claim.line or last.record.is_after(claim.record)
        return last if is_later and secrets.MASK not in claim.command else claim

    @cached_property
    def _last_runs(self) -> dict[object, Claim]:
        found: dict[object, Claim] = {}
        for line in self.verified:
            is_older = line.check in found and found[line.check].record.is_after(line.record)
            if line.command and line.record.time and not is_older:
                found[line.check] = line
        return found

    @cached_property
    def history(self) -> dict[str, list[Claim]]:
        """All the lines of each claim, by its text."""
        found: dict[str, list[Claim]] = {}
        for claim in self.claims:
            found.setdefault(claim.text, []).append(claim)
        return found

    def last_command(self, text: str) -> Claim | None:
        """The claim's last line with a command. Only `retire` takes that away, not a review."""
        newest = self.newest.get(text)
        if newest is None:
            return None
        for claim in (newest, *reversed(self.history[text])):
            if claim["retired"]:
                break
            if claim.command:
                return claim
        return None

    @property
    def standing(self) -> list[Claim]:
        return [claim for claim in self.newest.values() if not claim["retired"]]

    @property
    def retired(self) -> list[Claim]:
        return [claim for claim in self.newest.values() if claim["retired"]]

    @property
    def claim_names(self) -> list[str]:
        """Each claim that is not retired, including those that have only ever failed."""
        return list(dict.fromkeys([*(claim.text for claim in self.standing), *self.failures]))

    # Open

    @cached_property
    def open(self) -> list[OpenEntry]:
        entries = [OpenEntry(block, self.raw(block)) for block in self._entry_blocks("Open")]
        _number(entries)
        passes = [line for line in self.verified if line.record.failure_ids]
        for entry in entries:
            if entry.failed_claim:
                clearing = [line for line in passes if _is_pass_for(line, entry)]
                cleared = {each for line in clearing for each in line.record.failure_ids}
                entry.has_passed_since = cleared.issuperset(entry.failure_ids)
        return entries

    @cached_property
    def failures(self) -> dict[str, list[OpenEntry]]:
        """The failures that stand, by their claim. Only a merge gives a claim more than one."""
        found: dict[str, list[OpenEntry]] = {}
        for entry in self.open:
            if entry.failed_claim and not entry.is_resolved and not self.is_withdrawn(entry):
                found.setdefault(entry.failed_claim, []).append(entry)
        return found

    def is_withdrawn(self, failure: OpenEntry) -> bool:
        """`retire` defers the claim's failure."""
        claim = self.newest.get(failure.failed_claim)
        return bool(claim and claim["retired"] and failure["deferred"])

    def entry(self, entry_id: str) -> OpenEntry:
        for entry in self.open:
            if entry.id == entry_id:
                return entry
        hint = "`holdover ledger show` lists the entries"
        raise HoldoverError(f"There is no {entry_id} under Open.", hint)

    def link(self, look_up: LookUp) -> None:
        """Give Next and each entry its questions. The registry is read only if any is named."""
        linked = [entry for entry in self.open if entry.links]
        if not (linked or self.waits_for):
            return
        questions = look_up({link.key for entry in linked for link in entry.links if link.key})
        # Where an entry gives the key for an id, that counts: this registry may be another's.
        by_id: dict[str, Question | None] = {each.id: each for each in reversed(questions)}
        for entry in linked:
            entry.find_questions(questions)
            by_id |= {link.id: question for link, question in entry.found.items()}
        self.awaited = list(map(by_id.get, self.waits_for))

    def _entry_blocks(self, name: str) -> list[Block]:
        blocks = [block for block in self.parts[name].blocks if block.kind != "code"]
        return [block for block in blocks if not markdown.is_table_rule(self.lines[block.start])]


def ending_of(next_action: str) -> str:
    """`done` or `abandoned` if the text begins with such a word as a clause of its own."""
    found = _ENDED.match(next_action)
    if not found:
        return ""
    return "abandoned" if found[1].lower() == "abandoned" else "done"


def _part_name(title: str) -> str:
    """`Verified (append-only)`, `4. Open questions` and `🎯 GOAL` all name their part."""
    words = markdown.fold(title[:100]).lstrip("0123456789 ").split()
    return _TITLES.get(words[0], "") if words else ""


def _is_placeholder(text: str) -> bool:
    is_hint = text.startswith("<") and text.endswith(">")
    return is_hint or (len(text) < 60 and markdown.is_placeholder(text))


def _is_pass_for(line: Claim, failure: OpenEntry) -> bool:
    if line.is_rerun:
        return line.command == failure.failed_run.command
    return line.text == failure.failed_claim


def _number(entries: list[OpenEntry]) -> None:
    """An entry with no id, or with that of an earlier one, gets the lowest free number."""
    taken = {0}
    for entry in entries:
        if entry.written_number not in taken:
            entry.number = entry.written_number
            taken.add(entry.number)
    free = (number for number in count(1) if number not in taken)
    for entry in entries:
        entry.number = entry.number or next(free)
