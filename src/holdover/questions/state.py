"""What is kept outside the registry: who has been told of which question, and who acts on it."""

import json
import os
import time
from collections.abc import Iterable

from holdover.core import files
from holdover.core.folder import Store, state_dir
from holdover.core.session import Session
from holdover.core.session import load as load_session
from holdover.host import client

_SETTLED = "block-settled"
_PUT_OFF = "block-put-off"
_SHOWN = "block-shown"
_INHERITED = "block-inherited"
_REMINDED = "block-requested"


class QuestionsState:
    """One session's. It knows a question by its fingerprint, and the registry by its stamp."""

    def __init__(self, session: Session) -> None:
        self._session = session.facts

    # The block

    @property
    def shown(self) -> set[str]:
        return set(self._session.texts(_SHOWN))

    @property
    def inherited(self) -> set[str]:
        """The questions that were open when the session began."""
        return set(self._session.texts(_INHERITED))

    def has_nothing_to_show(self, stamp: str, *, flag_is_up: bool) -> bool:
        if stamp == self._session.get(_SETTLED, ""):
            return True
        return flag_is_up and stamp == self._session.get(_PUT_OFF, "")

    def note_shown(self, fingerprints: Iterable[str], stamp: str) -> None:
        self._session.put(_SHOWN, sorted(fingerprints))
        self._session.put(_SETTLED, stamp)

    @property
    def choices_shown(self) -> dict[str, object]:
        """By id, the `choice_checksum` of the question that the user last saw under it."""
        return self._session.record("choices-shown")

    def note_choices_shown(self, checksums: dict[str, str]) -> None:
        self._session.put("choices-shown", self.choices_shown | checksums)

    def put_off(self, stamp: str) -> bool:
        """Let the block wait until the flag comes down. Say whether this is the first time."""
        is_first = not self._session.has(_PUT_OFF)
        self._session.put(_PUT_OFF, stamp)
        return is_first

    def make_all_due(self) -> None:
        for key in (_SETTLED, _PUT_OFF, _SHOWN, _INHERITED):
            self._session.drop(key)

    def begin(self, fingerprints: Iterable[str]) -> None:
        self.make_all_due()
        self._session.put(_INHERITED, list(fingerprints))

    @property
    def reminded_at(self) -> float:
        """When the agent was reminded of a block that it has not given yet, or 0."""
        return self._session.get(_REMINDED, 0.0)

    def note_reminder(self) -> None:
        self._session.put(_REMINDED, time.time())

    def end_reminder(self) -> None:
        self._session.drop(_REMINDED)

    @property
    def has_filed(self) -> bool:
        return self._session.has("filed")

    def note_filed(self) -> None:
        self._session.claim("filed")

    # Answers

    def is_up_to_date(self, stamp: str) -> bool:
        """Whether no answer is new, and each that was left to others is still in their hands."""
        if stamp != self._session.get("answers-stamp", ""):
            return False
        sessions = map(load_session, self._session.texts("answers-with-sessions"))
        folders = self._session.texts("answers-with-lanes")
        return all(each.is_alive for each in sessions) and all(map(os.path.isdir, folders))

    @property
    def watches_others(self) -> bool:
        return any(map(self._session.texts, ("answers-with-sessions", "answers-with-lanes")))

    def note_up_to_date(self, stamp: str, sessions: set[str], lane_folders: set[str]) -> None:
        """The sessions and lanes are those to which an answer was left."""
        self._session.put("answers-with-sessions", sorted(sessions))
        self._session.put("answers-with-lanes", sorted(lane_folders))
        self._session.put("answers-stamp", stamp)

    def was_told(self, news: str) -> bool:
        return self._session.has(_mark("answers-told", news))

    def claim_telling(self, news: str) -> bool:
        """True once, even if parallel hooks find the same news."""
        return self._session.claim(_mark("answers-told", news))

    def claim_waking(self, news: str) -> bool:
        return self._session.claim(_mark("woken", news))

    # The dialog

    @property
    def dialog_is_wanted(self) -> bool:
        """Whether the user has typed `/holdover questions`."""
        return self._session.has("dialog-wanted")

    def want_dialog(self) -> None:
        self._session.claim("dialog-wanted")

    @property
    def runs_typed_skill(self) -> bool:
        return self._session.has("typed-skill")

    def note_typed_skill(self) -> None:
        self._session.claim("typed-skill")

    def end_typed_skill(self) -> None:
        self._session.drop("typed-skill")

    @property
    def deferred(self) -> set[str]:
        """The questions that were kept out of the dialog since the user last typed."""
        return set(self._session.texts("dialog-deferred"))

    def note_deferred(self, wordings: set[str]) -> None:
        self._session.put("dialog-deferred", sorted(self.deferred | wordings))

    def forget_dialogs(self) -> None:
        for key in ("dialog-wanted", "typed-skill", "dialog-deferred"):
            self._session.drop(key)


class RegistryState:
    """What all the sessions and lanes of a registry share, on this machine."""

    def __init__(self, registry: str) -> None:
        self._store = Store(os.path.join(state_dir(), "registries", files.checksum(registry)))

    # Who acts on an answer

    def asker(self, key: str, question_id: str) -> str:
        """The session that filed the question. Earlier releases recorded that under its id."""
        earlier = self._store.get(os.path.join("askers", question_id), "")
        return self._store.get(os.path.join("askers", key), earlier)

    def note_asker(self, key: str, session_id: str) -> None:
        self._store.put(os.path.join("askers", key), session_id)
        self._store.drop(os.path.join("takers", key))

    def taker(self, key: str) -> str:
        """The session that last took the answer on."""
        taker = ""
        for row in self._store.rows(os.path.join("takers", key)):
            if isinstance(row, dict) and row.get("from") == taker:
                taker = str(row.get("to"))
        return taker

    def take(self, key: str, previous: str, session_id: str) -> str:
        """Take it over from `previous`, and say who has it then: of two at once, the first wins."""
        row = json.dumps({"from": previous, "to": session_id})
        self._store.append(os.path.join("takers", key), f"{row}\n".encode())
        return self.taker(key)

    def lane_folder(self, lane: str) -> str:
        return self._store.get(_mark("lanes", lane), "")

    def note_lane_folder(self, lane: str, folder: str) -> None:
        self._store.put(_mark("lanes", lane), folder)

    # What the user is told once

    def is_reported(self, settlement: str) -> bool:
        return self._store.has(_mark("reported", settlement))

    def note_reported(self, settlement: str) -> None:
        self._store.claim(_mark("reported", settlement))

    # The inbox

    @property
    def inbox_is_open(self) -> bool:
        pid = self._store.get("inbox", 0)
        return bool(pid) and not client.has_exited(pid)

    def note_inbox(self, *, is_open: bool) -> None:
        self._store.put("inbox", os.getpid() if is_open else 0)


def _mark(kind: str, name: str) -> str:
    return os.path.join(kind, files.checksum(name))
