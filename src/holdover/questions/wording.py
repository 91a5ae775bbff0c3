"""What a person reads of the questions."""

from holdover.core.messages import LANGUAGES, Wording

# A registry is read by these words too, since earlier releases stored them.
_FORMER_TEXTS = {"prompt": ("donnée dans le prompt d'un run",)}


def translate(key: str, language: str, /, **blanks: object) -> str:
    return Wording("questions", language)(key, **blanks)


def begins_with(stored: str, key: str) -> bool:
    """Whether a value of the registry opens with that text, in any language."""
    texts = [translate(key, language) for language in LANGUAGES]
    return stored.startswith((*texts, *_FORMER_TEXTS.get(key, ())))
