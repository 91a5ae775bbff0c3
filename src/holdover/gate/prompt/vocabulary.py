"""The lexicons for prompts and for replies.

Indexing the words takes a tenth of a prompt hook's time, so each session's start stores the index.
"""

from functools import cache, cached_property
from typing import TYPE_CHECKING

from holdover.gate.prompt import clauses, lexicon
from holdover.gate.prompt.languages import Sense
from holdover.gate.prompt.lexicon import Index, Lexicon, Words

if TYPE_CHECKING:
    from holdover.core.config_schema import Gate


class Vocabulary:
    def __init__(self, approve_words: Words, hold_words: Words) -> None:
        self._configured: dict[Sense, Words] = {
            "approval word": approve_words,
            "hold word": hold_words,
        }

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

    @cached_property
    def _indexes(self) -> dict[str, Index]:
        configured = [
            (sense, clauses.words(phrase))
            for sense, phrases in self._configured.items()
            for phrase in phrases
            if not phrase.startswith("/")
        ]
        return {"prompts": lexicon.index("WORDS", configured), "cues": lexicon.index("CUES")}


def of(config: "Gate") -> Vocabulary:
    return _vocabulary(tuple(config.approve_words), tuple(config.hold_words))


_vocabulary = cache(Vocabulary)
