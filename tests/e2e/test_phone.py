"""From the real Claude Code to the real ntfy server, and back."""

import pytest

from tests.e2e.host import bash, say
from tests.jobs.helpers import collect
from tests.jobs.servers import Ntfy, configure, listening, wait_until

pytestmark = pytest.mark.slow

ASK = (
    "holdover ask 'Keep the v1 API?' --option 'Keep it' --option 'Delete it' --recommend 1 "
    "--expect 'a choice' --done-when 'the docs say which'"
)


@pytest.fixture
def phone(host):
    with Ntfy(host.root / "ntfy") as server:
        configure(host, ntfy=server.url)
        yield server


def test_a_tap_wakes_the_idle_session(host, terminal, phone):
    with listening(host) as wait_for, terminal("--allowedTools", "Write") as ui:
        wait_for("Waiting for answers")
        ui.type("go ahead", bash(ASK), say("Filed."), until="Questions for you (1)")
        wait_until(phone.messages)
        host.model.main.steps += [host.write_step(), say("Acted on it.")]
        phone.tap("Delete it")
        screen = ui.wait_for("Acted on it.")
    assert "you have answered a question" in screen
    assert "Keep the v1 API? → Delete it (given on a phone" in host.model.main.seen()
    assert (host.project / "made.txt").exists()


def test_an_unattended_run_asks_and_the_next_one_has_the_answer(host, phone):
    host.run("work", bash(ASK), say("Filed."))
    phone.post_to_answers("Q1: JUNK")
    phone.tap("Keep it")
    collect(host)
    host.run("work")
    assert "Keep the v1 API? → Keep it (given on a phone" in host.model.main.seen()
    assert "JUNK" not in host.model.main.seen()
    assert len(phone.messages()) == 1
