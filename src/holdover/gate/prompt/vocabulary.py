"""The lexicons for prompts and for replies.

Indexing the words takes a tenth of a prompt hook's time, so each session's start stores the index.
"""

from functools import cache, cached_property

from holdover.core import files
from holdover.core.config import Gate
from holdover.core.store import Store, state_dir
from holdover.gate.prompt import clauses, lexicon
from holdover.gate.prompt.languages import Sense
from holdover.gate.prompt.lexicon import Index, Lexicon, Words


class Vocabulary:
    def __init__(self, approve_words: Words, hold_words: Words) -> None:
        self._configured: dict[Sense, Words] = {
            "approval word": approve_words,
            "hold word": hold_words,
        }
        self._store = Store(Store(state_dir()).path("words"))
        self._key = files.checksum(repr(self._configured))

    @cached_property
    def for_prompts(self) -> Lexicon:
        return Lexicon(self._indexes["prompts"])

    @cached_property
    def for_replies(self) -> Lexicon:
        """A reply is also read for cues, such as "want me to"."""
        words = self._indexes["prompts"]
        cues = self._indexes["cues"]
        both = {phrase: f"{words[phrase]},{cues[phrase]}" for phrase in cues.keys() & words}
        return Lexicon(words | cues | both)

    def store(self) -> None:
        self._store.put(self._key, {"stamps": _stamps(), "indexes": self._indexes})

    @cached_property
    def _indexes(self) -> dict[str, Index]:
        stored = self._store.record(self._key)
        indexes = stored.get("indexes")
        if stored.get("stamps") == _stamps() and isinstance(indexes, dict):
            return indexes
        configured = [
            (sense, clauses.words(phrase))
            for sense, phrases in self._configured.items()
            for phrase in phrases
            if not phrase.startswith("/")
        ]
        return {"prompts": lexicon.index("WORDS", configured), "cues": lexicon.index("CUES")}


def of(config: Gate) -> Vocabulary:
    return _vocabulary(tuple(config.approve_words), tuple(config.hold_words))


_vocabulary = cache(Vocabulary)


def _stamps() -> list[str]:
    return [files.stamp(file) for file in (lexicon.__file__, *lexicon.language_files())]
