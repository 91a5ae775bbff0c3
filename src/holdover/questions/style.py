"""How a registry spells its ids, labels and values, so that what we add looks like the rest."""

import re
from dataclasses import dataclass

from holdover.core import markdown
from holdover.questions import ids
from holdover.questions.entry import Entry
from holdover.questions.language import Field, is_no_answer, label
from holdover.questions.registry import Registry
from holdover.questions.wording import translate


@dataclass(frozen=True)
class Style:
    language: str
    sample_id: str

    @classmethod
    def of(cls, registry: Registry) -> "Style":
        with_ids = [entry for entry in registry.entries if entry.written_id]
        samples = [entry for entry in with_ids if entry.is_open] or with_ids
        return cls(registry.language, samples[-1].written_id if samples else "")

    def id(self, entry: Entry, *, is_in_column: bool = False) -> str:
        """Q-007 is followed by Q-008. Only in a column of ids will a bare number do."""
        sample = re.fullmatch(rf"([A-Z]{{0,3}}Q-|#|)(\d+)(?:{ids.SUFFIX})?", self.sample_id)
        if sample and (is_in_column or sample[1].endswith("Q-")):
            return f"{sample[1]}{entry.number:0{len(sample[2])}}{entry.suffix}"
        return entry.id

    def bullets(self, name: Field, values: list[str], indent: str) -> list[str]:
        lead = f"{indent}- {label(name, self.language)}{translate('colon', self.language)}"
        return [lead + encode(name, value) for value in values]


def encode(name: Field, value: str) -> str:
    """The user may really answer "pending", which by hand would only keep the place for one."""
    if name == "answer" and value and is_no_answer(value):
        return markdown.literal(value)
    return markdown.encode(value)
