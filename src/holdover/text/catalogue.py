"""Finds a text in the user's language, and fills in its named blanks.

Each package that speaks to people has a `texts` folder with one catalogue per language. The agent
reads English, and what is written for it stands beside the code that says it.
"""

from functools import cache
from importlib import import_module

LANGUAGES = ("en", "fr", "zh-TW")


@cache
def catalogue(package: str, language: str) -> dict[str, str]:
    module = import_module(f"{package}.{language.lower().replace('-', '_')}")
    texts: dict[str, str] = module.TEXTS
    return texts


def translations(package: str, key: str) -> tuple[str, ...]:
    """The text in every language, to recognise what was stored under another setting."""
    return tuple(catalogue(package, language)[key] for language in LANGUAGES)


class Wording:
    """`say = Wording("holdover.gate.texts", "fr")`, then `say("opened_for", request=…)`."""

    def __init__(self, package: str, language: str) -> None:
        self.package = package
        self.language = language

    def __call__(self, key: str, /, **blanks: object) -> str:
        return catalogue(self.package, self.language)[key].format(**blanks)

    def count(self, key: str, number: int, /, **blanks: object) -> str:
        """A text with a `{number}`. Where a language has a singular, that is under `KEY_one`."""
        singular = f"{key}_one"
        if number == 1 and singular in catalogue(self.package, self.language):
            key = singular
        return self(key, number=number, **blanks)
