"""The ledger's one rule, against a simple model, with real git:

No view presents a claim as holding unless its last run passed on this code, and a failure stands
until its check passes.
"""

import itertools
import shutil
import tempfile
from dataclasses import dataclass, field

import pytest
from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from tests.ledger.helpers import CI, commit, merge, shown, verify
from tests.machine import Machine

CLAIMS = ("alpha", "beta")  # the check of each is that the file of its name says "good"
claims = st.sampled_from(CLAIMS)


@dataclass
class Model:
    """What one branch knows. Each run has a number of its own, so a merge is a union of sets."""

    code: dict = field(default_factory=lambda: dict.fromkeys(CLAIMS, "good"))
    passes: set = field(default_factory=set)  # (claim, the code that it passed on)
    failures: set = field(default_factory=set)  # (claim, run)
    failed_on: set = field(default_factory=set)  # (claim, the code that it failed on)
    settled: set = field(default_factory=set)  # the failures that a later run or `retire` has seen
    # The code of each claim whose last event is surely a pass. A merge can leave that open.
    last_pass: dict = field(default_factory=dict)
    # Where each side failed on its own, a merge may keep a failure that one of them had retired.
    retired: set = field(default_factory=set)

    @property
    def failing(self):
        return {claim for claim, _ in self.failures - self.settled}

    @property
    def version(self):
        return tuple(sorted(self.code.items()))

    def may_hold(self, claim):
        return claim not in self.failing and (claim, self.version) in self.passes

    def must_hold(self, claim):
        return claim not in self.failing and self.last_pass.get(claim) == self.version

    def run(self, claim, number):
        self.settle(claim)
        if self.code[claim] == "good":
            self.passes.add((claim, self.version))
            self.last_pass[claim] = self.version
        else:
            self.failures.add((claim, number))
            self.failed_on.add((claim, self.version))

    def settle(self, claim):
        self.settled |= {failure for failure in self.failures if failure[0] == claim}
        self.last_pass.pop(claim, None)

    def take_in(self, other):
        self.passes |= other.passes
        self.failures |= other.failures
        self.failed_on |= other.failed_on
        self.settled |= other.settled
        self.retired |= other.retired
        self.last_pass = dict(self.last_pass.items() & other.last_pass.items())


class Ledgers(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.machine = Machine(tempfile.mkdtemp(), forks=True)
        self.model = Model()
        self.other_model = Model()
        self.branches = ["main", "side"]  # the one that is checked out comes first
        self.needs_repair = False
        self.run_numbers = itertools.count()

    def teardown(self):
        shutil.rmtree(self.machine.root)

    @initialize(driver=st.sampled_from(["text", "union"]))
    def begin(self, driver):
        self.machine.git("init", "-b", "main")
        self.machine.write(".gitattributes", f"ledger.md merge={driver}\n")
        for claim in CLAIMS:
            self.machine.write(claim, "good")
        self.machine.agent("ledger", "new", "task", "--goal", "It works", "--next", "Edit a.py")
        commit(self.machine)
        self.machine.git("branch", "side")

    @rule(claim=claims, content=st.sampled_from(["bad", "good"]))
    def break_or_fix(self, claim, content):
        self.machine.write(claim, content)
        self.model.code[claim] = content

    @rule(claim=claims)
    def verify(self, claim):
        self.repair_if_needed()
        code = 0 if self.model.code[claim] == "good" else 1
        verify(self.machine, claim, "--", "grep", "-q", "good", claim, code=code)
        self.model.run(claim, next(self.run_numbers))

    @rule(claim=claims)
    def break_and_verify(self, claim):
        """In one step, since a short run would otherwise seldom see a failure."""
        self.break_or_fix(claim, "bad")
        self.verify(claim)

    @precondition(lambda self: self.model.failing or self.model.last_pass)
    @rule(data=st.data())
    def retire(self, data):
        self.repair_if_needed()
        claim = data.draw(st.sampled_from(sorted({*self.model.failing, *self.model.last_pass})))
        self.machine.agent("ledger", "retire", claim, "--reason", "it is gone")
        self.model.retired.add(claim)
        self.model.settle(claim)

    @rule()
    def recheck(self):
        self.repair_if_needed()
        expected = {*self.model.failing, *self.model.last_pass}
        before = self.failure_lines()
        results = self.machine.json("ledger", "recheck", code=None)
        # The same failure on the same code is no new one, and writes nothing.
        same = {claim for claim, _ in before & self.failure_lines()}
        ran = [claim for result in results for claim in result["claims"]]
        assert expected <= set(ran)
        is_red = any(self.model.code[claim] == "bad" for claim in ran)
        self.machine.cli(*CI, code=1 if is_red else 0)
        for claim in ran:
            if claim in same:
                assert (claim, self.model.version) in self.model.failed_on
            else:
                self.model.run(claim, next(self.run_numbers))

    def failure_lines(self):
        lines = self.machine.ledger().read_text().splitlines()
        return {(claim, line) for claim in CLAIMS for line in lines if f"FAILED: {claim}" in line}

    @rule()
    def switch_branch(self):
        self.repair_if_needed()
        commit(self.machine)
        self.branches.reverse()
        self.machine.git("checkout", self.branches[0])
        self.model, self.other_model = self.other_model, self.model

    @rule()
    def merge(self):
        self.repair_if_needed()
        commit(self.machine)
        merge(self.machine, "merge", "--no-edit", self.branches[1])
        self.model.take_in(self.other_model)
        self.model.code = {claim: (self.machine.project / claim).read_text() for claim in CLAIMS}
        self.needs_repair = True

    @precondition(lambda self: self.needs_repair)
    @rule()
    def repair(self):
        self.repair_if_needed()

    def repair_if_needed(self):
        if self.needs_repair:
            self.machine.cli("repair")
            assert shown(self.machine)["state"] == "active"
            self.needs_repair = False

    @invariant()
    def only_what_passed_on_this_code_holds(self):
        data = shown(self.machine)
        holding = {each["claim"] for each in data["verified"] if each["state"] == "verified"}
        assert holding <= set(filter(self.model.may_hold, CLAIMS))
        blocking = [entry["text"] for entry in data["open"] if not entry["deferred"]]
        failing = {text.removeprefix("FAILED: ") for text in blocking}
        assert self.model.failing <= failing <= self.model.failing | self.model.retired
        if data["state"] == "conflict":
            assert self.needs_repair
            assert not holding
        else:
            assert holding >= set(filter(self.model.must_hold, CLAIMS)) - failing
        digest = self.machine.cli("digest")
        assert {claim for claim in CLAIMS if f"Verified: {claim}" in digest} == holding
        assert {claim for claim in CLAIMS if f"in task: {claim}" in digest} == failing


@pytest.mark.slow
@pytest.mark.posix
def test_the_rule_holds_through_any_history():
    quick = settings(max_examples=10, stateful_step_count=25, phases=[Phase.generate])
    run_state_machine_as_test(Ledgers, settings=quick)
