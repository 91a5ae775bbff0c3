import shlex

from tests.e2e.host import bash, say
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
