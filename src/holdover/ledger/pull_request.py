"""The report for a pull request, in Markdown and in the project's language."""

import re
import shlex
import textwrap

from holdover.core import markdown, runner, secrets
from holdover.ledger import finishing
from holdover.ledger.finishing import Acceptor
from holdover.ledger.items import Claim, OpenEntry
from holdover.ledger.parsing import Ledger
from holdover.ledger.question_links import Decision
from holdover.ledger.run_record import RunRecord
from holdover.ledger.standing import ClaimState
from holdover.ledger.wording import Wording

# Either a code span of the user's own, which stays, or a character that would be taken for markup.
_MARKUP = re.compile(
    r"(?P<span>(?<!`)`[^`]+`(?!`))|[\\`*<\[\]~$]|&(?=#?\w+;)|(?<![^\W_])_|_(?![^\W_])",
)
_OPENS_BLOCK = re.compile(r"^(\d*)(?=(?<!\d)[#>+=-]|(?<=\d)[.)] )")


def report(
    ledger: Ledger,
    claims: list[ClaimState],
    decisions: list[Decision],
    wording: Wording,
) -> str:
    return _Report(ledger, wording).text(claims, decisions)


class _Report:
    def __init__(self, ledger: Ledger, wording: Wording) -> None:
        self._ledger = ledger
        self._wording = wording
        self._gaps_accepted_by: Acceptor | None = finishing.who_accepted_gaps(ledger)

    def text(self, claims: list[ClaimState], decisions: list[Decision]) -> str:
        ledger = self._ledger
        unresolved = [entry for entry in ledger.open if not entry.is_resolved]
        still_open = [entry for entry in unresolved if entry.blocks_done and not entry.failed_claim]
        failing_first = sorted(claims, key=lambda state: state.kind != "failing")
        sections = {
            "goal": ["\n\n".join(self._summary())],
            "claims": list(map(self._claim, failing_first)) or [self._wording("no_claims")],
            "open": list(map(self._open, still_open)),
            "deferred": [self._deferred(entry) for entry in unresolved if entry["deferred"]],
            "retired": [self._with_reason(each.text, each["retired"]) for each in ledger.retired],
            "decisions": list(map(self._decision, decisions)),
        }
        filled = {key: "\n".join(items) for key, items in sections.items() if items}
        return "\n\n".join(f"## {self._wording(key)}\n\n{body}" for key, body in filled.items())

    def _summary(self) -> list[str]:
        ledger = self._ledger
        paragraphs = [_text(ledger.goal) or self._wording("not_stated")]
        if ledger.conflict:
            paragraphs.append(self._wording("conflict"))
        if ledger.ending:
            paragraphs.append(self._headed(ledger.ending, finishing.reason_for_ending(ledger)))
        else:
            action = self._wording.labelled("next", _text(ledger.next)) if ledger.next else ""
            paragraphs.append(f"**{self._wording('unfinished')}** · {action}".removesuffix(" · "))
        if self._gaps_accepted_by:
            paragraphs.append(self._wording(f"gaps_{self._gaps_accepted_by}"))
        return paragraphs

    def _claim(self, state: ClaimState) -> str:
        details = []
        if doubt := self._wording.doubt(state):
            details.append(self._detail("why", _text(doubt)))
        for failure in state.failures:
            details += self._failure(failure)
        if state.claim and not state.failures:
            details += self._evidence(state.claim) + self._caveats(state)
        described = [*state.failures, state.claim]
        if source := next((line for line in described if line and line["covers"]), state.claim):
            details += self._scope(source["covers"], source["not"], is_accepted=not state.failures)
        return _item(self._headed(state.kind, state.text), details)

    def _failure(self, failure: OpenEntry) -> list[str]:
        details = [self._detail("command", _command(failure.failed_run.command, failure.record))]
        if failure["output"] != "(none)":
            details.append(self._detail("output", _code(failure["output"])))
        if failure.record.day:
            details.append(self._detail("last_run", self._when(failure.record)))
        return details

    def _evidence(self, claim: Claim) -> list[str]:
        if claim.basis == "written":
            return [self._detail("verifier", _text(claim["verifier"]))]
        when = self._when(claim.record)
        if claim.basis == "asserted":
            return [self._detail("review", _text(claim.review)), self._detail("reviewed", when)]
        command = _command(claim.command, claim.record)
        return [self._detail("command", command), self._detail("last_run", when)]

    def _caveats(self, state: ClaimState) -> list[str]:
        details = []
        for run in state.replaced:
            key = "replaces" if run.exit_code else "earlier_command"
            label = self._wording(key, exit_code=run.exit_code)
            details.append(self._wording("labelled", label=label, text=_code(run.command)))
        if state.tested_by_output:
            details.append(self._detail("unchecked_status", _code(state.tested_by_output)))
        return details

    def _scope(self, covers: str, gap: str, *, is_accepted: bool) -> list[str]:
        details = [self._detail("covers", _text(covers))]
        if gap and markdown.is_placeholder(gap):  # not: none
            return details
        shown = _text(gap)
        if gap and is_accepted and self._gaps_accepted_by:
            shown = self._wording(f"accepted_{self._gaps_accepted_by}", gap=shown)
        return [*details, self._detail("gap", shown)]

    def _when(self, record: RunRecord) -> str:
        when = f"{record.day} {record.time[:5]} UTC" if record.time else record.day
        if not record.commit:
            return when
        key = "on_uncommitted" if record.has_uncommitted_changes else "on_commit"
        return self._wording(key, when=when, commit=record.commit)

    def _open(self, entry: OpenEntry) -> str:
        awaited = [link.words for link in entry.links if link.words not in ("", entry.text)]
        details = [self._detail("waits_for", _text(words)) for words in awaited]
        return _item(_text(entry.text), details)

    def _deferred(self, entry: OpenEntry) -> str:
        if entry.failed_claim:
            text = self._wording.labelled("failing", entry.failed_claim)
            return self._with_reason(text, entry["deferred"])
        return self._with_reason(entry.text, entry["deferred"])

    def _with_reason(self, text: str, reason: str) -> str:
        return _item(_text(text), [self._detail("reason", _text(reason))])

    def _decision(self, decision: Decision) -> str:
        """The registry is private, so its text has not been masked yet."""
        answer = self._detail(decision.kind, _text(secrets.mask(decision.answer)))
        return _item(_text(secrets.mask(decision.question)), [answer])

    def _headed(self, key: str, text: str) -> str:
        return f"**{self._wording(key)}** · {_text(text)}"

    def _detail(self, key: str, value: str) -> str:
        return self._wording.labelled(key, value or self._wording("not_stated"))


def _item(head: str, details: list[str]) -> str:
    lines = [f"- {head}"]
    for detail in details:
        first, _, block = detail.partition("\n")
        lines.append(f"  - {first.rstrip()}")
        if block:
            lines.append(textwrap.indent(block, "    "))
    return "\n".join(lines)


def _text(text: str) -> str:
    """On one line, and with no effect on the Markdown around it."""
    line = re.sub(r"\s*[\r\n]\s*", " ", text.strip())
    escaped = _MARKUP.sub(lambda found: found["span"] or f"\\{found[0]}", line)
    return _OPENS_BLOCK.sub(r"\1\\", escaped)


def _command(command: str, record: RunRecord) -> str:
    try:
        typed = runner.as_typed(shlex.split(command))
    except ValueError:  # a quote is not closed
        typed = command
    if record.folder:
        typed = f"cd {runner.as_typed([record.folder])} && {typed}"
    return _code(typed) if command else ""


def _code(text: str) -> str:
    """A code span, or for several lines a block that begins on a new line."""
    longest_run = max(map(len, re.findall("`+", text)), default=0)
    if "\n" in text:
        fence = "`" * max(longest_run + 1, 3)
        return f"\n{fence}\n{text}\n{fence}"
    fence = "`" * (longest_run + 1)
    return f"{fence} {text} {fence}" if longest_run else f"{fence}{text}{fence}"
