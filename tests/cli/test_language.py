import re
from string import Formatter

import pytest

from holdover.text.phrases import LANGUAGES, PHRASES
from tests.machine import CLONE

SOURCE = "".join(
    path.read_text("utf-8") for path in (CLONE / "src").rglob("*.py") if path.name != "phrases.py"
)


@pytest.mark.parametrize("key", PHRASES)
def test_each_phrase_is_in_every_language_with_the_same_blanks(key):
    blanks = [
        [name for _, name, _, _ in Formatter().parse(text) if name is not None]
        for text in PHRASES[key]
    ]
    assert (
        len(blanks) == len(LANGUAGES)
        and all(PHRASES[key])
        and blanks == [blanks[0]] * len(LANGUAGES)
    )


def test_no_phrase_is_missing_or_unused():
    used = set(re.findall(r"""(?<![\w.])(?:phrase|say|fault)\(\s*["'](\w+[a-z])["']""", SOURCE))
    built = ("cause_", "flag_", "went_")
    assert len(used) > 60 and used - PHRASES.keys() == set()
    assert [
        key
        for key in PHRASES
        if not re.search(f"[\"']{key}[\"']", SOURCE) and not key.startswith(built)
    ] == []


@pytest.mark.parametrize("language", LANGUAGES[1:])
def test_a_days_use_has_no_english(machine, language):
    machine.configure(f'language = "{language}"')
    machine.cli(
        "ask",
        "1?",
        "--option",
        "α",
        "--option",
        "β",
        "--recommend",
        "α",
        "--expect",
        "γ",
        "--done-when",
        "δ",
    )
    machine.agent("ledger", "new", "x", "--goal", "ε", "--next", "a.py")
    machine.prompt("ζ")
    machine.edit()
    read = [
        machine.stop("A) η\nB) θ").notice,
        machine.prompt("yes?").notice,
        machine.start("compact").notice,
    ]
    read += [
        machine.cli(*command.split(), stdin="/drop\n\n")
        for command in ("status", "status --line", "digest", "inbox")
    ]
    read += [
        machine.prompt(text).notice
        for text in ("B", "Q9: ι", "/holdover hold", "/holdover what", "Q1: 2")
    ]
    read += [
        machine.cli(*command.split())
        for command in ("gate open", "answer 1 1", "questions", "questions --answered")
    ]
    text = re.sub(r"`.*?`|/\S+|on-request|\bhold(?:over \w+)?\b", "", "\n".join(read))
    assert (
        all(read)
        and re.findall(
            r"(?i)\b(?:the|is|are|open|held|edits|your|gate|raised|request|answer\w*)\b", text
        )
        == []
    )
