"""Shares a limited context among parts that may each be far longer than all of it."""

from collections.abc import Callable, Mapping, Sequence

from holdover.text.display import clip, count, size

Render = Callable[[int], str]  # the part's text, in at most that many characters


def fit(parts: Mapping[str, Render], shares: Mapping[str, int], total: int) -> str:
    """Each part gets its share; what is left unused goes to the others, in the order of `shares`."""
    names = [name for name in shares if name in parts]
    whole = {name: parts[name](total) for name in names}
    promised = {name: min(size(whole[name]), shares[name]) for name in names}
    spare = total - sum(promised.values()) - 2 * len(names)
    texts = {}
    for name in names:
        room = promised[name] + spare
        texts[name] = whole[name] if size(whole[name]) <= room else clip(parts[name](room), room)
        spare = room - size(texts[name])
    return "\n\n".join(texts[name] for name in parts if texts[name])


def whole(text: str) -> Render:
    return lambda room: clip(text, room)


def excerpt(title: str, lines: Sequence[str], path: str, *, from_end: bool = False) -> Render:
    """As many lines as fit under the title, then the count of the others and where to read them."""

    def render(room: int) -> str:
        if not lines:
            return ""
        room -= size(title)
        if sum(map(len, lines)) <= room and size(body := "\n".join(lines)) < room:
            return f"{title}\n{body}"
        room -= size(path) + 45
        kept: list[str] = []
        for line in reversed(lines) if from_end else lines:
            if len(line) >= room or size(line) >= room:
                kept += [clip(line, room - 1)] if room > 80 and not kept else []
                break
            kept.append(line)
            room -= size(line) + 1
        left = len(lines) - len(kept)
        note = (
            f"(… {count(left, 'more line')} in {path})"
            if left
            else f"(… 1 line cut short: see {path})"
        )
        return "\n".join([title, note, *reversed(kept)] if from_end else [title, *kept, note])

    return render
