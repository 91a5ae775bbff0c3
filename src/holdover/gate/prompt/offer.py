"""What the agent's reply leaves for the user to say yes to."""

from __future__ import annotations

import re
from functools import cached_property

from holdover.gate.prompt import clauses
from holdover.gate.prompt import plain_words as known
from holdover.gate.prompt.clauses import Clause, Phrases, Words

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Literal

    from holdover.gate.prompt.options import Options

    Stance = Literal[
        "offers",  # it ends with an offer or a proposal
        "suggests",  # it has one further up
        "asks",  # it ends by asking for a fact
        "reports",
        "absent",  # there is no reply: the session is new, or Esc cut the turn short
    ]


class Offer:
    def __init__(self, reply: str, *, wanted_to_write: bool = False) -> None:
        """`wanted_to_write`: a write was held in that turn, which makes an offer of a reply in any language."""
        self.text, self._wanted_to_write = reply, wanted_to_write

    @cached_property
    def _paragraphs(self) -> list[str]:
        prose = "\n\n".join(self.text.split("```")[::2]).replace("`", "")
        return [paragraph for paragraph in re.split(r"\n\s*\n", prose) if paragraph.strip("-*_ \n")]

    @cached_property
    def _closing(self) -> list[Clause]:
        """The last paragraph, and if that is a list or very short, the one before it."""
        last = "".join(self._paragraphs[-1:])
        is_part = len(last) < 25 or re.match(r"\s*(?:[-*•]|\(?\w[.)]) ", last)
        return clauses.split("\n".join(self._paragraphs[-2:] if is_part else [last])[-1500:])

    @cached_property
    def _whole(self) -> list[Clause]:
        return clauses.split("\n".join(self._paragraphs))

    @cached_property
    def question(self) -> Words:
        """The last question that it closes with, if any."""
        asked = [clause.sentence for clause in self._closing if "?" in clause.end]
        return tuple(word for clause in self._closing if asked[-1:] == [clause.sentence] for word in clause.words)

    @cached_property
    def stance(self) -> Stance:
        if not self.text.strip():
            return "absent"
        last = max((clause.sentence for clause in self._closing if "?" in clause.end), default=0)
        if _has(known.INVITES, [clause for clause in self._closing if clause.sentence >= last]):
            return "offers"
        proposes = self._wanted_to_write or _has(known.PROPOSES, self._whole) or _has(known.INVITES, self._whole)
        if self.question and not known.NO_OFFER.within(self.question):
            # "Add the cache?"
            is_short_offer = known.ORDERS.at(self.question) and self.question[0] not in ("do", "also")
            checks = known.CHECKS.within(self.question) and (proposes or self.options.texts)
            return "offers" if (is_short_offer or checks) and not self.only_shows else "asks"
        if self._wanted_to_write or _has(known.PROPOSES, self._closing):
            return "offers"
        return "suggests" if proposes else "reports"

    @property
    def awaits_reply(self) -> bool:
        return self.stance not in ("reports", "absent")

    @cached_property
    def options(self) -> Options:
        from holdover.gate.prompt.options import Options  # its patterns take time, and most prompts choose nothing

        return Options(self.text)

    @cached_property
    def choices(self) -> dict[str, str]:
        """The options by label. Where there are no labels, the two sides of a closing "this or that?"."""
        if self.options.texts or self.stance != "offers" or not self.question:
            return self.options.texts
        at = next((at for at in range(len(self.question)) if known.OR.at(self.question, at)), 0)
        sides = (self.question[:at], self.question[at + known.OR.at(self.question, at) :])
        return {str(label): " ".join(side) for label, side in enumerate(sides, 1)} if at else {}

    @property
    def only_shows(self) -> bool:
        """Whether it is a menu of things to look at, or of facts, and offers no change."""
        asking = self.question or "".join(self._paragraphs[-1:]).rpartition("\n")[2]
        words = asking if isinstance(asking, tuple) else clauses.phrase(asking)
        return known.ONLY_SHOWS.within(words) and not any(known.DOES.at((word,)) for word in words if word != "do")

    @property
    def needs_a_choice(self) -> bool:
        """After "A or B. Which?", a bare yes says neither."""
        return bool(known.WHICH.within(self.question) and self.options.texts) and not _has(known.PREFERS, self._whole)

    def closes_with(self, words: Words) -> bool:
        return set(words) <= {word for clause in self._closing for word in clause.words}

    def uses(self, words: Words) -> bool:
        return set(words) <= {word for clause in self._whole for word in clause.words}


def _has(cues: Phrases, said: list[Clause]) -> bool:
    return any(cues.within(clause.words) and not known.NO_OFFER.within(clause.words) for clause in said)
