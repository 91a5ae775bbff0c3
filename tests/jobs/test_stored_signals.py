"""Samples of what the signals store. A later release must read each as it stands here."""

import json
import time
from zlib import crc32

import pytest

from tests.jobs.helpers import collect, send
from tests.jobs.servers import configure, scripted

REGISTRY_OF_0_2 = """\
# Questions for the user

## Open

### Q1: Keep the v1 API?
- Option: Keep it
- Option: Delete it
- Recommended: 2
- Expected: yes or no
- Done when: docs say which
- Asked: 2026-12-25

## Answered
"""
SIGNALLED_BY_0_2 = "1:2cc63492:2026-12-25"
SIGNALLED = "a5ddae669566:2cc63492"

REGISTRY = """\
# Questions for the user

## Open

### Q1: Keep the v1 API?
- Context: Two clients still call it.
- Option: Keep it until March
- Option: Delete it
- Recommended: 1, since two clients need time to move
- Expected: yes or no
- Done when: docs say which
- Asked: 2026-12-25
- Key: a5ddae669566

## Answered
"""
OFFER = {
    "key": "a5ddae669566",
    "version": "ea2ae59c51b66bfb",
    "tokens": {
        "holdover-f8878936eae581a94a17b2c8884d9ca0": 1,
        "holdover-61d70584ddfea8d55b6c6ea5a1ce0ef5": 2,
    },
    "times_sent": 1,
    "may_have_lost_tap": False,
}


def checksum(text):
    return f"{crc32(str(text).encode()):08x}"


def store(machine, name, text):
    folder = machine.home / ".claude/holdover/registries" / checksum(machine.registry)
    machine.write(folder / name, text)


@pytest.mark.parametrize("signal", [SIGNALLED_BY_0_2, SIGNALLED])
def test_a_question_that_was_signalled_is_not_signalled_again(machine, signal):
    with_key = REGISTRY_OF_0_2.replace("\n\n## Answered", "\n- Key: a5ddae669566\n\n## Answered")
    machine.write(machine.registry, with_key if signal == SIGNALLED else REGISTRY_OF_0_2)
    with scripted() as server:
        url = f"json://{server.address}/"
        configure(machine, urls=[url])
        store(machine, f"signalled/{checksum(url + signal)}", ".")
        machine.ask("Keep the logo?")
        send(machine)
    [request] = server.requests
    assert "a new question waits" in json.loads(request.body)["message"]


def test_the_buttons_of_a_stored_offer_work(machine, phone):
    machine.write(machine.registry, REGISTRY)
    offer = OFFER | {"topic": checksum(phone.url), "sent_at": time.time()}
    store(machine, "phone-offers", json.dumps([offer]))
    store(machine, "phone-last-read", '"JSEstXbOODoB"')
    send(machine)
    assert phone.messages() == []
    phone.post_to_answers("holdover-61d70584ddfea8d55b6c6ea5a1ce0ef5")
    assert collect(machine) == {"Q1": "Delete it"}


@pytest.mark.parametrize("via", ["given on a phone", "donnée sur un téléphone", "在手機上回答"])
def test_an_answer_from_a_phone_is_known_as_one(machine, via):
    answer = f"- Answer: Delete it\n- Answer came: {via}, 2026-12-26\n- Key:"
    machine.write(machine.registry, REGISTRY.replace("- Key:", answer))
    assert machine.json("show", "Q1")["source"] == "phone"
