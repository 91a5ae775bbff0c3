"""A ledger that is withheld from a job's run."""

import os

import pytest

from holdover.core import project as projects
from holdover.core import session
from holdover.core.event import Event
from holdover.core.tree import Tree
from holdover.host.payload import Payload
from holdover.ledger import checkpoints, handover


@pytest.fixture
def project(repo, monkeypatch):
    for name in [name for name in os.environ if name.startswith(("CLAUDE", "HOLDOVER"))]:
        monkeypatch.delenv(name)
    for name, value in repo.env.items():
        monkeypatch.setenv(name, value)
    return projects.find(str(repo.project))


@pytest.mark.parametrize("session_id", ["s1", "new"], ids=["bound", "unbound"])
def test_a_ledger_that_may_not_be_offered_stays_out_of_sight(repo, project, session_id):
    event = Event(Payload({}), session.load(session_id), project)
    outcome = handover.on_start(event, Tree(project.root), list, str, lambda path: False)
    assert "".join(render(9000) for render in outcome.parts.values()) == ""
    assert not session.load(session_id).ledger
    assert not checkpoints.on_subagent_start(event).context
    assert "no unfinished" in repo.agent("ledger", "next", "Edit b.py", session=session_id, code=1)
    assert "Payments work" in repo.start(session="another").context
