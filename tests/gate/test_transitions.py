import pytest

from holdover.gate.transitions import Situation, after_prompt
from holdover.gate.verdict import Reading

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
    ("errand", "on-request", ("stay", "permit", "permit")),
    ("errand", "mid-turn", ("stay", "permit", "permit")),
    ("errand", "on-hold mid-turn", ("stay", "near miss", "permit")),
    ("command", "proposal", ("stay", "permit", "permit")),
    ("command", "on-hold", ("stay", "stay", "stay")),
    ("answer", "", ("stay", "permit", "permit")),
    ("answer", "proposal", ("stay", "stay", "stay")),
    ("answer", "on-hold", ("stay", "stay", "stay")),
    ("answer", "mid-turn", ("stay", "stay", "stay")),
    ("neutral", "", ("stay", "stay", "stay")),
    ("neutral", "near-miss", ("stay", "near miss", "stay")),
    ("notification", "", ("stay", "stay", "stay")),
    ("scheduled", "", ("stay", "not the user", "stay")),
    ("scheduled", "near-miss", ("stay", "not the user", "stay")),
    ("stop", "queries", ("hold", "hold", "hold")),
    ("question", "", ("raise", "raise", "raise")),
    ("question", "queries", ("raise", "raise", "raise")),
    ("question", "queries mid-turn", ("stay", "raise", "raise")),
    ("request", "queries", ("move on", "move on", "move on")),
    ("request", "queries near-miss", ("move on", "move on", "move on")),
    ("request", "queries on-hold", ("stay", "raise", "stay")),
    ("request", "on-request on-hold alone", ("stay", "raise", "move on")),
    ("question", "on-request on-hold alone", ("stay", "raise", "stay")),
    ("request", "queries mid-turn", ("stay", "raise", "stay")),
    ("errand", "queries", ("move on", "move on", "move on")),
    ("remark", "queries", ("stay", "raise", "stay")),
]
RAISES = {"on-request": "nothing", "queries": "questions"}


@pytest.mark.parametrize(("kind", "circumstances", "expected"), TABLE)
def test_what_a_prompt_does(kind, circumstances, expected):
    facts = circumstances.split()
    reading = Reading(kind, near_miss="near-miss" in facts)
    raises = next((RAISES[fact] for fact in facts if fact in RAISES), "requests")
    situations = [
        Situation(
            flag,
            "mid-turn" in facts,
            raises,
            "on-hold" in facts,
            "proposal" in facts,
            "alone" not in facts,
        )
        for flag in ("down", "up", "cleared")
    ]
    assert tuple(after_prompt(now, reading) for now in situations) == expected
