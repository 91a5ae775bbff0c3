"""What Holdover says to people, from the files in locales/.

The agent reads English, and what is written for it stands beside the code that says it.
"""

import tomllib
from dataclasses import dataclass
from functools import cache
from pathlib import Path

LANGUAGES = ("en", "fr", "zh-TW")
LOCALES = Path(__file__).parent.parent / "locales"


@cache
def catalogue(language: str) -> dict[str, dict[str, str]]:
    """The texts, by section and key."""
    parts = sorted(LOCALES.glob(f"{language}.*toml"))
    return tomllib.loads("\n".join(part.read_text("utf-8") for part in parts))


@dataclass(frozen=True)
class Wording:
    """`say = Wording("gate", "fr")`, then `say("held_in", session=…)`."""

    section: str
    language: str

    def __call__(self, key: str, /, **blanks: object) -> str:
        return catalogue(self.language)[self.section][key].format(**blanks)

    def has(self, key: str) -> bool:
        return key in catalogue(self.language)[self.section]

    def count(self, key: str, number: int, /, **blanks: object) -> str:
        """A text with a `{number}`."""
        if number == 1 and self.has(f"{key}_one"):
            key = f"{key}_one"
        return self(key, number=number, **blanks)
