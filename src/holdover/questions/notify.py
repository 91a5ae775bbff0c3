"""A signal for someone who is away. It names the project and the count, and copies no question."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from importlib.util import find_spec

from holdover.core.project import Project
from holdover.questions.block import QuestionBlock
from holdover.questions.state import RegistryState
from holdover.questions.store import RegistryFile
from holdover.text.phrases import phrase

_PATIENCE = 4.0
NO_APPRISE = "Apprise is not installed"
# In a process of its own, which can be ended on time whatever it waits for. On stdin, the URL stays out of `ps`.
_SEND = """\
import apprise, sys
url, _, body = sys.stdin.buffer.read().decode().partition("\\n")
services = apprise.Apprise()
sys.exit(3 if not services.add(url) else 0 if services.notify(body, "Holdover", body_format="text") else 1)
"""


def new_questions(project: Project) -> None:
    """Each URL hears of each question once. What could not be sent is tried again by the next run."""
    block, state = (
        QuestionBlock(RegistryFile(project, in_hook=True).load(), project),
        RegistryState(project.registry),
    )
    questions = [f"{entry.fingerprint}:{entry['asked']}" for entry in block.entries]

    def signal(url: str) -> None:
        if new := [question for question in questions if state.claim_signal(url, question)]:
            body = phrase(
                "notify", block.language, os.path.basename(project.main), len(new), project.registry
            )
            state.note_signal(url, failure := send(url, body))
            for question in new if failure else ():
                state.release_signal(url, question)

    with ThreadPoolExecutor(len(project.config.notify.urls)) as pool:
        list(pool.map(signal, project.config.notify.urls))


def send(url: str, body: str) -> str:
    """Why it failed, or "". Never Apprise's own words, which may hold the URL."""
    if not is_available():
        return NO_APPRISE
    command, message = (
        [sys.executable, "-EP", "-c", _SEND],
        f"{url}\n{body}".encode("utf-8", "replace"),
    )
    try:
        code = subprocess.run(
            command, input=message, capture_output=True, timeout=_PATIENCE, check=False
        ).returncode
    except subprocess.TimeoutExpired:
        return f"no answer within {_PATIENCE:.0f} s"
    return {0: "", 3: "Apprise does not know this URL"}.get(
        code, "the service could not be reached, or refused it"
    )


def is_available() -> bool:
    return bool(find_spec("apprise"))


def named(urls: list[str]) -> dict[str, str]:
    """A name for each URL that gives nothing away: a token can stand in any part of one."""
    return {
        url: f"URL {at} ({url.partition('://')[0][:12] if '://' in url else ''}://…)"
        for at, url in enumerate(urls, 1)
    }
