import pytest

from holdover.gate.prompt.reading import Reading
from holdover.gate.transitions import Situation, after_prompt

# The prompt, its circumstances, and what it does when the flag is down, up and cleared
TABLE = [
    ("request", "", ("raise", "raise", "raise")),
    ("request", "mid-turn", ("stay", "raise", "raise")),
    ("request", "on-request", ("stay", "raise", "move on")),
    ("request", "on-request mid-turn", ("stay", "raise", "stay")),
    ("request", "near-miss", ("raise", "near miss", "raise")),
    ("hold", "", ("hold", "hold", "hold")),
    ("hold", "on-request mid-turn", ("hold", "hold", "hold")),
    ("approval", "", ("approve", "approve", "approve")),
    ("approval", "on-hold mid-turn", ("approve", "approve", "approve")),
    ("errand", "", ("permit", "permit", "permit")),
    ("errand", "on-request", ("stay", "permit", "stay")),
    ("errand", "mid-turn", ("stay", "permit", "permit")),
    ("errand", "on-hold mid-turn", ("stay", "near miss", "near miss")),
    ("command", "proposal", ("stay", "permit", "stay")),
    ("command", "on-hold", ("stay", "stay", "stay")),
    ("answer", "", ("stay", "permit", "stay")),
    ("answer", "proposal", ("stay", "stay", "stay")),
    ("answer", "on-hold", ("stay", "stay", "stay")),
    ("answer", "mid-turn", ("stay", "stay", "stay")),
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
    facts |= {"on_hold": "on-hold" in circumstances, "proposal_waits": "proposal" in circumstances}
    assert tuple(after_prompt(Situation(flag, **facts), reading) for flag in ("down", "up", "cleared")) == expected
