"""The recipe of docs/unattended.md, in the real Claude Code and with the real ntfy server."""

import json

import pytest

from tests.e2e.host import Script, api_error, bash, say
from tests.jobs.helpers import recent
from tests.jobs.servers import Ntfy, configure

pytestmark = pytest.mark.slow

ASK = (
    'holdover ask "How long may a price be cached?" --expect "a duration" '
    '--done-when "cache.py has it" --option "1 minute" --option "1 hour" --recommend "1 minute"'
)
FIRST_RELEASE = "SessionStart UserPromptSubmit PreToolUse PostToolUse SubagentStart Stop".split()
NEW_LEDGER = 'holdover ledger new cache --goal "Prices are cached" --next "Write cache.py"'


@pytest.fixture
def night(make_host):
    host = make_host("shop")
    host.cli("install")
    host.env["CLAUDE_CODE_MAX_RETRIES"] = "0"
    host.git("init")
    host.git("add", ".")
    host.git("commit", "-m", "first")
    return host


@pytest.fixture
def phone(night):
    with Ntfy(night.root / "ntfy") as server:
        configure(night, ntfy=server.url)
        yield server


def tick(host, *steps, flags=(), code=0, cwd=None, options=()):
    """What cron would mail."""
    host.model.main = Script(*steps)
    claude = [host.binary, "-p", "Carry on with the ledger.", "--permission-mode", "acceptEdits"]
    command = [*claude, "--allowedTools", "Bash", *flags]
    return host.cli("run", *options, "--", *command, code=code, cwd=cwd)


def is_idle(host, **options):
    return tick(host, **options) == "" and not host.model.main.requests


def sent(phone):
    return [f"{each.get('title')}\n{each['message']}" for each in phone.messages()]


def test_a_tap_at_breakfast_finishes_the_task(night, phone):
    night.write("notes.txt", "The user's own, uncommitted.\n")
    mail = tick(
        night,
        bash(NEW_LEDGER),
        bash("echo 'TTL = None' > cache.py"),
        bash(ASK),
        bash('holdover ledger next "Wait for Q1"'),
        say("The cache is written, but for its expiry."),
    )
    assert mail.startswith("The cache is written, but for its expiry.\n")
    assert mail.count("Q1 · How long may a price be cached?") == 1
    assert len(night.model.main.requests) == 5  # no turn is spent on the block
    assert is_idle(night)
    assert is_idle(night)
    [question] = sent(phone)
    assert "How long may a price be cached?" in question

    phone.tap("1 hour")
    assert tick(night, options=["--dry-run"]) == "Would run the command: you have settled Q1.\n"
    mail = tick(
        night,
        bash("echo 'TTL = 3600' > cache.py"),
        bash("holdover close Q1 -- grep -q 3600 cache.py"),
        bash(
            'holdover ledger verify "Prices are cached for an hour" --covers "the setting" '
            '--not "a live shop" -- grep -q 3600 cache.py'
        ),
        bash('holdover ledger done --covers-goal "The check reads the setting" --accept-gaps'),
        say("Prices are now cached for an hour."),
    )
    told = night.model.main.seen(0)
    assert mail == "Prices are now cached for an hour.\n"
    assert "→ 1 hour" in told
    assert "Changed while it ran: cache.py, threads/" in told
    assert is_idle(night)
    [_, done] = sent(phone)
    assert "Prices are cached" in done

    digest = night.cli("digest")
    assert digest.count("finished") == 2
    assert "closed Q1" in digest
    assert "Prices are now cached for an hour." in digest
    assert "notes.txt" not in digest


@pytest.mark.parametrize("settings", ["current", "first release"])
def test_an_api_error_backs_off_and_a_lost_login_asks(night, phone, settings):
    if settings == "first release":
        hooks = json.loads((night.project / ".claude/settings.json").read_text())["hooks"]
        night.settings(hooks={name: hooks[name] for name in FIRST_RELEASE})
    assert "the next try is at" in tick(night, *[api_error(500)] * 5, code=1)
    assert is_idle(night)
    assert "API Error: 500" in night.json("status")["jobs"][0]["cause"]
    assert sent(phone) == []
    del night.env["ANTHROPIC_API_KEY"]
    tick(night, options=["--force"], code=1)
    [question] = sent(phone)
    assert "not logged in" in question


def test_a_run_that_max_turns_cuts_off_still_asks_and_the_next_goes_on(night, phone):
    flags = ("--max-turns", "2")
    mail = tick(night, bash("touch cache.py"), bash(ASK), bash("true"), flags=flags, code=1)
    assert "\nQ1 · How long may a price be cached?" in mail
    assert len(sent(phone)) == 1
    tick(night, say("Nothing more can be done."), flags=flags)
    assert "cut off (it reached --max-turns)" in night.model.main.seen(0)
    assert is_idle(night, flags=flags)
    assert "cut off: it reached --max-turns" in night.cli("digest")


@pytest.mark.parametrize("lacks", ["transcript", "hooks"])
def test_an_api_error_that_cannot_be_seen_still_backs_off(night, lacks):
    flags = ["--no-session-persistence"] if lacks == "transcript" else []
    if lacks == "hooks":
        night.cli("uninstall")
    assert "the next try is at" in tick(night, *[api_error(500)] * 5, flags=flags, code=1)
    assert is_idle(night, flags=flags)
    assert night.json("status")["jobs"][0]["state"] == "waiting"


def test_a_held_run_is_in_the_status_until_it_is_approved(night):
    night.model.main = Script(night.write_step(), say("I would add an LRU."))
    night.cli("run", "--", night.binary, "-p", "plan first: add a cache")
    assert "Not approved: plan first: add a cache (claude --resume" in night.cli("status")
    night.run("go ahead", say("Added."), flags=["--continue"])
    assert "Not approved" not in night.cli("status")
    assert "held: its edits needed your approval" in night.cli("digest")


def test_a_dead_server_is_mentioned_where_a_tap_may_be_missed(night, phone):
    tick(night, bash(ASK), say("I need an answer."))
    phone.stop()
    assert "could not be collected" in night.cli("digest")
    assert "could not be collected" in tick(night, options=["--dry-run"])
    phone.start()
    assert "could not be collected" not in night.cli("digest")


def test_two_lanes_each_wait_for_their_own_answer(night):
    lane = night.worktree("docs")
    tick(night, say("Nothing to do."))
    tick(night, bash(ASK), say("I need an answer."), cwd=lane)
    night.cli("answer", "Q1", "1 hour")
    assert is_idle(night)
    assert tick(night, say("Thanks."), cwd=lane).startswith("Thanks.")
    assert [run.lane for run in recent(night)] == ["", "docs", "docs"]


def test_an_idle_chat_leaves_the_answer_to_the_run_that_asked(host, terminal):
    tick(host, bash(ASK), say("I need an answer."))
    with terminal() as ui:
        ui.type("what is the weather?", say("Sunny."), until="Sunny.")
        host.cli("answer", "Q1", "1 hour")
        assert is_idle(host)  # under a person
        # This lasts for longer than a chat takes to wake.
        tick(host, bash("sleep 3"), say("Cached."), options=["--force"])
        assert len(host.model.main.requests) == 2
        assert "Act on each" in host.model.main.seen(0)
        ui.type("and tomorrow?", say("Rain."), until="Rain.")
        assert "Act on each" not in host.model.main.seen()


def test_sessions_are_recorded_without_holdover_run(night):
    commit = "git -c user.name=A -c user.email=a@example.com commit -qm a"
    night.run("work", bash(f"echo x > a.py && git add a.py && {commit}"), say("Committed."))
    night.run("plan first: add a cache", night.write_step(), say("I would add an LRU."))
    night.run("work", say("Nothing is kept."), flags=["--no-session-persistence"])
    night.model.main = Script(*[api_error(429, "rate_limit_error")] * 5)
    night.claude("-p", "work")
    night.model.main = Script(bash("touch b.py; sleep 1; kill -KILL $CLAUDE_PID"))
    night.claude("-p", "work", "--allowedTools", "Bash")
    assert [(run.ending, run.files, run.reply) for run in recent(night)] == [
        ("finished", ["a.py"], "Committed."),
        ("held", [], "I would add an LRU."),
        ("finished", [], "Nothing is kept."),
        ("failed", [], ""),
        ("cut_off", ["b.py"], ""),
    ]


def test_a_session_in_the_terminal_ends_at_clear_and_at_exit(host, terminal):
    with terminal() as ui:
        ui.type("hello", say("Good morning."), until="Good morning.")
        ui.send("/clear")
        ui.wait_until(lambda: [run.ending for run in recent(host)] == ["finished"])
        ui.send("/exit")
        ui.wait_until(lambda: not host.json("status")["sessions"])
    assert [(run.ending, run.reply) for run in recent(host)] == [("finished", "Good morning.")]
