"""The job's two promises, under any sequence of runs, orders and obstacles."""

from dataclasses import replace

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule

from holdover.jobs import machine
from holdover.jobs.machine import Reason, Result, Situation, Status

ENDINGS = [
    ("finished", ""),
    ("finished", "no_hooks"),
    ("held", "gate"),
    *[("failed", cause) for cause in ("api_error", "usage_limit", "not_logged_in", "exit_code")],
    *[("failed", cause) for cause in ("unexplained", "no_hooks", "not_started")],
    *[("cut_off", cause) for cause in ("time_limit", "max_turns", "signal", "budget", "unseen")],
]
TASKS = st.sampled_from(["none", "active", "waiting", "ended"])


class Job(RuleBasedStateMachine):
    """Plays the world, and keeps its own account of whether a person wants work done."""

    def __init__(self):
        super().__init__()
        self.now = 1_000.0
        self.status = Status()
        self.seen = Situation()
        self.is_wanted = False
        self.fruitless_runs = 0

    def look(self, **changes):
        seen = replace(self.seen, **changes)
        if 0 < seen.obstacle.until <= self.now:
            seen = replace(seen, obstacle=Reason())
        self.seen = replace(seen, has_questions=seen.has_questions or seen.tasks == "waiting")
        self.status = machine.between_runs(self.status, self.seen, self.now)
        if self.status.state == "done" and not self.seen.order:
            self.is_wanted = False

    @rule(key=st.sampled_from(["first_time", "forced", "answered", "ledger_order"]))
    def a_person_orders(self, key):
        self.is_wanted = True
        self.look(order=Reason(key))

    @precondition(lambda self: machine.question(self.status, self.now))
    @rule(goes_on=st.booleans())
    def a_person_answers_its_question(self, goes_on):
        self.is_wanted = goes_on
        self.fruitless_runs = 0
        self.status = machine.ended_by_user(self.now)
        if goes_on:
            self.status = machine.ordered(Reason("told_to_go_on"), self.now)
        self.look(order=Reason())

    @rule(tasks=TASKS, has_questions=st.booleans())
    def git_or_a_chat_changes_its_files(self, tasks, has_questions):
        if self.status.cause.key == "questions":
            self.fruitless_runs = 0
        self.look(tasks=tasks, has_questions=has_questions)

    @rule(key=st.sampled_from(["", "person", "cap", "branch", "merge", "unapproved", "budget"]))
    def an_obstacle_comes_or_goes(self, key):
        self.look(obstacle=Reason(key, until=self.now + 1_800 if key in ("person", "cap") else 0))

    @rule(seconds=st.sampled_from([60, 3_600, 86_400]))
    def time_passes(self, seconds):
        self.now += seconds
        self.look()

    @precondition(lambda self: machine.is_due(self.status, self.seen, self.now))
    @rule(
        ending=st.sampled_from(ENDINGS),
        resets_in=st.sampled_from([-60, 600, 400_000]),
        has_progress=st.booleans(),
        refused=st.sampled_from(["", "npm install"]),
        files_unknown=st.booleans(),
        tasks=TASKS,
        ended_task=st.sampled_from(["", "", "done", "abandoned"]),
        has_questions=st.booleans(),
    )
    def it_runs(self, ending, resets_in, has_progress, tasks, has_questions, **facts):
        assert self.is_wanted
        assert not self.seen.obstacle
        how, key = ending
        cause = Reason(key, until=self.now + resets_in if key == "usage_limit" else 0)
        run = Result(how, cause, has_progress or bool(facts["ended_task"]), **facts)
        if self.seen.order or run.has_progress:
            self.fruitless_runs = 0
        self.status = machine.starting(self.status, self.seen, self.now)
        self.seen = Situation(tasks, has_questions or tasks == "waiting")
        self.status = machine.after_run(self.status, run, self.seen, self.now)
        if key in ("api_error", "usage_limit") and not run.ended_task:
            assert self.status.state != "needs_you"
        elif not run.has_progress:
            self.fruitless_runs += 1
        if self.status.state == "done":
            assert tasks == "ended" or (tasks == "none" and how == "finished")
        self.look()

    @invariant()
    def an_unfinished_job_has_a_question_or_a_time(self):
        status = self.status
        if not self.is_wanted or machine.is_due(status, self.seen, self.now):
            return
        waits_for_answers = status.cause.key == "questions" and self.seen.has_questions
        times = [status.cause.until, status.obstacle.until]
        if status.obstacle:
            times.append(machine.asks_at(status))
        assert machine.question(status, self.now) or waits_for_answers or max(times) > self.now

    @invariant()
    def it_does_not_spend_for_ever_on_nothing(self):
        assert self.fruitless_runs <= machine.MOST_FAILURES * machine.MOST_IDLE_RUNS


TestJob = Job.TestCase
TestJob.settings = settings(max_examples=200, stateful_step_count=40)
