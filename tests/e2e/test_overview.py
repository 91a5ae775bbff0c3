import re
import shlex

from tests.e2e.host import Script, api_error, bash, say
from tests.machine import HOLDOVER

ASK = 'holdover ask "{}" --expect "yes or no" --done-when "docs say which"'


def test_the_user_reads_the_night_inside_claude_code(host, terminal):
    line = shlex.join([*HOLDOVER, "status", "--line"])
    host.settings(statusLine={"type": "command", "command": line})
    host.run(
        "port the API",
        bash(ASK.format("Keep the v1 API?")),
        bash(ASK.format("Use UTC?")),
        bash("holdover answer Q2 yes --via mail"),
        bash("holdover digest --ack"),
        say("The API is ported."),
        say("The API is ported."),
    )
    assert "only the user" in host.model.main.news(4).lower()
    with terminal() as ui:
        ui.wait_for("gate open · 1 question")
        status = ui.type("/holdover", say("Shown."), until="Shown.")
        digest = ui.type("/holdover digest", say("Digested."), until="Digested.")
        acknowledged = ui.type("/holdover digest --ack", say("Noted."), until="Noted.")
        ui.type("/holdover hold", say("Holding."), until="edits held · 1 question")
    assert "1 open, 1 answered and awaiting proof" in status
    assert "On the agent's word: Q2 Use UTC? → yes" in digest
    assert "To accept the agent's word: /holdover digest --ack" in digest
    assert "Acknowledged: Q2 Use UTC? → yes" in acknowledged
    assert "agent's word" not in host.cli("digest")


def tick(host, *steps, options=("--force",), flags=()):
    host.model.main = Script(*steps)
    claude = [host.binary, "-p", "Carry on", "--allowedTools", "Bash", *flags]
    host.cli("run", *options, "--", *claude, code=None)


def test_the_digest_tells_a_night_that_kept_no_ledger(host):
    def digest():
        return re.sub(r"(\d\d-\d\d )?\d\d:\d\d", "TIME", host.cli("digest")).splitlines()[2:]

    host.git("init")
    host.ask("Use UTC?")
    host.cli("answer", "Q1", "yes")
    tick(host, *[api_error(400, "invalid_request_error")] * 50)  # Claude Code tries again
    assert digest()[0] == "Job holdover run · waiting until TIME: API Error: 400 Out of order"
    tick(
        host,
        bash("echo UTC > dates.py; echo UTC > README.md"),
        bash("holdover close Q1 -- grep UTC README.md"),
        bash(ASK.format("Keep the v1 API?")),
        say("Dates are now in UTC."),
    )
    tick(host, bash("echo a > routes.py"), bash("ls"), flags=("--max-turns", "1"))
    tick(host, options=("--max-runs", "3"))
    lines = digest()
    assert lines[0].endswith("today's runs have reached --max-runs 3")
    assert lines[lines.index("Needs you") :] == [
        "Needs you",
        "  Q2 · Keep the v1 API?",
        "",
        "Runs",
        "  TIME failed: API Error: 400 Out of order",
        "  TIME finished · closed Q1 · README.md, dates.py · “Dates are now in UTC.”",
        "  TIME cut off: it reached --max-turns · routes.py",
        "",
        "To answer: holdover inbox",
    ]
