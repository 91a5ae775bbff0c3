"""One task as data: what `ledger show --json` prints, and what every report formats."""

from collections.abc import Iterator, Sequence

from pydantic import BaseModel, ConfigDict, Field

from holdover import links
from holdover.core import git, secrets
from holdover.core.project import Project
from holdover.core.tree import CannotTellError, Tree
from holdover.ledger import items, locating, standing
from holdover.ledger.code import Code
from holdover.ledger.parsing import BEGUN, Ledger
from holdover.ledger.standing import Acceptor, ClaimState, Kind, Result

_TRUNKS = ("main", "master", "origin/HEAD", "origin/main", "origin/master")


class Model(BaseModel):
    model_config = ConfigDict(frozen=True, serialize_by_alias=True)


class Run(Model):
    """The last run of a command, or a review."""

    command: str
    folder: str
    exit_code: int
    output: str  # of a failure
    when: str  # in UTC, or only the day
    commit: str
    uncommitted: bool


class Claim(Model):
    claim: str
    state: Kind
    reason: str  # why it cannot be taken to hold
    verifier: str
    covers: str
    gap: str = Field(serialization_alias="not")
    basis: items.Basis
    review: str
    runs: list[Run]  # only a merge gives it more than one
    changed: list[str]
    caveats: list[str]
    replaces: str
    line: int
    # Of its last pass or review
    time: str
    commit: str
    uncommitted: bool
    # A program that knows only these two must not take a failing claim for a good one.
    stale: bool
    unchecked: bool
    for_agent: str = Field(exclude=True)


class Retired(Model):
    claim: str
    reason: str


class Entry(Model):
    id: str
    text: str
    line: int
    owner: str
    probe: str
    output: str
    deferred: str
    failed_claim: str
    waits_for_user_unasked: bool
    question: str  # the ids that its questions have here
    question_words: list[str]
    question_state: str
    unanswered: list[str] = Field(exclude=True)  # of `question_words`
    for_agent: str = Field(exclude=True)


class Decision(Model):
    question: str
    kind: items.Outcome
    answer: str  # empty where the user's words are kept private


class Gap(Model):
    kind: str
    subject: str
    detail: str
    words: str


class Verdict(Model):
    kind: Result
    headline: str
    words: str  # the headline and the first gaps
    gaps: list[Gap]
    reason: str
    day: str
    accepted_by: Acceptor | None


class Changes(Model):
    """Since the task began."""

    commits: list[str]  # the oldest first
    uncommitted: list[str]


class Summary(Model):
    id: str
    path: str
    lane: str
    state: str
    goal: str
    next: str


class Task(Summary):
    conflict: str  # a sentence, if there is one
    verdict: Verdict
    core: list[str]
    verified: list[Claim]  # those that have a line under Verified, whatever their state
    never_passed: list[Claim]
    retired: list[Retired]
    open: list[Entry]
    resolved: list[Entry] = Field(exclude=True)
    decisions: list[Decision]
    notes: str  # what the file has outside its five sections
    changes: Changes | None

    @property
    def claims(self) -> list[Claim]:
        return self.verified + self.never_passed


def summary(project: Project, ledger: Ledger) -> Summary:
    """It asks nothing of git, or of the registry."""
    return Summary(
        id=locating.name_of(project, ledger.path),
        path=ledger.path,
        lane=project.lane,
        state=ledger.state,
        goal=ledger.goal,
        next=ledger.next,
    )


def task(
    project: Project,
    ledger: Ledger,
    *,
    language: str = "en",
    with_answers: bool = False,
    with_changes: bool = False,
    tree: Tree | None = None,
) -> Task:
    """Only `with_answers` does it hold the user's own words. Several tasks may share a `tree`."""
    links.link(ledger, project)
    tree = tree or Tree(project.root)
    states = standing.claim_states(ledger, project, tree)
    verdict = standing.verdict(ledger, states)
    decisions = [each for entry in ledger.open for each in _decisions(entry, with_answers)]
    settled = [entry for entry in ledger.open if entry.is_resolved and not entry.failed_claim]
    notes = [line for line in ledger.other_lines if not line.startswith(("# Ledger: ", BEGUN))]
    return Task(
        **dict(summary(project, ledger)),
        conflict=ledger.conflict_note,
        verdict=Verdict(
            kind=verdict.kind,
            headline=verdict.headline(language),
            words=verdict.words(language),
            gaps=[Gap(**gap._asdict(), words=gap.words(language)) for gap in verdict.gaps],
            reason=verdict.reason,
            day=verdict.day,
            accepted_by=verdict.accepted_by,
        ),
        core=ledger.core,
        verified=[_claim(state, language) for state in states if state.claim],
        never_passed=[_claim(state, language) for state in states if not state.claim],
        retired=[Retired(claim=claim.text, reason=claim["retired"]) for claim in ledger.retired],
        open=[_entry(entry, with_answers) for entry in ledger.open if not entry.is_resolved],
        resolved=[_entry(entry, with_answers) for entry in settled],
        decisions=list(dict.fromkeys(decisions)),
        notes="\n".join(filter(str.strip, notes)),
        changes=_changes(ledger, Code(project, ledger.path, tree)) if with_changes else None,
    )


def _claim(state: ClaimState, language: str) -> Claim:
    line = state.claim or state.failures[0]
    described = next((each for each in state.failures if each["covers"]), line)
    record = state.run.record if state.run else items.RunRecord()
    runs = [_run(each.failed_run, each.record, each["output"]) for each in state.failures]
    if state.run and record.day and not runs:
        runs = [_run(items.PastRun(state.run.command, 0), record, "")]
    return Claim(
        claim=state.text,
        state=state.kind,
        reason=state.doubt(language),
        verifier=state.run.verifier if state.run else line["probe"],
        covers=described["covers"],
        gap=described["not"],
        basis=state.claim.basis if state.claim else "run",
        review=state.claim.review if state.claim else "",
        runs=runs,
        changed=list(state.changed),
        caveats=state.caveats(language),
        replaces=str(state.replaced[0]) if state.replaced else "",
        line=line.line,
        time=record.when.isoformat() if record.when and record.time else "",
        commit=record.commit,
        uncommitted=record.has_uncommitted_changes,
        stale=state.kind == "stale",
        unchecked=state.kind in ("unchecked", "failing"),
        for_agent=state.for_agent,
    )


def _run(run: items.PastRun, record: items.RunRecord, output: str) -> Run:
    return Run(
        command=run.command,
        folder=record.folder,
        exit_code=run.exit_code,
        output="" if output == "(none)" else output,
        when=f"{record.day} {record.time[:5]} UTC" if record.time else record.day,
        commit=record.commit,
        uncommitted=record.has_uncommitted_changes,
    )


def _entry(entry: items.OpenEntry, with_answers: bool) -> Entry:
    answered = [link for link, found in entry.found.items() if found and found.outcome]
    return Entry(
        id=entry.id,
        text=entry.text,
        line=entry.line,
        owner=entry["owner"],
        probe=entry["probe"],
        output=entry["output"],
        deferred=entry["deferred"],
        failed_claim=entry.failed_claim,
        waits_for_user_unasked=entry.waits_for_user_unasked,
        question=", ".join((found or link).id for link, found in entry.found.items()),
        question_words=[link.words for link in entry.links if link.words],
        unanswered=[link.words for link in entry.links if link.words and link not in answered],
        question_state=entry.question_states(with_answers=with_answers),
        for_agent=entry.for_agent,
    )


def _decisions(entry: items.OpenEntry, with_answers: bool) -> Iterator[Decision]:
    """From the registry, or from what the ledger has written down where this machine lacks it."""
    written = [] if entry.is_outdated else entry.written_outcomes
    if entry["resolved"] and not written and entry.is_the_users and not entry.found:
        yield Decision(question=entry.text, kind="relayed", answer=entry["resolved"])
    for number in range(max(len(entry.links), len(written))):
        link = entry.links[number] if number < len(entry.links) else items.Link("")
        question = entry.found.get(link)
        if question and question.outcome and (link.key or not written or with_answers):
            answer = secrets.mask(question.answer if with_answers else question.option)
            words = secrets.mask(question.words)
            yield Decision(question=words, kind=question.outcome, answer=answer)
        elif number < len(written):
            kind, answer = written[number]
            yield Decision(question=link.words or entry.text, kind=kind, answer=answer)


def _changes(ledger: Ledger, code: Code) -> Changes | None:
    if not code.tree.is_in_git:
        return None
    try:
        changed = list(code.tree.snapshot.changes)
    except CannotTellError:
        return None
    commits = _own_commits(ledger, code.tree.top)
    return Changes(commits=commits, uncommitted=code.without_ledgers(changed))


def _own_commits(ledger: Ledger, top: str) -> list[str]:
    """A ledger of an earlier release does not say where it began, so its first run stands in."""
    commits_of_runs = (line.record.commit for line in ledger.verified)
    first = ledger.first_commit or next(filter(None, commits_of_runs), "")
    if not first:
        return []
    last = git.text(top, "log", "--max-count=1", "--format=%H", "--", ledger.path)
    has_ended_there = ledger.ending and last and not git.text(top, "status", "-s", ledger.path)
    if has_ended_there and not _commits(top, last, _TRUNKS):  # it has been merged
        return _commits(top, last, [first])
    # After a rebase, other people's commits lie between. On the trunk itself, nothing else does.
    return _commits(top, "HEAD", [first, *_TRUNKS]) or _commits(top, "HEAD", [first])


def _commits(top: str, last: str, starts: Sequence[str]) -> list[str]:
    """Those up to `last` that none of the starts has. A start that git lacks is left out."""
    known = git.text(top, "rev-list", "--ignore-missing", "--no-walk", *starts, "--").split()
    log = ("log", "--reverse", "--first-parent", "--no-show-signature", "--format=%h %s")
    return git.text(top, *log, last, "--not", *known, "--").splitlines() if known else []
