"""A task in words: as `ledger show` prints it, and as a report in plain text or in Markdown."""

import re

from holdover.core import markdown, runner, secrets
from holdover.core.messages import Wording
from holdover.views.task import Claim, Decision, Entry, Run, Task

_LISTED_CHANGES = 20
# Either a code span of the user's own, which stays, or a character that would be taken for markup.
_MARKUP = re.compile(
    r"(?P<span>(?<!`)`[^`]+`(?!`))|[\\`*<\[\]~$]|&(?=#?\w+;)|(?<![^\W_])_|_(?![^\W_])",
)
_OPENS_BLOCK = re.compile(r"^(\d*)(?=(?<!\d)[#>+=-]|(?<=\d)[.)] )")


def show(task: Task) -> str:
    """The ledger, with each claim once and in its state, and each entry with its id."""
    retired = [f"- {each.claim} | retired: {each.reason}" for each in task.retired]
    entries = sorted(task.open + task.resolved, key=lambda entry: entry.line)
    sections = {
        "Goal": [task.goal],
        "Core": task.core,
        "Verified": [claim.for_agent for claim in task.verified] + retired,
        "Open": [entry.for_agent.replace("\n", "\n    ") for entry in entries],
        "Next": [task.next],
    }
    paragraphs = [task.conflict, f"# Ledger: {task.id}"]
    paragraphs += ["\n".join([f"## {name}", *lines]) for name, lines in sections.items()]
    if task.verdict.kind in ("verified", "gaps"):
        paragraphs.append(task.verdict.words)
    return "\n\n".join(filter(None, [*paragraphs, task.notes]))


def plain(task: Task, language: str = "en") -> str:
    return _Report(language).of(task)


def for_pull_request(task: Task, language: str) -> str:
    return _MarkdownReport(language).of(task)


class _Report:
    def __init__(self, language: str) -> None:
        self.say = Wording("ledger", language)

    def of(self, task: Task) -> str:
        deferred = [entry for entry in task.open if entry.deferred]
        still_open = [entry for entry in task.open if not (entry.deferred or entry.failed_claim)]
        sections = {
            "changes": self._changes(task),
            "checks": self._checks(task.claims) or [self.say("no_claims")],
            "open": list(map(self._open, still_open)),
            "deferred": list(map(self._deferred, deferred)),
            "retired": [self._with_reason(each.claim, each.reason) for each in task.retired],
            "decisions": list(map(self._decision, task.decisions)),
        }
        paragraphs = self._head(task)
        for key, lines in sections.items():
            if lines:
                paragraphs.append(self.section(self.say(key), "\n".join(lines)))
        return "\n\n".join(paragraphs)

    def _head(self, task: Task) -> list[str]:
        verdict = task.verdict
        paragraphs = [self.goal(self.text(task.goal) or self.say("not_stated"))]
        if task.conflict:
            paragraphs.append(self.say("conflict"))
        gaps = verdict.words.removeprefix(verdict.headline)
        paragraphs.append(self.strong(verdict.headline) + self.text(gaps))
        if verdict.accepted_by:
            paragraphs[-1] += self.say(f"accepted_{verdict.accepted_by}")
        key = {"unfinished": "next", "abandoned": "reason"}.get(verdict.kind, "covered_by")
        if closing := verdict.reason or task.next:
            paragraphs.append(self._detail(key, closing))
        return paragraphs

    def _changes(self, task: Task) -> list[str]:
        if not task.changes:
            return []
        lines = [self.text(commit) for commit in task.changes.commits[-_LISTED_CHANGES:]]
        if (older := len(task.changes.commits) - _LISTED_CHANGES) > 0:
            lines.insert(0, self.say.count("older_commits", older))
        names = task.changes.uncommitted
        listed = ", ".join(self.code(name.replace("\n", " ")) for name in names[:_LISTED_CHANGES])
        if len(names) > _LISTED_CHANGES:
            listed = self.say("and_more", text=listed, number=len(names) - _LISTED_CHANGES)
        if names:
            lines.append(self._labelled("uncommitted", listed))
        return list(map(_item, lines))

    def _checks(self, claims: list[Claim]) -> list[str]:
        """Each command once with its claims, failing ones first. Then the claims with none."""
        by_command: dict[tuple[str, str, bool], list[tuple[Run, Claim]]] = {}
        not_run = []
        for claim in sorted(claims, key=lambda claim: claim.state != "failing"):
            runs = [run for run in claim.runs if run.command]
            for run in runs:
                key = (run.command, run.folder, bool(run.exit_code))
                by_command.setdefault(key, []).append((run, claim))
            if not runs:
                not_run.append(_item(self._claim(claim)))
        return [*map(self._command, by_command.values()), *not_run]

    def _command(self, claims: list[tuple[Run, Claim]]) -> str:
        run = max((run for run, _ in claims), key=lambda run: run.when)
        typed = run.command
        if run.folder:
            typed = f"cd {runner.as_typed([run.folder])} && {typed}"
        details = [self._claim(claim) for _, claim in claims]
        if run.output:
            details.append(self._labelled("output", self.code(run.output)))
        if run.when:
            details.append(self._labelled("last_run", self._when(run)))
        return _item(self.code(typed).removeprefix("\n"), *details)

    def _claim(self, claim: Claim) -> str:
        details = [self._detail("why", claim.reason)] if claim.reason else []
        if claim.state != "failing" and claim.basis == "written":
            details.append(self._detail("verifier", claim.verifier))
        if claim.state != "failing" and claim.basis == "asserted":
            details.append(self._detail("review", claim.review))
            details += [self._labelled("reviewed", self._when(run)) for run in claim.runs]
        details.append(self._detail("covers", claim.covers))
        if not (claim.gap and markdown.is_placeholder(claim.gap)):  # not: none
            details.append(self._detail("gap", claim.gap))
        details += map(self.text, claim.caveats)
        head = f"{self.strong(self.say(claim.state))} · {self.text(claim.claim)}"
        return "\n".join([head, *map(_item, details)])

    def _when(self, run: Run) -> str:
        if not run.commit:
            return run.when
        key = "on_uncommitted" if run.uncommitted else "on_commit"
        return self.say(key, when=run.when, commit=run.commit)

    def _open(self, entry: Entry) -> str:
        awaited = [words for words in entry.unanswered if words != entry.text]
        return _item(self.text(entry.text), *(self._detail("waits_for", each) for each in awaited))

    def _deferred(self, entry: Entry) -> str:
        text = self._labelled("failing", entry.failed_claim) if entry.failed_claim else entry.text
        return self._with_reason(text, entry.deferred)

    def _with_reason(self, text: str, reason: str) -> str:
        return _item(self.text(text), self._detail("reason", reason))

    def _decision(self, decision: Decision) -> str:
        answer = self.say(f"private_{decision.kind}")
        if decision.answer:
            answer = self._detail(decision.kind, decision.answer)
        return _item(self.text(decision.question), answer)

    def _detail(self, key: str, text: str) -> str:
        return self._labelled(key, self.text(text) or self.say("not_stated"))

    def _labelled(self, key: str, value: str) -> str:
        return self.say("labelled", label=self.say(key), text=value).replace(" \n", "\n", 1)

    # The markup

    def goal(self, goal: str) -> str:
        return self._labelled("goal", goal)

    def section(self, title: str, body: str) -> str:
        return self.say("labelled", label=title, text="").rstrip() + f"\n{body}"

    def strong(self, text: str) -> str:
        return text

    def text(self, text: str) -> str:
        return re.sub(r"\s*[\r\n]\s*", " ", secrets.mask_told(text).rstrip())

    def code(self, text: str) -> str:
        text = secrets.mask_told(text)
        return f"\n{text}" if "\n" in text else text


class _MarkdownReport(_Report):
    def goal(self, goal: str) -> str:
        return self.section(self.say("goal"), goal)

    def section(self, title: str, body: str) -> str:
        return f"## {title}\n\n{body}"

    def strong(self, text: str) -> str:
        return f"**{text}**"

    def text(self, text: str) -> str:
        """With no effect on the Markdown around it."""
        line = super().text(text)
        escaped = _MARKUP.sub(lambda found: found["span"] or f"\\{found[0]}", line)
        return _OPENS_BLOCK.sub(r"\1\\", escaped)

    def code(self, text: str) -> str:
        """A code span, or for several lines a block that begins on a new line."""
        text = secrets.mask_told(text)
        longest_run = max(map(len, re.findall("`+", text)), default=0)
        if "\n" in text:
            fence = "`" * max(longest_run + 1, 3)
            return f"\n{fence}\n{text}\n{fence}"
        fence = "`" * (longest_run + 1)
        return f"{fence} {text} {fence}" if longest_run else f"{fence}{text}{fence}"


def _item(head: str, *details: str) -> str:
    """A list item, with one nested in it for each detail."""
    return "- " + "\n".join([head, *map(_item, details)]).replace("\n", "\n  ")
