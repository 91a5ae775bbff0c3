from dataclasses import replace
from datetime import datetime

import pytest
from rich.cells import cell_len

from holdover.core import project as projects
from holdover.overview import digest_view, texts
from holdover.overview.morning import Digest, ProjectDigest
from holdover.runs.history import Run, Stoppage


def at(hour):
    return datetime.now().astimezone().replace(hour=hour, minute=0)


def run(hour, ending="finished", **facts):
    return replace(Run("s", "", at(hour), at(hour), by_run=True, ending=ending), **facts)


def failed(hour, **facts):
    return run(hour, "failed", cause="API Error: 529", **facts)


@pytest.fixture
def digest(tmp_path):
    def lines(*runs, stoppages=(), language="en"):
        project = projects.find(str(tmp_path))
        found = ProjectDigest(project, "", [], [], [], [], list(runs), list(stoppages), [])
        shown = digest_view.lines(Digest(at(0), [found]), texts.wording(language), "")
        return [line.text for line in shown[2:]]

    return lines


def test_a_run_tells_its_ending_its_questions_its_files_and_its_reply(digest):
    worked = run(1, files=("a.py", "b.py"), closed=("Q1",), reply="Ported\nthe API.")
    assert digest(worked, run(2, "cut_off", cause="it reached --max-turns")) == [
        "Runs",
        "  01:00 finished · closed Q1 · a.py, b.py",
        "    “Ported the API.”",
        "  02:00 cut off: it reached --max-turns",
    ]


def test_files_that_are_unknown_do_not_pass_for_none(digest):
    assert digest(run(1, files_unknown=True))[1] == "  01:00 finished · changed files unknown"


def test_files_that_are_not_named_are_counted(digest):
    assert digest(run(1, files=("a.py", "b" * 99), more_files=5))[1].endswith("a.py and 6 more")


@pytest.mark.parametrize("language", ["en", "fr", "zh-TW"])
def test_twelve_runs_fit_a_screen(digest, language):
    files = tuple(f"src/part{number}.py" for number in range(20))
    runs = [run(hour, files=files, closed=("Q1",), reply="完成了。" * 90) for hour in range(12)]
    lines = digest(*runs, language=language)
    assert len(lines) == 14
    assert max(map(cell_len, lines)) <= 100
    assert len([line for line in lines if "完成了" in line]) == 12


def test_older_runs_are_counted(digest):
    assert digest(*map(run, range(15)))[1] == "  … 3 earlier, which --json lists"


def test_the_failures_of_a_lane_need_the_user_once(digest):
    assert digest(failed(1), run(2), failed(3), failed(4))[:3] == [
        "Needs you",
        "  2 runs failed, the last at 04:00: API Error: 529",
        "",
    ]


@pytest.mark.parametrize(
    ("later", "needs_user"),
    [
        (run(2), False),
        (run(2, lane="search"), True),
        (run(2, by_run=False), True),
        (run(2, "running"), True),
        (run(2, "cut_off"), True),
    ],
)
def test_only_a_like_run_that_finishes_gets_over_a_failure(digest, later, needs_user):
    lines = digest(failed(1), later)
    assert ("Needs you" in lines) == needs_user
    assert "  01:00 failed: API Error: 529" in lines


def test_a_stoppage_stands_for_the_failures_that_led_to_it(digest):
    stopped = Stoppage("1", "search", "failures", "API Error: 529", at(2))
    lines = digest(failed(1, lane="search"), stoppages=[stopped])
    assert lines[1:3] == ["  `holdover run` in lane search stopped at 02:00: API Error: 529", ""]
    assert "--force" in lines[-1]
