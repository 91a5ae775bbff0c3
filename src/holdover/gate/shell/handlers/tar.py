"""tar passes when it lists, compares, or extracts to stdout."""

from holdover.gate.shell.judge import Judge
from holdover.gate.shell.tables import Arguments, Rule
from holdover.gate.verdict import Held

_TAR = Rule(
    """-c -r -u -A --create --append --update --delete --concatenate --catenate -I
    --use-compress-program -F --to-command --checkpoint-action --index-file --info-script
    --new-volume-script --rsh-command --volno-file -g --listed-incremental""",
    valued="-f -C -T -X --file",
    needs="-t --list -O --to-stdout -d --diff",
)


def check(judge: Judge, name: str, words: list[str]) -> None:
    if words and not words[0].startswith("-"):
        words = [*_as_options(words[0]), *words[1:]]
    arguments = Arguments(words, _TAR)
    judge.check_options(_TAR, arguments, words)
    if not arguments.has(_TAR.needs):
        raise Held("it only reads with -t")


def _as_options(letters: str) -> list[str]:
    """The `tzf` of `tar tzf FILE`, without the letters that take their value from a later word."""
    return [f"-{letter}" for letter in letters if letter not in "fCTX"]
