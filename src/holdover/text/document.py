"""A user's text file as lines. It saves back byte for byte, but for the lines that were changed."""

from __future__ import annotations

import re
from typing import NamedTuple

from holdover.text import files

_LINE_END = re.compile(r"(\r\n|\r|\n)")
_NEARLY = 0.95


class Splice(NamedTuple):
    """`lines` are to take the place of lines[start:stop]."""

    start: int
    stop: int
    lines: list[str]


class Document:
    def __init__(
        self, text: str = "", path: str = "", mark: bytes = b"", encoding: str = "utf-8"
    ) -> None:
        self.path = path
        self.max_lines = files.MAX_LINES  # that may be parsed; `repair` lifts it
        self._byte_order_mark = mark
        self._encoding = encoding

        pieces = _LINE_END.split(text)
        self.lines: list[str] = pieces[::2]
        self._ends: list[str] = pieces[1::2]  # one for each line
        self._usual_end = self._ends[0] if self._ends else "\n"
        self._lacks_last_end = bool(self.lines[-1])
        if self._lacks_last_end:
            self._ends.append(self._usual_end)
        else:
            self.lines.pop()

    @classmethod
    def from_bytes(cls, data: bytes | None, path: str) -> Document:
        text, mark, encoding = files.decode(data or b"", path)
        return cls(text, path, mark, encoding)

    @classmethod
    def load(cls, path: str, limit: int = files.MAX_FILE) -> Document:
        """A larger limit on its bytes lifts that on its lines too."""
        document = cls.from_bytes(files.read_bytes(path, limit), path)
        document.max_lines *= limit // files.MAX_FILE
        return document

    def with_lines(self, lines: list[str]) -> Document:
        """Another text for the same file."""
        document = Document("".join(f"{line}\n" for line in lines), self.path)
        document.max_lines = self.max_lines
        return document

    @property
    def is_nearly_full(self) -> bool:
        if len(self.lines) > _NEARLY * files.MAX_LINES:
            return True
        return len(self.to_bytes()) > _NEARLY * files.MAX_FILE

    @property
    def is_blank(self) -> bool:
        return not any(line.strip() for line in self.lines)

    def splice(self, start: int, stop: int, lines: list[str]) -> None:
        """Put `lines` in the place of lines[start:stop]."""
        kept = self._ends[start:stop][: len(lines)]
        self.lines[start:stop] = lines
        self._ends[start:stop] = kept + [self._usual_end] * (len(lines) - len(kept))

    def apply(self, splices: list[Splice]) -> None:
        """Each splice counts the lines as they are now. Those at one place keep their order."""
        in_order = sorted(splices, key=lambda splice: (splice.start, splice.stop))
        for splice in reversed(in_order):
            self.splice(*splice)

    def insert(self, at: int, lines: list[str]) -> None:
        self.splice(at, at, lines)

    def delete(self, numbers: set[int]) -> None:
        kept = [at for at in range(len(self.lines)) if at not in numbers]
        self.lines[:] = [self.lines[at] for at in kept]
        self._ends = [self._ends[at] for at in kept]

    def rewrite(self, text: str) -> None:
        self.splice(0, len(self.lines), Document(text).lines)

    def text(self) -> str:
        return "".join(line + "\n" for line in self.lines)

    def to_bytes(self) -> bytes:
        ends = self._ends
        if ends and self._lacks_last_end:
            ends = [*ends[:-1], ""]
        text = "".join(line + end for line, end in zip(self.lines, ends, strict=True))
        return self._byte_order_mark + text.encode(self._encoding)
