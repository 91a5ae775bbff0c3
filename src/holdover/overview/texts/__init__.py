"""What the status, the digest, the status line and `/holdover` say."""

from holdover.text.catalogue import Wording, catalogue


def wording(language: str) -> Wording:
    return Wording(__name__, language)


def cause(code: str, say: Wording) -> str:
    """Why the gate held or opened. A session's log may have a code that this release lacks."""
    return catalogue(__name__, say.language).get(f"cause_{code}", code)
