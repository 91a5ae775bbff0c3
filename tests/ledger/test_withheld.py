"""The plain functions with which a job keeps a ledger."""

import os

import pytest

from holdover.core import project as projects
from holdover.core import session
from holdover.core.event import Event
from holdover.core.tree import Tree
from holdover.host.payload import Payload
from holdover.ledger import checks, handover, hooks, locating, standing, writing
from tests.ledger.helpers import DONE


@pytest.fixture
def project(repo, monkeypatch):
    for name in [name for name in os.environ if name.startswith(("CLAUDE", "HOLDOVER"))]:
        monkeypatch.delenv(name)
    for name, value in repo.env.items():
        monkeypatch.setenv(name, value)
    return projects.find(str(repo.project))


def test_a_ledger_is_made_checked_and_reopened(repo, project, capfd):
    path = writing.create(project, "job", "It builds", "Wait for Q3")
    assert locating.load(path).waits_for == ["Q3"]
    assert path in [ledger.path for ledger in locating.find_ledgers(project)[0]]
    repo.cli("ledger", "use", "job")
    repo.cli("ledger", "verify", "a", "--covers", "b", "--not", "none", "--", "true")
    repo.cli(*DONE)

    statement = checks.Statement("the job's check passes", "the job", "none")
    argv = ["sh", "-c", "seq 100; exit 3"]
    run = checks.verify(project, path, statement, argv, show_on=None, may_be_ended=True).run
    assert (run.exit_code, len(run.output.split()), capfd.readouterr().out) == (3, 100, "")
    writing.reopen(project, path, "Fix app.py")
    ledger = locating.load(path)
    assert (ledger.ending, ledger.next) == ("", "Fix app.py")
    assert [state.kind for state in standing.claim_states(ledger, project)] == [
        "verified",
        "failing",
    ]


@pytest.mark.parametrize("session_id", ["s1", "new"], ids=["bound", "unbound"])
def test_a_ledger_that_may_not_be_offered_stays_out_of_sight(repo, project, session_id):
    event = Event(Payload({}), session.load(session_id), project)
    outcome = handover.on_start(event, Tree(project.root), list, str, lambda path: False)
    assert "".join(render(9000) for render in outcome.parts.values()) == ""
    assert not session.load(session_id).ledger
    assert not hooks.on_subagent_start(event).context
    assert "no unfinished" in repo.agent("ledger", "next", "Edit b.py", session=session_id, code=1)
    assert "Payments work" in repo.start(session="another").context
