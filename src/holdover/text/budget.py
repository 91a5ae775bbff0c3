"""Shares a limited context among parts that may each be far longer than all of it."""

from collections.abc import Callable, Mapping, Sequence

from holdover.text.display import clip, count, size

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
