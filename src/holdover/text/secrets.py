"""Masks what looks like a secret, before it is written anywhere that lasts. This is best effort."""

import os
import re

MASK = "MASKED"
_WORDS = r"secret|token|passw(?:or)?d|passphrase|_pass|_pwd|credentials?|(?:api|access|private|auth)[_-]?key|_key"
_NAME = rf"[\w.-]{{0,40}}?(?:{_WORDS})"
_VALUE = r"""(?:"[^"\n]{1,500}"|'[^'\n]{1,500}'|(?![$=<]|(?:none|null|true|false)\b)[^\s"'&,;)}]+)"""
_PREFIXES = r"gh[pousr]_|github_pat_|glpat-|sk-|[sr]k_(?:live|test)_|xox[abprs]-|npm_|pypi-|hf_|AIza"
# In each, the last group is the secret.
_PATTERNS = (
    r"://[^\s/:@]{0,100}:([^\s/]{1,200})@",
    r"(?i)\b(?:bearer|authorization: *(?:basic|token)) +([\w.~+/=-]{8,})",
    rf"(?i)(?<![\w.-]){_NAME}(?:=| = (?=[\"'])|[\"']: *)({_VALUE})",
    rf"(?i)(?<![\w-])--(?:{_NAME}|pass) +(?!-)({_VALUE})",
    rf"(?:\b(?=[A-Z_-]{{3}}|[Xx]-)(?i:{_NAME})|^ *(?i:{_NAME})): +((?=\S*\d)\S{{6,}})",
    rf"\b((?:{_PREFIXES})(?=[\w-]*[A-Z\d])[\w-]{{16,}})",
    r"\b(A[KS]IA[A-Z0-9]{16}|eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*)",
    r"(?s)-----BEGIN [A-Z ]*PRIVATE KEY-----(.*?(?=-----END|\Z))",
)
# Compiling them costs more than all else that a prompt hook does, so only text with one of these is searched.
_HINTS = """@ bearer authoriz secret token pass _pwd credential key ghp_ gho_ ghu_ ghs_ ghr_ _pat_ glpat sk- k_live
    k_test xox npm_ pypi- hf_ aiza akia asia eyj""".split()


def mask(text: str, known: tuple[str, ...] = ()) -> str:
    """`known` are values that are secret wherever they stand."""
    for value in sorted(known, key=len, reverse=True):
        text = text.replace(value, MASK)
    for pattern in _PATTERNS if _may_have_one(text) else ():
        text = re.sub(pattern, _masked, text, flags=re.MULTILINE)
    return text


def mask_words(words: list[str], known: tuple[str, ...]) -> list[str]:
    """Of a command, where `--token` and its value are two words, and a value may hold blanks."""
    masked = []
    for before, word in zip(["", *words], words, strict=False):
        name, is_set, value = word.partition("=")
        if re.fullmatch(rf"(?i)--(?:{_NAME}|pass)", before) and not word.startswith("-"):
            masked.append(MASK)
        else:
            masked.append(f"{name}={MASK}" if value and is_set and _is_secret_name(name) else mask(word, known))
    return masked


def values_around(words: list[str]) -> tuple[str, ...]:
    """The values of secret-looking variables in the environment and the command. Its output may show them bare."""
    variables = [*os.environ.items(), *(word.partition("=")[::2] for word in words)]
    return tuple(value for name, value in variables if len(value) >= 8 and _is_secret_name(name))


def _is_secret_name(name: str) -> bool:
    return bool(re.fullmatch(f"(?i){_NAME}", name))


def _may_have_one(text: str) -> bool:
    return any(map(text.lower().__contains__, _HINTS))


def _masked(found: re.Match[str]) -> str:
    start, stop = (at - found.start() for at in found.span(found.lastindex or 0))
    return found[0][:start] + MASK + found[0][stop:]
