"""What a person reads of the questions, in one catalogue per language."""

from holdover.text.catalogue import Wording, translations

# A registry is read by these words too, since earlier releases stored them.
FORMER_TEXTS = {"prompt": ("donnée dans le prompt d'un run",)}


def translate(key: str, language: str, /, **blanks: object) -> str:
    return Wording(__name__, language)(key, **blanks)


def begins_with(stored: str, key: str) -> bool:
    """Whether a value of the registry opens with that text, in any language."""
    return stored.startswith(translations(__name__, key) + FORMER_TEXTS.get(key, ()))
