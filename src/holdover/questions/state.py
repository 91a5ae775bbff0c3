"""All that the questions keep outside the registry: what the user and the agent have been told of them."""

from __future__ import annotations

import os
import time

from holdover.core.store import Store, state_dir
from holdover.host import client
from holdover.text import paths

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from holdover.core.session import Session

_SETTLED, _PUT_OFF, _SHOWN, _INHERITED = "block-settled", "block-put-off", "block-shown", "block-inherited"


class QuestionsState:
    """One session's. A question is known by its fingerprint, and a state of the registry by the file's stamp."""

    def __init__(self, session: Session) -> None:
        self._session = session

    # The block

    @property
    def shown(self) -> set[str]:
        return set(self._session.texts(_SHOWN))

    @property
    def inherited(self) -> set[str]:
        """The questions that were open when the session began."""
        return set(self._session.texts(_INHERITED))

    def has_nothing_to_show(self, stamp: str, *, flag_is_up: bool) -> bool:
        return stamp == self._session.get(_SETTLED, "") or (flag_is_up and stamp == self._session.get(_PUT_OFF, ""))

    def note_shown(self, questions: Iterable[str], stamp: str) -> None:
        self._session.put(_SHOWN, sorted(questions))
        self._session.put(_SETTLED, stamp)

    def put_off(self, stamp: str) -> bool:
        """Let the block wait until the flag comes down. Say whether this is the first time."""
        is_first = not self._session.has(_PUT_OFF)
        self._session.put(_PUT_OFF, stamp)
        return is_first

    def make_all_due(self) -> None:
        for key in (_SETTLED, _PUT_OFF, _SHOWN, _INHERITED):
            self._session.drop(key)

    def begin(self, questions: Iterable[str]) -> None:
        self.make_all_due()
        self._session.put(_INHERITED, list(questions))

    @property
    def requested_at(self) -> float:
        """When we asked the agent for a block that it has not given yet, or 0."""
        return self._session.get("block-requested", 0.0)

    def note_request(self) -> None:
        self._session.put("block-requested", time.time())

    def end_request(self) -> None:
        self._session.drop("block-requested")

    # Answers

    @property
    def filed(self) -> set[str]:
        """The ids of the questions that this session asked."""
        return set(self._session.texts("filed"))

    def note_filed(self, question_id: str) -> None:
        self._session.put("filed", sorted(self.filed | {question_id}))

    def has_heard(self, stamp: str) -> bool:
        return stamp == self._session.get("answers-stamp", "")

    @property
    def heard(self) -> set[str]:
        """The answers that the agent knows of."""
        return set(self._session.texts("answers-heard"))

    def note_heard(self, answers: Iterable[str], stamp: str = "") -> None:
        """With a stamp, these are all that the registry then had."""
        self._session.put("answers-heard", sorted({*answers} if stamp else {*answers, *self.heard}))
        self._session.put("answers-stamp", stamp)

    def claim_telling(self, stamp: str) -> bool:
        """Of parallel hooks that find the same news, only one tells it."""
        return self._session.claim(os.path.join("answers-told", paths.checksum(stamp)))

    def claim_signalling(self, stamp: str) -> bool:
        """A session tries once for each state of the registry, so that a dead service does not slow every turn."""
        return self._session.claim(os.path.join("signalled", paths.checksum(stamp)))

    # The dialog

    @property
    def dialog_is_wanted(self) -> bool:
        return self._session.has("dialog-wanted")

    def want_dialog(self, is_wanted: bool) -> None:
        if is_wanted:
            self._session.claim("dialog-wanted")
        else:
            self._session.drop("dialog-wanted")


class RegistryState:
    """What happens once for a registry, whichever session or lane gets there first."""

    def __init__(self, registry: str) -> None:
        self._store = Store(os.path.join(state_dir(), "registries", paths.checksum(registry)))

    def asker(self, question_id: str) -> str:
        """The id of the session that filed it."""
        return self._store.get(os.path.join("askers", question_id), "")

    def note_asker(self, question_id: str, session_id: str) -> None:
        self._store.put(os.path.join("askers", question_id), session_id)

    def is_reported(self, settlement: str) -> bool:
        return self._store.has(_mark("reported", settlement))

    def note_reported(self, settlement: str) -> None:
        self._store.claim(_mark("reported", settlement))

    def claim_wake(self, answer: str) -> bool:
        return self._store.claim(_mark("woken", answer))

    def claim_signal(self, url: str, question: str) -> bool:
        return self._store.claim(_mark("signalled", url + question))

    def release_signal(self, url: str, question: str) -> None:
        self._store.drop(_mark("signalled", url + question))

    def signal_failure(self, url: str) -> str:
        """Why the last message to that URL was not sent, if it was not."""
        return self._store.get(_mark("unsent", url), "")

    def note_signal(self, url: str, failure: str) -> None:
        self._store.put(_mark("unsent", url), failure)

    @property
    def inbox_is_open(self) -> bool:
        pid = self._store.get("inbox", 0)
        return bool(pid) and not client.has_exited(pid)

    def note_inbox(self, *, is_open: bool) -> None:
        self._store.put("inbox", os.getpid() if is_open else 0)


def _mark(kind: str, name: str) -> str:
    return os.path.join(kind, paths.checksum(name))
