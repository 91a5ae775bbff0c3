"""What the status, the digest, the status line and `/holdover` say."""

from holdover.core.messages import Wording


def wording(language: str) -> Wording:
    return Wording("views", language)


def cause(code: str, say: Wording) -> str:
    """Why the gate held or opened. A session's log may have a code that this release lacks."""
    return say(f"cause_{code}") if say.has(f"cause_{code}") else code
