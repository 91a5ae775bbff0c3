"""`holdover night`, with a script in the place of `claude`. tests/e2e has it with the real one."""

import json
import os
import signal
import subprocess
import sys
from contextlib import contextmanager, suppress

import pytest

from tests.jobs.helpers import ASK, CLI, agent, wait_until
from tests.machine import HOLDOVER

DONE = (
    f"{CLI} ledger verify works --covers all --not none -- true; {CLI} ledger done --covers-goal a"
)
GOAL = "Cache the prices"


class Night:
    def __init__(self, machine):
        self.machine = machine
        self.folder = machine.root / "project-night-cache-the-prices"
        self.log = machine.root / "night.log"
        machine.env["PATH"] = f"{machine.root / 'bin'}:{machine.env['PATH']}"

    def plays(self, *runs, login=0):
        """Each run is a shell command. Its arguments are left in $TMPDIR/arguments-N."""
        cases = "".join(f"{number}) {run};;\n" for number, run in enumerate(runs))
        script = f"""#!/bin/sh
            [ "$1" = auth ] && exit {login}
            number=$(ls "$TMPDIR" | grep -c arguments)
            printf '%s\\0' "$@" > "$TMPDIR/arguments-$number"
            case $number in {cases} *) exit 9;; esac
        """
        self.machine.write(self.machine.root / "bin/claude", script).chmod(0o700)

    def arguments(self, number=0):
        return (self.machine.tmp / f"arguments-{number}").read_text().split("\0")

    def run(self, *arguments, **options):
        return self.machine.cli("night", *arguments, **options)

    @contextmanager
    def running(self, *arguments, code=0):
        with self.log.open("w") as log:
            process = subprocess.Popen(
                [*HOLDOVER, "night", *arguments],
                cwd=self.machine.project,
                env=self.machine.env,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )
        try:
            yield process
            assert process.wait(60) == code, self.log.read_text()
        finally:
            process.kill()
            process.wait()

    def wait_for(self, text):
        wait_until(lambda: text in self.log.read_text())

    @property
    def job(self):
        return self.machine.json("digest")["projects"][0]["jobs"][-1]


@pytest.fixture
def night(cron):
    cron.machine.write("app.py", "old\n")
    cron.machine.git("add", ".")
    cron.machine.git("commit", "-m", "app")
    return Night(cron.machine)


def test_it_works_and_commits_on_a_branch_of_its_own_and_leaves_the_checkout_alone(night):
    machine = night.machine
    litter = "mkdir __pycache__; touch __pycache__/a.pyc"
    night.plays(agent(script=f"echo new > app.py; {litter}"), agent(script=f"touch b.py; {DONE}"))
    printed = night.run(GOAL)
    assert (machine.project / "app.py").read_text() == "old\n"
    assert machine.git("status", "--porcelain", "--branch").stdout == b"## main\n"
    job = night.job
    assert (job["state"], job["branch"], job["cost"]) == ("done", "night/cache-the-prices", 0.5)
    assert len(job["commits"]) == 2
    assert job["review"] in printed
    diff = machine.git(*job["review"].split()[1:]).stdout.decode()
    assert "+new" in diff
    assert "a.pyc" not in diff


def test_a_failed_check_sends_the_task_on_with_its_output(night):
    check = "cat app.py && grep -q new app.py"
    save = 'cp "$TMPDIR/told" "$TMPDIR/second"'
    night.plays(
        agent(script=DONE),
        agent(
            script=f"{save}; echo new > app.py; {DONE} --accept-gaps; {CLI} ledger recheck; {DONE}"
        ),
    )
    assert f"Your check passed: {check}" in night.run(GOAL, "--check", check)
    assert "Its output ended:\nold" in (night.machine.tmp / "second").read_text()
    assert (night.job["check_result"], night.job["runs"]) == ("passed", 2)


def test_the_agent_gets_a_shell_only_if_the_user_says_so(night):
    night.plays(agent(script=DONE), agent(script=DONE))
    night.run(GOAL, "--check", "true", "--", "--model", "haiku")
    night.run("Another goal", "--allow-shell")
    rules = []
    for number in (0, 1):
        words = night.arguments(number)
        rules.append(json.loads(words[words.index("--settings") + 1])["permissions"]["allow"])
    assert rules == [["Bash(true)"], ["Bash"]]
    assert night.arguments()[-3:] == ["--model", "haiku", ""]


def test_with_uncommitted_changes_it_works_only_in_place(night):
    machine = night.machine
    machine.write("app.py", "the user's\n")
    night.plays(agent(script=f"touch b.py; {DONE}"))
    assert "--here" in night.run(GOAL, code=1)
    assert not night.folder.exists()
    night.run(GOAL, "--here")
    assert (machine.project / "b.py").exists()
    assert machine.git("log", "--all", "--format=%s").stdout.split() == [b"app", b"first"]


@pytest.mark.parametrize(
    ("login", "arguments", "says"),
    [
        (1, [GOAL], "not logged in"),
        (0, [], "no job to take up"),
        (0, [GOAL, "--check", "while ./t; do :; done"], "script file"),
        (0, [GOAL, "--check", "pytestx -q"], "would not find pytestx"),
        (0, [GOAL, "--", "--bare"], "cannot pass --bare"),
    ],
)
def test_what_would_spoil_the_night_is_said_before_anything_is_made(night, login, arguments, says):
    night.plays(login=login)
    assert says in night.run(*arguments, code=1)
    assert not night.folder.exists()


def test_it_needs_claude_and_a_person(night):
    assert "not on your PATH" in night.run(GOAL, code=1)
    assert "not for Claude Code" in night.machine.agent("night", GOAL, code=1)


@pytest.mark.parametrize("way", ["phone", "terminal", "chat"])
@pytest.mark.parametrize("place", [(), ("--here",)])
def test_it_waits_for_an_answer_from_anywhere(night, phone, way, place):
    machine = night.machine
    ask = f"{ASK} --option 'Keep it' --option 'Delete it'; {CLI} ledger next 'Wait for Q1'"
    night.plays(agent(script=ask), agent(script=f"{CLI} close Q1 -- true; {DONE}"))
    with night.running(GOAL, *place):
        night.wait_for("waiting")
        wait_until(phone.messages)
        if way == "phone":
            phone.tap("Keep it")
        elif way == "terminal":
            machine.cli("answer", "Q1", "Keep it")
        else:
            assert "Act on each" not in machine.prompt("Q1: Keep it").context
    assert "Keep the v1 API?" in night.log.read_text()
    assert "→ Keep it" in (machine.tmp / "told").read_text()
    assert [title.endswith("is done") for title in phone.on_screen()] == [True]


def test_the_budget_covers_all_runs_and_only_the_user_adds_to_it(night):
    night.plays(*[agent(script=f"touch {name}") for name in "ab"], agent(script=DONE))
    with night.running(GOAL, "--budget", "0.4"):
        night.wait_for("Go on, for up to $0.40 more")
        night.machine.cli("answer", "Q1", "be quick")
        night.wait_for("Q2")
        assert night.job["runs"] == 2
        night.machine.cli("answer", "Q2", "1")
    budgets = [
        words[words.index("--max-budget-usd") + 1] for words in map(night.arguments, range(3))
    ]
    assert list(map(float, budgets)) == [0.4, 0.15, 0.4]


def test_ctrl_c_loses_nothing_and_the_job_is_taken_up_again(night):
    started = night.machine.root / "started"
    night.plays(f"echo half > app.py; touch {started}; exec sleep 100", agent(script=DONE))
    with night.running(GOAL, "--check", "grep half app.py", code=130) as process:
        wait_until(started.exists)
        assert "running already" in night.run(code=1)
        process.send_signal(signal.SIGINT)
    assert len(night.job["commits"]) == 1
    assert "`holdover night` takes it up again" in night.machine.cli("digest")
    assert "Your check passed" in night.run()


def test_a_night_that_is_killed_still_runs_the_check_before_it_is_done(night, phone):
    night.plays(
        agent(script=DONE) + "; kill -KILL $PPID",
        agent(script=f"touch ok; {CLI} ledger recheck; {DONE}"),
    )
    with night.running(GOAL, "--check", "test -f ok", code=-signal.SIGKILL):
        pass
    night.machine.stop(cwd=night.folder)
    assert phone.messages() == []
    night.run()
    [message] = phone.messages()
    assert "Your check passed" in message["message"]
    assert night.job["runs"] == 2


def test_a_flag_that_claude_refuses_is_named_and_the_user_can_end_the_job(night):
    night.plays(*["echo 'unknown option --modle' >&2; exit 1"] * 3)
    with night.running(GOAL, code=1):
        night.wait_for("How should it go on?")
        night.machine.cli("answer", "Q1", "2")
    assert "unknown option --modle" in night.log.read_text()


def test_in_a_terminal_it_asks_about_the_shell_and_shows_a_live_line(night):
    night.plays(agent(script=f"sleep 2; {DONE}"))
    screen, terminal = os.openpty()
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), terminal)
    env = night.machine.env | {"TERM": "xterm"}
    process = subprocess.Popen(
        [*HOLDOVER, "night", GOAL], cwd=night.machine.project, env=env, **streams
    )
    os.close(terminal)
    os.write(screen, b"y\n")
    shown = b""
    with suppress(OSError), open(screen, "rb", buffering=0) as output:
        while chunk := output.read(9999):
            shown += chunk
    assert process.wait(60) == 0
    assert shown.count(b"any shell command?") == 1
    assert shown.count("working · run 1".encode()) > 1
    assert '"allow": ["Bash"]' in "".join(night.arguments())


def test_a_check_that_the_worktree_would_lack_is_refused(night):
    machine = night.machine
    night.plays()
    machine.write(".git/info/exclude", ".venv\nweb\n")
    machine.write(".venv/bin/pytest", "")
    web = machine.write("web/t.sh", "").parent
    assert "Git ignores" in night.run(GOAL, "--check", ".venv/bin/pytest -q", code=1)
    assert "project's root" in night.run(GOAL, "--check", "./t.sh", cwd=web, code=1)


def test_a_check_that_would_test_the_users_checkout_is_refused(night):
    night.plays()
    check = f"cd {night.machine.project} && true"
    assert "would not test the job's worktree" in night.run(GOAL, "--check", check, code=1)


@pytest.mark.parametrize("layout", ["src", ""])
@pytest.mark.parametrize("is_active", [True, False])
def test_after_an_editable_install_the_check_imports_the_nights_code(night, layout, is_active):
    machine = night.machine
    module = os.path.join(layout, "shop.py")
    machine.write(module, "")
    machine.write("tests/check.py", "import shop")
    machine.git("add", ".")
    machine.git("commit", "-m", "shop")
    venv = machine.project / ".venv"
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", venv], check=True)
    machine.write(".git/info/exclude", ".venv\n")
    [site] = venv.glob("lib/python*/site-packages")
    origin = {"url": machine.project.as_uri(), "dir_info": {"editable": True}}
    machine.write(site / "shop-1.dist-info/direct_url.json", json.dumps(origin))
    hook = f"import sys; sys.path.append({str(machine.project)!r})"
    machine.write(site / "shop.pth", f"{machine.project / layout}" if layout else hook)
    if is_active:
        machine.env["PATH"] = f"{venv / 'bin'}:{machine.env['PATH']}"
    python = "python" if is_active else venv / "bin/python"
    night.plays(
        agent(script=f"echo 'def broken(' > {module}; {DONE}"),
        agent(script=f"echo 'x = 1' > {module}; {CLI} ledger recheck; {DONE}"),
    )
    night.run(GOAL, "--check", f"{python} tests/check.py")
    assert (night.job["check_result"], night.job["runs"]) == ("passed", 2)


def test_a_check_that_the_agent_has_edited_is_not_passed_off_as_the_users(night):
    night.plays(agent(script=f"echo true > t.sh; {DONE}"))
    assert "the agent has edited its script" in night.run(GOAL, "--check", "sh t.sh")


def test_a_removed_night_keeps_its_report_and_leaves_no_order_to_the_main_tree(night, cron):
    machine = night.machine
    cron.runs()
    night.plays(agent(script=f"{ASK}; {CLI} ledger next 'Wait for Q1'"), agent(script=DONE))
    with night.running(GOAL):
        night.wait_for("waiting")
        machine.cli("answer", "Q1", "yes")
    machine.git("worktree", "remove", night.folder)
    assert not cron.runs()
    assert "Act on each" not in machine.start().context
    assert (night.job["reports"], len(night.job["commits"])) == (["Done."], 2)
    assert machine.json("status")["jobs"] == []


@pytest.mark.parametrize("where", ["terminal", "chat"])
def test_a_chat_acts_on_an_answer_that_comes_after_the_worktree_has_gone(night, cron, where):
    machine = night.machine
    cron.runs()
    night.plays(agent(script=f"{ASK}; {DONE}"))
    night.run(GOAL)
    machine.git("worktree", "remove", night.folder)
    if where == "terminal":
        machine.cli("answer", "Q1", "yes")
        assert not cron.runs()
    told = machine.start() if where == "terminal" else machine.prompt("Q1: yes")
    assert "Act on each" in told.context


@pytest.mark.parametrize("options", [(), ("--here",)])
def test_an_answer_to_a_finished_night_says_how_to_have_it_acted_on(night, options):
    machine = night.machine
    close = f"{CLI} close Q1 -- true"
    night.plays(agent(script=f"{ASK}; {DONE}"), agent(script=DONE), agent(script=close))
    night.run(GOAL, *options)
    night.run("Other work", *options)
    machine.cli("answer", "Q1", "yes")
    for view in ("status", "digest"):
        assert "`holdover night` takes it up again (you have settled Q1)" in machine.cli(view)
    night.run()
    assert machine.json("status")["awaiting_proof"] == 0
    assert machine.json("status")["jobs"] == []


def test_a_removed_nights_own_question_is_closed_at_the_next_start(night):
    machine = night.machine
    night.plays(agent(), agent())
    with night.running(GOAL, code=130) as process:
        night.wait_for("Q1")
        process.send_signal(signal.SIGINT)
    machine.git("worktree", "remove", night.folder)
    assert len(machine.json("questions")) == 1
    machine.start()
    assert machine.json("questions") == []


def test_a_merged_night_is_still_verified_beside_holdovers_own_files(night):
    machine = night.machine
    machine.write(".claude/skills/holdover/SKILL.md", "")
    night.plays(agent(script=f"echo new > app.py; {DONE}"))
    night.run(GOAL)
    machine.git("merge", "night/cache-the-prices")
    assert machine.json("ledger", "report")["verdict"]["kind"] == "verified"


def test_after_a_true_merge_the_report_has_the_nights_own_commits(night):
    machine = night.machine
    night.plays(agent(script=f"echo new > app.py; {DONE}"))
    night.run(GOAL)
    own = night.job["commits"]
    machine.git("commit", "--allow-empty", "-m", "Other work")
    machine.git("merge", "--no-edit", "night/cache-the-prices")
    assert machine.json("ledger", "report")["changes"]["commits"] == own
    machine.git("worktree", "remove", night.folder)
    machine.git("branch", "-d", "night/cache-the-prices")
    assert "0 commits" not in machine.cli("digest")
