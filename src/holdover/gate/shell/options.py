"""What makes a program's call a read, and the reading of its options."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable


class Rule:
    """Each list of options is a string, with spaces between them."""

    def __init__(
        self,
        writes: str = "",
        *,
        outputs: str = "",
        valued: str = "",
        needs: str = "",
        operands: int | None = None,
        lists: str = "",
        clusters: bool = True,
        group: bool = False,
        dash_prints: bool = False,
        refine: Callable[[Arguments], str] | None = None,
    ) -> None:
        self.writes = writes  # options that write, or run another program
        self.outputs = outputs  # options whose value is a file to write
        self.valued = valued  # other options that take a value
        self.needs = needs  # it only reads with one of these
        self.operands = operands  # with more operands than this, it writes
        self.lists = lists  # unless one of these is given
        self.clusters = clusters  # whether -ab means -a -b
        self.group = group  # only its listed subcommands read
        self.dash_prints = (
            dash_prints  # whether the output file `-` is stdout; for `sort -o` it is not
        )
        self.refine = refine  # for what the lists cannot say: why the call is held, or ""


class Arguments:
    def __init__(self, words: list[str], rule: Rule, *, stop_at_operand: bool = False) -> None:
        self.words = words
        self.options: list[tuple[str, str]] = []
        self.operands: list[str] = []
        self.handed_on: list[
            tuple[str, str]
        ] = []  # after `--`: options of another program, in `npm test -- --fix`
        valued = f"{rule.valued} {rule.outputs}".split()
        rest, ended = iter(words), False
        for word in rest:
            is_option = word.startswith("-") and word not in ("-", "--")
            if word == "--" and not ended:
                ended = True
            elif ended or not is_option:
                self.operands.append(word)
                if stop_at_operand:
                    self.operands += rest
                elif is_option:
                    self.handed_on += _split(word, valued, rule.clusters)
            else:
                self.options += _split(word, valued, rule.clusters)
                name = self.options[-1][0]
                if (
                    name in valued
                    and "=" not in word
                    and word.endswith(name.lstrip("-"))
                    and not self.options[-1][1]
                ):
                    self.options[-1] = (name, next(rest, ""))

    def has(self, names: str) -> bool:
        return any(name in names.split() for name, _ in self.options)

    def matching(self, names: str, *, anywhere: bool = False) -> list[tuple[str, str]]:
        """Abbreviations count, since most programs take --in for --in-place."""
        listed = names.split()
        return [
            (name, value)
            for name, value in self.options + (self.handed_on if anywhere else [])
            if name in listed
            or (name.startswith("--") and any(full.startswith(name) for full in listed))
        ]


def _split(word: str, valued: list[str], clusters: bool) -> list[tuple[str, str]]:
    if word.startswith("--") or not clusters:
        name, _, value = word.partition("=")
        return [(name, value)]
    found: list[tuple[str, str]] = []
    for at, letter in enumerate(word[1:], 2):
        if f"-{letter}" in valued:
            return [*found, (f"-{letter}", word[at:])]
        found.append((f"-{letter}", ""))
    return found
