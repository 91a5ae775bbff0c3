"""The git and gh calls that each errand needs. None of them edits a file by hand, forces a push or discards work."""

from __future__ import annotations

from holdover.gate.shell.options import Arguments, Rule
from holdover.gate.shell.script import UNKNOWN

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from holdover.gate.verdict import Errand

_COMMIT_VALUES = "-m --message -F --file -C -c --author --date --trailer"
_STAGE = {
    "git add": Rule("-e --edit"),
    "git rm": Rule(needs="--cached"),
    "git restore": Rule("-W --worktree -s --source", needs="-S --staged"),
}
_COMMIT = _STAGE | {"git commit": Rule("--amend -n --no-verify", valued=_COMMIT_VALUES)}
_PUSH = {
    "git push": Rule(
        "-f --force --force-with-lease --force-if-includes -d --delete --mirror --prune --no-verify --exec "
        "--receive-pack",
        valued="-o --push-option",
    )
}
_DISCARDS = "-f --force --discard-changes -B -C --force-create -m --merge -p --patch --orphan"
_BRANCH = {
    "git checkout": Rule(_DISCARDS, needs="-b"),
    "git switch": Rule(_DISCARDS, needs="-c --create"),
    "git branch": Rule("-d -D -m -M -c -C -f --delete --move --copy --force"),
}
_CREATE_PR = Rule(
    valued="-t --title -b --body -F --body-file -B --base -H --head -l --label -r --reviewer -a"
)
_RULES: dict[Errand, dict[str, Rule]] = {
    "stage": _STAGE,
    "commit": _COMMIT,
    "amend": _STAGE | {"git commit": Rule("-n --no-verify", valued=_COMMIT_VALUES)},
    "push": _PUSH,
    "branch": _BRANCH,
    "pull request": _COMMIT | _BRANCH | _PUSH | {"gh pr create": _CREATE_PR},
    "merge": {
        "gh pr merge": Rule("--admin -d --delete-branch", valued="-t --subject -b --body"),
        "git merge": Rule("--abort -s --strategy -X --strategy-option --no-verify", valued="-m"),
        "git switch": Rule(_DISCARDS),
    },
    "pull": {"git pull": Rule("-f --force -s --strategy -X --strategy-option --upload-pack")},
}
COMMANDS = frozenset(name for rules in _RULES.values() for name in rules)


def covers(errands: Sequence[str], name: str, words: list[str]) -> bool:
    return any(
        _fits(name, rules[name], words)
        for errand, rules in _RULES.items()
        if errand in errands and name in rules
    )


def _fits(name: str, rule: Rule, words: list[str]) -> bool:
    """A message may be computed, as `-m "$(cat <<EOF …)"` is. Of a push, `+ref` forces and `:ref` deletes."""
    arguments = Arguments(words, rule)
    is_odd_push = name == "git push" and any(
        word.startswith(("+", ":")) for word in arguments.operands
    )
    is_unknown = any(UNKNOWN in option for option, _ in arguments.options)
    return not (arguments.matching(rule.writes) or is_odd_push or is_unknown) and (
        not rule.needs or arguments.has(rule.needs)
    )
