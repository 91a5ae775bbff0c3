"""The registry's line in MEMORY.md, which says how many questions are open."""

import re
from pathlib import Path
from urllib.parse import quote

from holdover.core import markdown
from holdover.core.document import Document
from holdover.host import memory
from holdover.questions.registry import Registry
from holdover.questions.wording import translate


def path_beside(registry: str) -> str:
    return str(Path(registry).with_name(memory.INDEX))


def stated_count(registry: str) -> int:
    index = Document.load(path_beside(registry))
    for at in _our_lines(index, registry):
        if found := re.search(r"— (\d{1,9}) ", index.lines[at]):
            return int(found[1])
    return 0


def is_right(registry: Registry) -> bool:
    """Whether there is exactly one line, with the count, in the part that the host loads."""
    if not Path(registry.path).exists():
        return True
    index = Document.load(path_beside(registry.path))
    before = list(index.lines)
    put_right(index, registry)
    return index.lines == before


def put_right(index: Document, registry: Registry) -> None:
    title = translate("title", registry.language)
    count = translate("count", registry.language, number=len(registry.waiting))
    line = f"- [{title}]({quote(Path(registry.path).name)}) — {count}"
    ours = _our_lines(index, registry.path)
    index.delete(set(ours[1:]))
    if ours:
        index.splice(ours[0], ours[0] + 1, [line])
        if ours[0] < memory.loaded_lines(index.lines):
            return
        index.delete({ours[0]})
    index.insert(_top(index.lines), [line])


def remove(index: Document, registry: str) -> None:
    index.delete(set(_our_lines(index, registry)))


def _top(lines: list[str]) -> int:
    """The first line after the frontmatter and the title."""
    top = markdown.frontmatter_end(lines)
    if top < len(lines) and lines[top].startswith("# ") and len(lines[top]) < 200:
        top += 1
        if lines[top : top + 1] == [""]:
            top += 1
    return top


def _our_lines(index: Document, registry: str) -> list[int]:
    name = quote(Path(registry).name)
    link = rf"\[[^\]]*\]\((?:\./)?{re.escape(name)}\)"
    pattern = rf"\s*(?:[-*+] +)?(?:{link}|`?{re.escape(name)}`?(?!\S))"
    return [at for at, text in enumerate(index.lines) if name in text and re.match(pattern, text)]
