"""The git and gh calls that each errand needs.

None of them edits a file by hand, forces a push or discards work: here a rule's `writes` are the
options that go beyond the errand.
"""

from collections.abc import Sequence

from holdover.gate.shell.argv import Arguments, Rule
from holdover.gate.shell.script import UNKNOWN
from holdover.gate.verdict import Errand

_COMMIT_VALUED = "-m --message -F --file -C -c --author --date --trailer"
_DISCARDING = "-f --force --discard-changes -B -C --force-create -m --merge -p --patch --orphan"

_STAGE = {
    "git add": Rule("-e --edit"),
    "git rm": Rule(needs="--cached"),
    "git restore": Rule("-W --worktree -s --source", needs="-S --staged"),
}
_COMMIT = _STAGE | {"git commit": Rule("--amend -n --no-verify", valued=_COMMIT_VALUED)}
_AMEND = _STAGE | {"git commit": Rule("-n --no-verify", valued=_COMMIT_VALUED)}
_PUSH = {
    "git push": Rule(
        """-f --force --force-with-lease --force-if-includes -d --delete --mirror --prune
        --no-verify --exec --receive-pack""",
        valued="-o --push-option",
    )
}
_BRANCH = {
    "git checkout": Rule(_DISCARDING, needs="-b"),
    "git switch": Rule(_DISCARDING, needs="-c --create"),
    "git branch": Rule("-d -D -m -M -c -C -f --delete --move --copy --force"),
}
_CREATE_PULL_REQUEST = {
    "gh pr create": Rule(
        valued="-t --title -b --body -F --body-file -B --base -H --head -l --label -r --reviewer -a"
    )
}
_MERGE = {
    "gh pr merge": Rule("--admin -d --delete-branch", valued="-t --subject -b --body"),
    "git merge": Rule("--abort -s --strategy -X --strategy-option --no-verify", valued="-m"),
    "git switch": Rule(_DISCARDING),
}
_PULL = {"git pull": Rule("-f --force -s --strategy -X --strategy-option --upload-pack")}

_RULES: dict[Errand, dict[str, Rule]] = {
    "stage": _STAGE,
    "commit": _COMMIT,
    "amend": _AMEND,
    "push": _PUSH,
    "branch": _BRANCH,
    "pull request": _COMMIT | _BRANCH | _PUSH | _CREATE_PULL_REQUEST,
    "merge": _MERGE,
    "pull": _PULL,
}
COMMANDS = frozenset(name for rules in _RULES.values() for name in rules)


def covers(errands: Sequence[str], name: str, words: list[str]) -> bool:
    """Whether one of these errands needs the call."""
    return any(
        _stays_within(rules[name], name, words)
        for errand, rules in _RULES.items()
        if errand in errands and name in rules
    )


def _stays_within(rule: Rule, name: str, words: list[str]) -> bool:
    """An option's value may be computed, as in `-m "$(cat <<EOF …)"`. Its name may not."""
    arguments = Arguments(words, rule)
    if arguments.matching(rule.writes):
        return False
    if any(UNKNOWN in option for option, _ in arguments.options):
        return False
    if name == "git push" and any(ref.startswith(("+", ":")) for ref in arguments.operands):
        return False  # +ref forces, and :ref deletes
    return not rule.needs or arguments.has(rule.needs)
