import re

import pytest

from holdover.core.messages import LANGUAGES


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
        machine.cli(*command.split(), stdin="/withdraw\n\n")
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
    assert all(read)
    assert (
        re.findall(
            r"(?i)\b(?:the|is|are|open|held|edits|your|gate|raised|request|answer\w*)\b", text
        )
        == []
    )
