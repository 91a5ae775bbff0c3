"""All that the questions keep for a session: what the user has been shown of them."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from holdover.core.session import Session

_SETTLED, _PUT_OFF, _SHOWN, _INHERITED = "block-settled", "block-put-off", "block-shown", "block-inherited"


class QuestionsState:
    """A question is known by its fingerprint, and a state of the registry by the file's stamp."""

    def __init__(self, session: Session) -> None:
        self._session = session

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
