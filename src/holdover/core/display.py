"""Users' text made fit to show: inert in a terminal, and no longer than its place."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache


def plain(text: str) -> str:
    """Spell out control characters, so that none can move the cursor or reorder what is shown."""
    if text.isprintable():
        return text
    return text.translate(_spelled_out()).encode("utf-8", "backslashreplace").decode()


@cache
def _spelled_out() -> dict[int, str]:
    """Built on first use, since most hooks show nothing."""
    controls = (*range(0x20), *range(0x7F, 0xA0))
    direction_marks = (*range(0x202A, 0x202F), *range(0x2066, 0x206A))
    table = {code: f"\\x{code:02x}" for code in controls if chr(code) not in "\n\t"}
    return table | {code: f"\\u{code:04x}" for code in direction_marks}


def size(text: str) -> int:
    """Length as Claude Code will count it: in UTF-16 units, once made plain."""
    text = plain(text)
    if text.isascii():
        return len(text)
    return len(text.encode("utf-16")) // 2 - 1  # less the byte-order mark


def clip(text: str, limit: int) -> str:
    """The text, cut and ended with … if its `size` is over the limit."""
    if len(text) <= limit and size(text) <= limit:
        return text
    text = text[: max(limit - 1, 0)]
    while text and (excess := size(text) - limit + 1) > 0:
        text = text[: -max(excess // 6, 1)]  # no character takes more than six units
    return text.rstrip() + "…"


def one_line(text: str, limit: int) -> str:
    return clip(" ".join(text.split(None, limit)), limit)


def count(number: int, noun: str, plural: str = "") -> str:
    """Such as "1 line" or "1,200 lines". English only."""
    if number != 1:
        noun = plural or f"{noun}s"
    return f"{number:,} {noun}"


# Shares a limited context among parts that may each be far longer than all of it.


Render = Callable[[int], str]  # the part's text, in at most that many characters

_BETWEEN_PARTS = "\n\n"
_NOTE_SIZE = 45  # of the note on what was left out, without its path
_SHORTEST_CUT_LINE = 80


def fit(parts: Mapping[str, Render], shares: Mapping[str, int], total: int) -> str:
    """Each part gets its share. What one leaves goes to the others, in the order of `shares`."""
    names = [name for name in shares if name in parts]
    texts = {name: parts[name](total) for name in names}
    promised = {name: min(size(texts[name]), shares[name]) for name in names}
    spare = total - sum(promised.values()) - len(_BETWEEN_PARTS) * len(names)
    for name in names:
        room = promised[name] + spare
        if size(texts[name]) > room:
            texts[name] = clip(parts[name](room), room)
        spare = room - size(texts[name])
    return _BETWEEN_PARTS.join(texts[name] for name in parts if texts[name])


def whole(text: str) -> Render:
    """A part that has no shorter form, and so is clipped if it must be."""
    return lambda room: clip(text, room)


def excerpt(
    title: str, lines: Sequence[str], path: str, *, from_end: bool = False, omitted: int = 0
) -> Render:
    """As many lines as fit under the title, with the count of the others and where to read them.

    `omitted` counts those that the caller has left out already.
    """

    def render(room: int) -> str:
        if not lines:
            return ""
        room -= size(title)
        if not omitted and _all_fit(lines, room):
            return "\n".join([title, *lines])
        room -= size(path) + _NOTE_SIZE
        kept = _first_that_fit(lines[::-1] if from_end else lines, room)
        note = _note(omitted + len(lines) - len(kept), path)
        if from_end:
            return "\n".join([title, note, *reversed(kept)])
        return "\n".join([title, *kept, note])

    return render


def _all_fit(lines: Sequence[str], room: int) -> bool:
    """`len` comes first, because `size` is slow on a huge text."""
    return sum(map(len, lines)) <= room and size("\n".join(lines)) < room


def _first_that_fit(lines: Sequence[str], room: int) -> list[str]:
    """If not even the first line fits, its beginning is kept."""
    kept = []
    for line in lines:
        if not _all_fit([line], room):
            break
        kept.append(line)
        room -= size(line) + 1
    if not kept and room > _SHORTEST_CUT_LINE:
        return [clip(lines[0], room - 1)]
    return kept


def _note(left_out: int, path: str) -> str:
    if left_out:
        return f"(… {count(left_out, 'more line')} in {path})"
    return f"(… 1 line cut short: see {path})"
