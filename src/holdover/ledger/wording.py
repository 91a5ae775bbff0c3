"""Puts a claim's state into words, in the user's language."""

from holdover.core import messages
from holdover.core.tree import CannotTellError
from holdover.ledger.standing import ClaimState

_NAMED_FILES = 5


class Wording(messages.Wording):
    def __init__(self, language: str) -> None:
        super().__init__("ledger", language)

    def labelled(self, key: str, text: str) -> str:
        return self("labelled", label=self(key), text=text)

    def cause(self, error: CannotTellError) -> str:
        return self(error.cause, detail=error.detail)

    def doubt(self, state: ClaimState) -> str:
        """Why the claim cannot be taken to hold on this code. Empty if there is no reason."""
        if state.failures:
            return self("why_failing", exit_code=state.failures[0].failed_run.exit_code)
        if state.unknown:
            return self.labelled("why_unknown", self.cause(state.unknown))
        if state.kind not in ("stale", "unchecked"):
            return ""
        if not state.changed:
            return self(f"why_{state.kind}")
        files = ", ".join(state.changed[:_NAMED_FILES])
        if len(state.changed) > _NAMED_FILES:
            files = self("more_files", files=files, number=len(state.changed) - _NAMED_FILES)
        return self.labelled(f"why_{state.kind}", files)

    def caveats(self, state: ClaimState) -> list[str]:
        """What a reader must know in order not to take its pass for more than it is."""
        found = []
        for run in state.replaced:
            key = "replaces_failed" if run.exit_code else "replaces_passed"
            found.append(self(key, command=run.command, exit_code=run.exit_code))
        if state.tested_by_output:
            found.append(self("output_only", command=state.tested_by_output))
        return found


ENGLISH = Wording("en")  # the agent reads English
