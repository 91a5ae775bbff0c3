"""What StopFailure leaves in a session's store, for a session that keeps no transcript."""

import time

from holdover.core import secrets
from holdover.core.display import one_line
from holdover.core.session import Session
from holdover.host import transcript
from holdover.host.transcript import LastTurn

_FAILURE = "api-failure"
_LONGEST_TEXT = 300


def fit_to_keep(text: str) -> str:
    """More is masked than is kept, so that the cut leaves no half of a secret."""
    masked = secrets.mask(text[: 10 * _LONGEST_TEXT], secrets.values_around([]))
    return one_line(masked, _LONGEST_TEXT)


def note_failure(session: Session, kind: str, words: str) -> None:
    session.facts.put(
        _FAILURE, {"kind": kind[:50], "words": fit_to_keep(words), "time": time.time()}
    )


def failure(session: Session, since: float) -> LastTurn | None:
    match session.facts.record(_FAILURE):
        case {"kind": str(kind), "words": str(words), "time": float(when)} if when >= since:
            return transcript.failed(kind, words, when)
    return None
