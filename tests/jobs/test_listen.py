from tests.jobs.helpers import CHOICE, send
from tests.jobs.servers import listening


def test_it_catches_up_hears_every_project_and_outlives_the_server(machine, phone):
    machine.ask("Keep the v1 API?", *CHOICE)
    send(machine)
    phone.tap("Keep it")
    with listening(machine) as wait_for:
        wait_for("project: Q1 Keep the v1 API? → Keep it")
        phone.stop()
        wait_for("the server cannot be reached")
        phone.start()
        wait_for("Waiting for answers", times=2)
        other = machine.root / "other"
        other.mkdir()
        machine.ask("Keep the logo?", *CHOICE, cwd=other)
        send(machine, cwd=other)
        phone.tap("Delete it")
        wait_for("other: Q1 Keep the logo? → Delete it")
    assert "given on a phone" in machine.cli("show", "Q1", cwd=other)


def test_it_needs_a_topic(machine):
    assert "put notify.ntfy" in machine.cli("notify", "--listen", code=1)
