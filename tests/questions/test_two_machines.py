"""Two machines work on one registry and sync it in any order. Nothing may be lost.

The model only remembers what was done where, and what had been seen when it was done.
"""

import itertools
import shutil
import subprocess
import tempfile
from dataclasses import dataclass, replace
from pathlib import Path
from unittest import mock

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule

from holdover.core import project as projects
from holdover.core.merge import Mender
from holdover.questions import actions, repair
from holdover.questions import registry as registries
from holdover.questions.registry import RegistryFile, settled

SIDES = st.sampled_from([0, 1])
CHOICE = st.integers(0, 5)


@dataclass(frozen=True, eq=False)
class Step:
    key: str
    kind: str
    text: str
    past: frozenset
    result: tuple  # how the question stood right afterwards


def standing(entry):
    return entry.state, entry["answer"], entry["question"], entry["context"], entry.options


def all_text(entry):
    return "\n".join(value for name in entry.values for value in entry.all_of(name))


class Side:
    def __init__(self, folder):
        self.memory = folder
        self.file = RegistryFile(replace(projects.find(str(folder.parent)), memory=str(folder)))
        self.registry = Path(self.file.project.registry)
        self.steps = frozenset()

    def questions(self):
        registry = self.file.load()
        return [entry for entry in registry.open if entry.waits_for_user] + settled(registry)

    def pick(self, choice, *states):
        found = [entry for entry in self.questions() if entry.state in states]
        found.sort(key=lambda entry: entry.number)
        return found[choice % len(found)] if found else None

    def did(self, kind, entry, text=""):
        self.steps |= {Step(entry.key, kind, text, self.steps, standing(entry))}

    def files(self):
        return {path.name: path.read_text() for path in self.memory.glob("user-*.md")}

    def latest(self, key, *kinds):
        """The steps that no later one of those kinds has seen."""
        steps = [
            step for step in self.steps if step.key == key and (step.kind in kinds or not kinds)
        ]
        return [step for step in steps if not any(step in other.past for other in steps)]


class TwoMachines(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.root = Path(tempfile.mkdtemp()).resolve()
        self.sides = [Side(self.root / "laptop"), Side(self.root / "server")]
        self.snapshots = []
        self.serial = itertools.count()
        self.small_archive = mock.patch.object(registries, "KEPT", 1)
        self.small_archive.start()

    def teardown(self):
        self.small_archive.stop()
        shutil.rmtree(self.root)

    def fresh(self, word):
        return f"{word} {next(self.serial)}."

    @initialize()
    def share_two_questions(self):
        self.ask(0, "Deploy now?")
        self.ask(0, "Refund it?")
        self.sync(1, "copy")

    @rule(at=SIDES, words=st.sampled_from(["Deploy now?", "Refund it?", "Which port?"]))
    def ask(self, at, words):
        context = self.fresh("release")
        values = {"question": [words], "context": [context], "expect": ["a"], "done_when": ["b"]}
        entry, _ = actions.file_question(self.sides[at].file, values, lane="")
        self.sides[at].did("context", entry, context)

    @rule(at=SIDES, choice=CHOICE, name=st.sampled_from(["question", "context", "option"]))
    def update(self, at, choice, name):
        side = self.sides[at]
        text = self.fresh(name)
        if entry := side.pick(choice, "open"):
            values = {name: [*entry.options, text] if name == "option" else [text]}
            side.did(name, actions.put_again(side.file, entry.id, values), text)

    @rule(at=SIDES, choice=CHOICE, text=st.sampled_from(["no", "not sure", "yes"]))
    def answer(self, at, choice, text):
        side = self.sides[at]
        if entry := side.pick(choice, "open", "answered"):
            entry = actions.answer(side.file, entry, text, "terminal", self.fresh("window"))
            side.did("answer", entry, text)

    @rule(at=SIDES, choice=CHOICE)
    def reopen(self, at, choice):
        side = self.sides[at]
        if entry := side.pick(choice, "answered", "closed", "dropped"):
            side.did("reopen", actions.put_again(side.file, entry.id, {}))

    @rule(at=SIDES, choice=CHOICE)
    def close(self, at, choice):
        side = self.sides[at]
        if entry := side.pick(choice, "answered"):
            side.did("close", actions.close(side.file, entry, command="true"))

    @rule(at=SIDES, choice=CHOICE)
    def drop(self, at, choice):
        side = self.sides[at]
        reason = self.fresh("reason")
        if entry := side.pick(choice, "open", "answered"):
            side.did("drop", actions.drop(side.file, entry, reason), reason)

    @rule(at=SIDES, how=st.sampled_from(["copy", "theirs wins", "markers"]))
    def sync(self, at, how):
        other = self.sides[1 - at]
        self.snapshots.append((other.files(), other.steps))
        self.take_in(self.sides[at], *self.snapshots[-1], how)

    @precondition(lambda self: self.snapshots)
    @rule(at=SIDES, choice=CHOICE)
    def a_stale_copy_turns_up(self, at, choice):
        self.take_in(self.sides[at], *self.snapshots[choice % len(self.snapshots)], "copy")

    def take_in(self, side, files, steps, how):
        side.memory.mkdir(exist_ok=True)
        for name, text in files.items():
            path = side.memory / name
            copy = path.with_name(f"{path.stem} 2.md")
            copy.write_text(text)
            if how == "theirs wins" and path.exists():
                copy.write_text(path.read_text())
                path.write_text(text)
            elif how == "markers" and path == side.registry and path.exists():
                subprocess.run(["git", "merge-file", path, "/dev/null", copy], check=False)
                copy.unlink()
        mender = Mender(lambda text: None, dry_run=False)
        repair.mend(side.file.project, mender)
        assert mender.left == []
        side.steps |= steps
        for entry in side.questions():
            self.check_merge(side, entry)

    def check_merge(self, side, entry):
        latest = side.latest(entry.key)
        if len(latest) == 1:
            assert standing(entry) == latest[0].result
            return
        decisions = side.latest(entry.key, "answer", "drop", "reopen", "merge")
        answers = {step.text for step in decisions if step.kind == "answer"}
        if len(answers) > 1:
            assert entry.waits_for_user
        if entry["answer"]:
            assert standing(entry)[1:] in [step.result[1:] for step in latest]
        side.did("merge", entry)

    @invariant()
    def nothing_is_lost(self):
        for side in self.sides:
            questions = side.questions()
            assert sorted(entry.key for entry in questions) == sorted({s.key for s in side.steps})
            for entry in questions:
                self.check_accounted_for(side, entry)

    @invariant()
    def each_open_question_has_its_own_id(self):
        for side in self.sides:
            assert side.file.load().ambiguous == set()

    def check_accounted_for(self, side, entry):
        own = [step for step in side.steps if step.key == entry.key]
        said = [entry["answer"], entry["dropped"], *entry.all_of("earlier")]
        for step in own:
            if step.kind in ("answer", "drop"):
                assert step.text in [text.partition(" (")[0] for text in said]
        wordings = [step for step in own if step.kind == "option"]
        wordings += side.latest(entry.key, "question") + side.latest(entry.key, "context")
        assert [step.text for step in wordings if step.text not in all_text(entry)] == []


TestTwoMachines = pytest.mark.slow(TwoMachines.TestCase)
TestTwoMachines.settings = settings(max_examples=20, stateful_step_count=25)
