"""A sample of each stored format. These must open in every later release, so they never change."""

import json
from datetime import datetime

import pytest

from holdover.core import files
from tests.jobs.helpers import recent

ENDED = """{"session": "s1", "root": "ROOT", "lane": "", "started": 1700000000.0, "tick": "ab12",
"attended": false, "process": 0, "transcript": "", "baseline": {}, "ended": 1700000060.0,
"ending": "failed", "cause": "usage_limit", "detail": "Resets 3am", "files": ["a.py"],
"more_files": 2, "files_unknown": false, "reply": "Starting.", "closed": ["Q1"]}"""
OPEN = """{"session": "s2", "root": "ROOT", "lane": "", "started": 1700000100.0, "tick": "",
"attended": false, "process": 0, "transcript": "/gone.jsonl",
"baseline": {"commit": "", "marks": {"gone.txt": "33188:1:1700000000000000000 33188:2363233923"}},
"ended": 0.0, "ending": "running", "cause": "", "detail": "", "files": [], "more_files": 0,
"files_unknown": false, "reply": "", "closed": []}"""
LANE = """{"lane": "", "root": "ROOT", "command": "0a1b2c3d", "has_run": true,
"is_superseded": false, "answers": {"1a2b3c4d": "3fa9c1d2e4b5"},
"ledgers": {"ROOT/ledger.md": "2a3b4c5d"}, "watched": {"ROOT/inbox": "3a4b5c6d"},
"tasks": ["ROOT/ledger.md"], "is_follow_up": false, "goes_on": false, "unfinished": {},
"failures": ["exit_code", "exit_code", "exit_code"], "not_before": 0.0, "stopped_by": "failures",
"stopped_at": 1700000060.0, "cause": "exit_code", "detail": "3"}"""


def stoppages(machine):
    return [(each["reason"], each["cause"]) for each in machine.json("status")["stoppages"]]


def store(machine, key, text):
    folder = machine.home / ".claude/holdover/runs" / files.checksum(str(machine.project))
    machine.write(folder / key, text.replace("ROOT", str(machine.project)))


def test_an_ended_record_opens(machine):
    store(machine, "ended/001700000000000-0", ENDED)
    [run] = recent(machine)
    assert (run.session, run.by_run, run.ending) == ("s1", True, "failed")
    assert (run.cause, run.reply, run.closed) == ("usage limit: Resets 3am", "Starting.", ["Q1"])
    assert (run.files, run.more_files) == (["a.py"], 2)
    assert (datetime.fromisoformat(run.ended) - datetime.fromisoformat(run.started)).seconds == 60


def test_an_open_record_opens(machine):
    store(machine, "open/001700000100000-0", OPEN)
    [run] = recent(machine)
    assert (run.session, run.ending, run.files) == ("s2", "cut_off", ["gone.txt"])


def test_a_lane_opens(machine):
    store(machine, "lanes/0/0a1b2c3d", LANE)
    assert stoppages(machine) == [("failures", "the command exited with code 3")]


@pytest.mark.parametrize("text", ["", "[1]", '{"started": "soon"}', '{"started": 1e300}', "\0"])
def test_a_corrupt_file_hides_nothing_else(machine, text):
    for folder in ("open", "ended", "lanes", "lanes/0", "tallies"):
        store(machine, f"{folder}/corrupt", text)
    store(machine, "ended/1", json.dumps(json.loads(ENDED) | {"from_a_later_release": 1}))
    assert [run.session for run in recent(machine)] == ["s1"]
    assert stoppages(machine) == []
    assert machine.cli("run", "--", "echo", "ran") == "ran\n"
