"""What a ledger says after two branches have been brought together, in each way that git has."""

import pytest

from tests.ledger.helpers import DONE, commit, merge, open_texts, shown, states, verify

WAYS = {
    "merge": ("merge", "theirs"),
    "diff3": ("-c", "merge.conflictStyle=diff3", "merge", "theirs"),
    "rebase": ("rebase", "theirs"),
    "union": ("merge", "theirs"),
    "union rebase": ("rebase", "theirs"),
}


class Branches:
    """Two branches, whose ledgers are changed by steps such as `next Edit b.py`."""

    def __init__(self, machine, way):
        self.machine = machine
        self.way = way

    def do(self, *steps):
        for step in steps:
            verb, _, text = step.partition(" ")
            if verb in ("pass", "fail"):
                self._check(text, passes=verb == "pass")
            elif verb == "open":
                self.machine.agent("ledger", "open", text, "--owner", "me")
            elif verb == "resolve":
                self.machine.agent("ledger", "resolve", text, "settled")
            elif verb == "defer":
                self.machine.agent("ledger", "defer", text, "--reason", "later")
            elif verb == "rerun":
                self.machine.write("new.py", text)
                self.machine.agent("ledger", "recheck")
            elif verb == "retire":
                self.machine.agent("ledger", "retire", text, "--reason", "gone")
            elif verb == "core":
                self.machine.agent("ledger", "core", "style", text)
            elif verb == "done":
                self.machine.agent(*DONE)
            else:
                self.machine.agent("ledger", verb, text)
        commit(self.machine)

    def _check(self, claim, *, passes):
        """The result does not depend on the code, so that only the ledger conflicts."""
        self.machine.write("../result", "exit 0" if passes else "exit 1")
        verify(self.machine, claim, "--", "sh", "../result", claim, code=0 if passes else 1)

    def join(self, ours, theirs, base=()):
        if "union" in self.way:
            self.machine.write(".gitattributes", "ledger.md merge=union\n")
        self.do(*base)
        self.machine.git("checkout", "-b", "theirs")
        self.do(*theirs)
        self.machine.git("checkout", "main")
        self.do(*ours)
        merge(self.machine, *WAYS[self.way])

    def repair(self):
        printed = self.machine.cli("repair")
        self.machine.cli("ledger", "check", "task")
        assert "Nothing to repair" in self.machine.cli("repair")
        return printed


def slow_unless_plain(way):
    return way if way == "merge" else pytest.param(way, marks=pytest.mark.slow)


@pytest.fixture(params=map(slow_unless_plain, WAYS))
def branches(request, repo):
    return Branches(repo, request.param)


def test_two_new_claims_need_nothing_more(repo, branches):
    branches.join(ours=["pass a"], theirs=["pass b"])
    branches.repair()
    assert states(repo) == {"a": "verified", "b": "verified"}
    assert open_texts(repo) == []
    repo.agent(*DONE)


@pytest.mark.parametrize("is_swapped", [False, True])
@pytest.mark.parametrize(
    ("live", "action"),
    [
        (["fail b", "next Fix b.py"], "Fix b.py"),
        (["next Edit b.py"], "Edit b.py"),
        (["fail b"], ""),
    ],
)
def test_a_task_that_one_side_ended_is_still_offered(repo, branches, live, action, is_swapped):
    sides = [["pass a", "done"], live]
    branches.join(*(reversed(sides) if is_swapped else sides))
    assert "Unfinished ledger" in repo.start(session="before").context
    branches.repair()
    assert f"Next: {action}" in repo.start(session="after").context
    assert shown(repo)["state"] == "active"
    assert open_texts(repo) == ["FAILED: b" for step in live if step == "fail b"]


def test_an_entry_from_the_other_side_keeps_an_ended_task_open(repo, branches):
    branches.join(ours=["done"], theirs=["open why"], base=["pass a"])
    branches.repair()
    assert shown(repo)["state"] == "active"


def test_a_task_stays_done_if_the_other_side_only_added_a_claim(repo, branches):
    branches.join(ours=["pass b"], theirs=["pass a", "done"])
    branches.repair()
    assert shown(repo)["state"] == "done"


@pytest.mark.parametrize("is_swapped", [False, True])
def test_a_failure_that_one_side_fixed_stays_fixed(repo, branches, is_swapped):
    sides = [["pass b", "open why"], ["fail a", "pass a"]]
    branches.join(*(reversed(sides) if is_swapped else sides), base=["fail a"])
    assert open_texts(repo) == ["why"]
    branches.repair()
    assert open_texts(repo) == ["why"]
    assert "FAILED" not in repo.ledger().read_text()


@pytest.mark.parametrize("base", [["pass a"], ["fail a"]])
def test_a_pass_clears_no_failure_that_it_has_not_seen(repo, branches, base):
    branches.join(theirs=["fail a", "pass b"], ours=["pass a"], base=base)
    branches.repair()
    assert states(repo)["a"] == "failing"


def test_a_failure_on_both_sides_stands_once(repo, branches):
    branches.join(ours=["fail a"], theirs=["fail a"])
    branches.repair()
    assert open_texts(repo) == ["FAILED: a"]


def test_an_entry_that_one_side_resolved_stays_resolved(repo, branches):
    branches.join(ours=["open new"], theirs=["resolve O1"], base=["open old"])
    branches.repair()
    assert open_texts(repo) == ["new"]


def test_next_comes_from_the_side_that_changed_it(repo, branches):
    branches.join(ours=["open a"], theirs=["open b", "next Edit b.py"])
    branches.repair()
    assert shown(repo)["next"] == "Edit b.py"
    assert sorted(open_texts(repo)) == ["a", "b"]


def test_changes_to_every_section_each_land_in_their_own(repo, branches):
    ours, theirs = ([f"core {n}", f"pass {n}", f"open {n}", f"next Edit {n}.py"] for n in "ab")
    branches.join(ours, theirs)
    assert "merge conflict" in repo.cli("ledger", "check", code=1)
    assert states(repo) == {"a": "unknown", "b": "unknown"}
    branches.repair()
    kept, other = "ba" if "rebase" in branches.way else "ab"
    assert shown(repo)["core"] == [f"- Style/conventions: {kept}", f"- Style/conventions: {other}"]
    assert list(states(repo)) == [kept, other]
    assert open_texts(repo) == [kept, other, f"The other side's Next: Edit {other}.py"]
    assert shown(repo)["next"] == f"Edit {kept}.py"
    assert repo.ledger().read_text().count("\n\n## ") == 5


def test_their_recheck_does_not_undo_our_retiring_a_claim(repo):
    branches = Branches(repo, "merge")
    branches.join(ours=["retire a"], theirs=["pass a"], base=["pass a"])
    branches.repair()
    assert states(repo) == {}


def test_the_base_is_still_known_after_git_add(repo):
    branches = Branches(repo, "merge")
    repo.agent("ledger", "open", "old", "--owner", "me")
    commit(repo)
    repo.git("branch", "theirs")
    repo.write(repo.ledger(), repo.ledger().read_text().replace("O1: old", "O1: reworded"))
    commit(repo)
    repo.git("checkout", "theirs")
    branches.do("open new")
    assert merge(repo, "merge", "main")
    repo.git("add", "-A")
    branches.repair()
    assert sorted(open_texts(repo)) == ["new", "reworded"]


def test_a_wrapped_next_is_no_union_merge(repo):
    repo.write(".gitattributes", "ledger.md merge=union\n")
    repo.write(repo.ledger(), repo.ledger().read_text() + "and its tests\n")
    repo.write(repo.ledger(), repo.ledger().read_text().replace("Edit app.py", "Edit b.py"))
    commit(repo)
    assert shown(repo)["next"] == "Edit b.py and its tests"


def test_repair_says_what_it_did(repo):
    branches = Branches(repo, "merge")
    branches.join(ours=["open a", "pass b"], theirs=["pass a", "open b"], base=["fail a"])
    assert repo.cli("repair", "--dry-run") == f"Would resolve the conflict in {repo.ledger()}.\n"
    assert branches.repair().splitlines()[:-1] == [
        f"Resolved the conflict in {repo.ledger()}. It is ready for `git add`.",
        '  Dropped "FAILED: a", which the other side had cleared.',
        "  Took 1 line of Verified from the other side.",
        "  Took 1 line of Open from the other side.",
    ]


def test_reading_neither_merges_nor_blames(repo, branches):
    branches.join(ours=["pass a", "next Edit a.py"], theirs=["pass b", "done"])
    before = repo.ledger().read_text()
    trace = repo.root / "trace"
    env = {"GIT_TRACE": str(trace)}
    for told in (
        repo.start(session="new", env=env).context,
        repo.cli("ledger", "show", env=env),
        repo.cli("ledger", "report", "--markdown", env=env),
    ):
        assert "holdover repair" in told
    assert "verified" not in states(repo).values()
    assert "git blame" not in trace.read_text()
    assert repo.ledger().read_text() == before


def test_an_entry_that_each_side_marked_keeps_both_marks(repo, branches):
    branches.join(ours=["resolve O1"], theirs=["defer O1"], base=["open old"])
    branches.repair()
    (line,) = [line for line in repo.ledger().read_text().splitlines() if ": old" in line]
    assert "| resolved: settled" in line
    assert "| deferred: later" in line


def test_a_rerun_on_each_side_leaves_the_claim_verified(repo, branches):
    branches.join(ours=["rerun same"], theirs=["rerun same", "open why"], base=["pass a"])
    branches.repair()
    assert states(repo) == {"a": "verified"}
    assert "union" in branches.way or repo.ledger().read_text().count("ran again") == 1


def test_a_wrapped_ending_under_union_is_mended_and_stays_done(repo):
    repo.write(".gitattributes", "ledger.md merge=union\n")
    ending = "Done (2026-01-02): all,\nand more"
    repo.write(repo.ledger(), repo.ledger().read_text().replace("Edit app.py", ending))
    repo.cli("repair")
    assert shown(repo)["state"] == "done"
