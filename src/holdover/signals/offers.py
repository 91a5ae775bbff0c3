"""The questions that are on the phone, and the answer that each button's token stands for.

An offer lasts as long as its question waits unchanged. It holds none of the question's text.
"""

import time
from dataclasses import asdict, dataclass
from hashlib import sha256

from holdover.core import files
from holdover.core.markdown import squeeze
from holdover.questions.entry import Entry
from holdover.questions.language import Field
from holdover.questions.reading import Registry
from holdover.signals import ntfy
from holdover.signals.state import SignalState

RECOMMENDATION = 0  # stands for an option's number, where a question has only a recommendation

# What the user decides by. `earlier` grows each time that the question is reopened.
_DECISIVE: tuple[Field, ...] = (
    "question", "other_version", "context", "option", "recommend", "expect", "if_unanswered",
    "earlier",
)  # fmt: skip


@dataclass
class Offer:
    key: str  # the question's
    version: str
    topic: str  # a checksum of its URL
    tokens: dict[str, int]  # each with the number of its option, in the order of the buttons
    sent_at: float = 0.0
    times_sent: int = 0
    may_have_lost_tap: bool = False

    @property
    def is_due(self) -> bool:
        """It is sent once, and once more if a tap may have expired on the server."""
        return self.times_sent == 0 or (self.may_have_lost_tap and self.times_sent == 1)

    def note_sent(self) -> None:
        self.sent_at = time.time()
        self.times_sent += 1


def make(entry: Entry, url: str) -> Offer:
    tokens = {ntfy.new_token(): number for number in _choices(entry)}
    return Offer(entry.key, _version(entry), files.checksum(url), tokens)


def _stored(state: SignalState) -> list[Offer]:
    return [offer for offer in map(_parsed, state.offers) if offer]


def standing(state: SignalState, registry: Registry, url: str) -> dict[Entry, Offer]:
    """The stored offers whose question still waits as it was sent."""
    by_key = {offer.key: offer for offer in _stored(state) if offer.topic == files.checksum(url)}
    offered = [entry for entry in registry.entries if entry.waits_for_user and entry.key in by_key]
    return {
        entry: by_key[entry.key]
        for entry in offered
        if by_key[entry.key].version == _version(entry)
    }


def keep(state: SignalState, offers: dict[Entry, Offer]) -> None:
    """The caller holds the topic's lock. The tokens of all other offers are void from now on."""
    state.keep_offers([asdict(offer) for offer in offers.values()])


def _choices(entry: Entry) -> list[int]:
    if not entry.options:
        return [RECOMMENDATION] if entry["recommend"] else []
    numbers = list(range(1, len(entry.options) + 1))
    if pick := entry.recommended:
        numbers.insert(0, numbers.pop(pick.index))
    return numbers[: ntfy.MAX_BUTTONS]


def _version(entry: Entry) -> str:
    wording = [[squeeze(text) for text in entry.all_of(name)] for name in _DECISIVE]
    return sha256(ascii(wording).encode()).hexdigest()[:16]


def _parsed(record: object) -> Offer | None:
    match record:
        case {
            "key": str(key),
            "version": str(version),
            "topic": str(topic),
            "tokens": dict(tokens),
            "sent_at": float(sent_at),
            "times_sent": int(times_sent),
            "may_have_lost_tap": bool(may_have_lost_tap),
        }:
            return Offer(key, version, topic, tokens, sent_at, times_sent, may_have_lost_tap)
    return None
