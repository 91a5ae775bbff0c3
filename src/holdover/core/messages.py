"""What Holdover says to people, from the files in locales/.

The agent reads English, and what is written for it stands beside the code that says it.
"""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

LANGUAGES = ("en", "fr", "zh-TW")
LOCALES = Path(__file__).parent.parent / "locales"


@cache
def texts(language: str, section: str) -> dict[str, str]:
    """By key. Only that section is parsed, since a hook needs one and the whole takes 5 ms."""
    import tomllib

    _, _, rest = (LOCALES / f"{language}.toml").read_text("utf-8").partition(f"\n[{section}]\n")
    return tomllib.loads(rest.partition("\n[")[0])


@dataclass(frozen=True)
class Wording:
    """`say = Wording("gate", "fr")`, then `say("held_in", session=…)`."""

    section: str
    language: str

    def __call__(self, key: str, /, **blanks: object) -> str:
        return texts(self.language, self.section)[key].format(**blanks)

    def has(self, key: str) -> bool:
        return key in texts(self.language, self.section)

    def count(self, key: str, number: int, /, **blanks: object) -> str:
        """A text with a `{number}`."""
        if number == 1 and self.has(f"{key}_one"):
            key = f"{key}_one"
        return self(key, number=number, **blanks)
