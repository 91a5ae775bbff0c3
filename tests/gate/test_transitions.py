import pytest

from holdover.gate.prompt.reading import Reading
from holdover.gate.transitions import after_prompt

# The prompt, its circumstances, and what it does when the flag is down, up and cleared
TABLE = [
    ("request", "", ("raise", "raise", "raise")),
    ("request", "mid-turn", ("stay", "raise", "raise")),
    ("request", "on-request", ("stay", "raise", "move on")),
    ("request", "on-request mid-turn", ("stay", "raise", "stay")),
    ("request", "near-miss", ("raise", "near miss", "raise")),
    ("hold", "", ("hold", "hold", "hold")),
    ("hold", "on-request mid-turn", ("hold", "hold", "hold")),
    ("approval", "", ("stay", "approve", "approve")),
    ("approval", "mid-turn", ("stay", "approve", "approve")),
    ("neutral", "", ("stay", "stay", "stay")),
    ("neutral", "near-miss", ("stay", "near miss", "stay")),
    ("notification", "", ("stay", "stay", "stay")),
    ("scheduled", "", ("stay", "not the user", "stay")),
    ("scheduled", "near-miss", ("stay", "not the user", "stay")),
]


@pytest.mark.parametrize(("kind", "circumstances", "expected"), TABLE)
def test_what_a_prompt_does(kind, circumstances, expected):
    reading = Reading(kind)
    reading.near_miss = "near-miss" in circumstances
    facts = {"in_mid_turn": "mid-turn" in circumstances, "requests_raise": "on-request" not in circumstances}
    assert tuple(after_prompt(flag, reading, **facts) for flag in ("down", "up", "cleared")) == expected
