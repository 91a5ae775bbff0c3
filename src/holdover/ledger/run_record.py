"""What a ledger records of a run: when it was, where, and on which code.

    2026-03-04 09:30:00 UTC; commit 1a2b3c4d5e plus uncommitted changes; tree 5d6e7f8a9b0c;
    clears 4f2a9c01; in web; files src @0f1e2d3c

Format 1 recorded only the day and the files.
"""

import re
import shlex
from dataclasses import dataclass
from datetime import UTC, datetime

_UNCOMMITTED = " plus uncommitted changes"
_FACTS = (
    r"(?P<day>\d{4}-\d\d-\d\d)(?: (?P<time>\d\d:\d\d(?::\d\d)?) UTC)?"
    rf"(?:; commit (?P<commit>\w+)(?P<uncommitted>{_UNCOMMITTED})?)?"
    r"(?:; tree (?P<tree>\w+))?"
    r"(?:; (?:id|clears) (?P<failure_ids>[\w ]+))?"
    r"(?:; in (?P<folder>[^;]{1,500}?))?"
)
RAN = "exit 0, run"
ASSERTED = "asserted, not run,"
IN_VERIFIER = re.compile(rf"\((?P<basis>{RAN}|{ASSERTED}) {_FACTS}(?:\)$|; files )")
IN_FAILURE = re.compile(rf"{_FACTS}(?:$|; files )")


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

    def text(self, *, is_failure: bool = False) -> str:
        parts = [f"{self.day} {self.time} UTC"]
        if self.commit and self.has_uncommitted_changes:
            parts.append(f"commit {self.commit}{_UNCOMMITTED}")
        elif self.commit:
            parts.append(f"commit {self.commit}")
        if self.tree:
            parts.append(f"tree {self.tree}")
        if self.failure_ids:
            parts.append(" ".join(["id" if is_failure else "clears", *self.failure_ids]))
        if self.folder:
            parts.append(f"in {self.folder}")
        if self.paths:
            parts.append(f"files {shlex.join(self.paths)} @{self.digest}")
        return "; ".join(parts)


def from_match(found: re.Match[str] | None) -> RunRecord:
    """From a match of IN_VERIFIER or IN_FAILURE. The files are the rest of the searched text."""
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
        paths=_split_paths(paths),
        digest=digest.rstrip(")"),
    )


def _split_paths(text: str) -> tuple[str, ...]:
    if "'" not in text:
        return tuple(text.split())
    try:
        return tuple(shlex.split(text))
    except ValueError:
        return (text,)
