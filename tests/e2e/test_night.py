"""`holdover night`, in the real Claude Code and with the real ntfy server."""

import subprocess

import pytest

from tests.e2e.host import Script, bash, call, say, usage_limit
from tests.jobs.helpers import wait_until
from tests.jobs.servers import Ntfy, configure
from tests.machine import HOLDOVER

pytestmark = pytest.mark.slow

CHECK = "sh check.sh"
ASK = (
    'holdover ask "How long may a price be cached?" --expect "a duration" '
    '--done-when "cache.py has it" --option "1 minute" --option "1 hour"'
)
DONE = 'holdover ledger done --covers-goal "The check reads the setting"'
REPORT = "Prices are cached for an hour.\n\nMind: the cache's keys would be logged."


@pytest.fixture
def shop(make_host):
    """With no `holdover install`."""
    host = make_host("shop")
    (host.root / "bin").mkdir()
    (host.root / "bin/claude").symlink_to(host.binary)
    host.env |= {"PATH": f"{host.root / 'bin'}:{host.env['PATH']}", "CLAUDE_CODE_MAX_RETRIES": "0"}
    host.write("check.sh", "grep -q 3600 cache.py || { echo 'TTL is not 3600'; exit 1; }\n")
    host.git("init", "--initial-branch=main")
    host.git("add", ".")
    host.git("commit", "-m", "first")
    return host


def write(host, name, text):
    return call("Write", file_path=str(host.root / "shop-night-cache-prices" / name), content=text)


def start(host, *options):
    return subprocess.Popen(
        [*HOLDOVER, "night", "Cache prices", *options],
        cwd=host.project,
        env=host.env,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )


def ended(night):
    try:
        return night.communicate(timeout=180)[0]
    finally:
        night.kill()


def test_a_night_asks_waits_meets_a_limit_fails_its_check_once_and_finishes(shop):
    shop.subscribe()
    shop.model.main = script = Script(
        write(shop, "notes.md", "The cache is planned.\n"),
        bash(ASK),
        bash('holdover ledger next "Wait for Q1"'),
        say("All is ready but the duration."),
        usage_limit(seconds=4),
        write(shop, "cache.py", "TTL = 60 * 60\n"),
        bash('holdover close Q1 --evidence "cache.py has it"'),
        bash('holdover ledger verify "It is cached" --covers all --not none --review "cache.py"'),
        bash(f"{DONE} --accept-gaps"),
        say("Done, I think."),
        call("Read", file_path=str(shop.root / "shop-night-cache-prices/cache.py")),
        write(shop, "cache.py", "TTL = 3600\n"),
        bash(CHECK),
        bash(f'holdover ledger verify "It is cached" --covers all --not none -- {CHECK}'),
        bash(DONE),
        say(REPORT),
    )
    with Ntfy(shop.root / "ntfy") as phone:
        configure(shop, ntfy=phone.url)
        night = start(shop, "--check", CHECK, "--budget", "5")
        wait_until(lambda: [job["state"] for job in shop.json("status")["jobs"]] == ["waiting"])
        assert len(script.requests) == 4
        phone.tap("1 hour")
        printed = ended(night)
        assert night.returncode == 0, printed
        assert phone.on_screen() == ["shop [night-cache-prices]: cache-prices is done"]
        assert f"Your check passed: {CHECK}\n\nDone and verified" in phone.messages()[-1]["message"]
    assert "You've hit your weekly limit" in printed
    assert "→ 1 hour" in script.seen(5)
    assert "TTL is not 3600" in script.seen(10)
    assert "requires approval" not in script.seen()
    assert shop.git("status", "--porcelain", "--branch").stdout == b"## main\n"
    assert shop.git("show", "night/cache-prices:cache.py").stdout == b"TTL = 3600\n"
    [job] = shop.json("digest")["projects"][0]["jobs"]
    assert (job["runs"], len(job["commits"]), job["reports"]) == (4, 3, [REPORT])
    assert job["cost"] > 0
    assert "the cache's keys would be logged" in shop.cli("digest")


@pytest.mark.parametrize(
    ("options", "says"),
    [((), "was not allowed to do this: npm install"), (("--budget", "0.0001"), "budget of")],
)
def test_a_refused_command_and_a_spent_budget_each_become_a_question(shop, options, says):
    shop.model.main = Script(bash("npm install"), say("I need left-pad."))
    night = start(shop, *options)
    wait_until(lambda: shop.json("questions"))
    shop.cli("answer", "Q1", "end the job")
    assert says in ended(night)
    assert night.returncode == 1


def test_a_night_without_a_login_does_not_begin(shop):
    del shop.env["ANTHROPIC_API_KEY"]
    assert "not logged in" in shop.cli("night", "Cache prices", code=1)
