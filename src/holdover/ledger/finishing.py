"""What `done` does: tests whether the task is finished, and ends the ledger if it is."""

from datetime import date
from typing import Literal

from holdover.core.display import one_line
from holdover.errors import HoldoverError
from holdover.ledger import report, standing
from holdover.ledger.items import OpenEntry
from holdover.ledger.parsing import OUR_ENDING, Ledger
from holdover.ledger.question_links import state_in_words
from holdover.ledger.standing import NEEDS_RECHECK, ClaimState
from holdover.ledger.state import LedgerState
from holdover.ledger.writing import Writer

Acceptor = Literal["agent", "terminal"]
_ACCEPTED: dict[Acceptor, str] = {
    "agent": ", gaps accepted",
    "terminal": ", gaps accepted in a terminal",
}
_LISTED_OBSTACLES = 30
_NO_EVIDENCE = (
    "There is no fresh claim that says what it covers. Record one with `holdover ledger verify`, "
    "or run `holdover ledger recheck`."
)


def finish(
    writer: Writer,
    state: LedgerState,
    covers_goal: str,
    gaps_accepted_by: Acceptor | None,
) -> str:
    """Returns the final report. The writer's ledger must be linked to its questions."""
    ledger = writer.ledger
    claims = standing.claim_states(ledger, state)
    gaps = _gaps(claims)
    obstacles = [_open_obstacle(entry) for entry in ledger.open if entry.blocks_done]
    if not any(map(_is_evidence, claims)):
        obstacles.append(_NO_EVIDENCE)
    if not gaps_accepted_by:
        obstacles += gaps
    if obstacles:
        cause = "\n- ".join(["The task is not done:", *obstacles[:_LISTED_OBSTACLES]])
        hint = "close each gap, or pass --accept-gaps, which the report shows as your own choice"
        raise HoldoverError(cause, hint if gaps and not gaps_accepted_by else "")
    text = report.final(ledger, claims, f"Covered by: {covers_goal}")
    accepted = ""
    if gaps and gaps_accepted_by:
        accepted = _ACCEPTED[gaps_accepted_by]
        text += "\n\nThe gaps above are accepted."
    writer.set_next(f"Done ({date.today()}{accepted}): {covers_goal}")
    return text


def abandon(writer: Writer, reason: str) -> str:
    """Returns the new Next."""
    text = f"Abandoned ({date.today()}): {reason}"
    writer.set_next(text)
    return text


def who_accepted_gaps(ledger: Ledger) -> Acceptor | None:
    ending = OUR_ENDING.fullmatch(ledger.next)
    accepted = ending["accepted"] if ending else ""
    return next((who for who, words in _ACCEPTED.items() if words == accepted), None)


def reason_for_ending(ledger: Ledger) -> str:
    """What was given to `done` or `abandon`, or all of Next if it was written by hand."""
    ending = OUR_ENDING.fullmatch(ledger.next)
    return ending["reason"] if ending else ledger.next


def _is_evidence(state: ClaimState) -> bool:
    is_complete = state.claim is not None and not state.claim.lacking
    return is_complete and state.kind not in ("failing", "stale")


def _open_obstacle(entry: OpenEntry) -> str:
    defer = f'`holdover ledger defer {entry.id} --reason "…"`'
    if entry.failed_claim:
        failure = f'{entry.id} is open: the check of "{one_line(entry.failed_claim, 120)}" fails.'
        return f"{failure} Fix that and run `holdover ledger recheck`, or {defer}."
    is_open = f'{entry.id} is open: "{one_line(entry.text, 120)}"'
    resolve = f'`holdover ledger resolve {entry.id} "…"`'
    if entry.found:
        return f"{is_open}. {_about_questions(entry, resolve)}, or {defer}."
    if entry.waits_for_user_unasked:
        return f"{is_open}. Ask the user, with `holdover ask … --blocks {entry.id}`, or {defer}."
    return f"{is_open}. Settle it with {resolve}, or {defer}."


def _about_questions(entry: OpenEntry, resolve: str) -> str:
    still_open = [each for each in entry.found.values() if each and not each.is_closed]
    if unanswered := [question.id for question in still_open if not question.decision]:
        return f"It waits for {unanswered[0]}. Leave the task unfinished until the user answers"
    for question in still_open:
        if question.decision:
            answered = f'{question.id} has the answer "{one_line(question.decision.answer, 200)}"'
            return f"{answered}. Act on it and run `holdover close {question.id} -- COMMAND`"
    unknown = next(link for link, question in entry.found.items() if question is None)
    return f"It {state_in_words(unknown, None)}. Once you know the answer, run {resolve}"


def _gaps(claims: list[ClaimState]) -> list[str]:
    gaps = []
    for state in claims:
        if state.claim is None or state.kind == "failing":
            continue  # a failure stands under Open
        name = f'Gap in "{one_line(state.text, 60)}"'
        if state.kind in NEEDS_RECHECK:
            gaps.append(f"{name}: {report.flagged_doubt(state)} (`{state.cure}`).")
        elif state.unrun_check:
            check = one_line(state.unrun_check, 120)
            gaps.append(f"{name}: its check, `{check}`, has been set aside (`{state.cure}`).")
        if state.claim.lacking:
            gaps.append(f"{name}: its line lacks {', '.join(state.claim.lacking)}.")
        elif state.claim.gap:
            gaps.append(f'{name}: it does not cover "{one_line(state.claim.gap, 120)}".')
    return gaps
