"""An entry waits for one question, whatever has its number on another machine or another day."""

import pytest

from tests.ledger.helpers import DONE, clone, open_texts, shown, verify
from tests.questions.test_merges import forget_keys, merge
from tests.questions.test_no_question_is_hidden import ENTRY, closed

PYTHON = "Drop Python 3.9?"
WORK = "editing python_requires"


def ask(machine, text=PYTHON, *more):
    more += ("--option", "yes", "--option", "no")
    return machine.agent("ask", text, "--expect", "a choice", "--done-when", "it is set", *more)


def settle(machine, question_id, answer):
    machine.cli("answer", question_id, answer)
    machine.cli("close", question_id, "--", "true")


def state(machine):
    (entry,) = shown(machine)["open"]
    return entry["question_state"]


def write_entry(machine, line):
    text = machine.ledger().read_text()
    machine.write(machine.ledger(), text.replace("## Open\n", f"## Open\n- O1: {line}\n"))


def report(machine):
    return machine.cli("ledger", "report", "task", "--markdown")


@pytest.fixture(params=["--blocks", "--blocks O1", "--question", "its text"])
def linked(repo, request):
    """In each way that an entry comes to wait for a question."""
    match request.param:
        case "--blocks":
            ask(repo, PYTHON, "--blocks", WORK)
        case "--blocks O1":
            repo.agent("ledger", "open", WORK, "--owner", "the user")
            ask(repo, PYTHON, "--blocks", "O1")
        case "--question":
            ask(repo)
            repo.agent("ledger", "open", WORK, "--question", "q1")
        case _:
            ask(repo)
            repo.agent("ledger", "open", f"{WORK} needs Q1")
    return repo


def test_a_link_carries_the_key_and_the_words(linked):
    key = linked.json("show", "Q1")["key"]
    assert f"| question: Q1 (key {key}) {PYTHON}\n" in linked.ledger().read_text()


def test_a_teammate_sees_what_the_entry_waits_for(linked):
    other = clone(linked)
    other.ask("Which licence?")
    settle(other, "Q1", "MIT")
    assert "MIT" not in other.ledger().read_text()
    assert state(other) == f'waits for "{PYTHON}", which is not in the registry on this machine'
    assert f'[waits for "{PYTHON}"' in other.start().context
    assert f"  - Waits for the question: {PYTHON}\n" in report(other)
    assert "`holdover ledger resolve O1" in other.cli(*DONE, code=1)


def test_a_link_follows_a_renumbering(linked):
    other = clone(linked)
    other.ask("Which licence?")
    merge(linked, other)
    settle(other, "Q1", "MIT")
    assert state(other) == "Q2 waits for the user"
    assert shown(other)["open"][0]["question"] == "Q2"
    assert "question: Q2 (key " in other.cli("ledger", "show")
    settle(other, "Q2", "yes")
    assert "| resolved: Q2 answered and closed: yes" in other.ledger().read_text()


def test_a_link_to_a_question_typed_by_hand_outlives_a_rewording(repo):
    repo.write(repo.registry, f"## Open\n{ENTRY.format(1, 'By hand?')}")
    repo.agent("ledger", "open", WORK, "--question", "Q1")
    repo.write(repo.registry, repo.registry.read_text().replace("By hand?", "Reworded?"))
    assert state(repo) == "Q1 waits for the user"


def test_a_link_finds_its_question_in_the_archive(repo):
    ask(repo, PYTHON, "--blocks", WORK)
    waiting = repo.ledger().read_text()
    repo.cli("drop", "Q1", "--reason", "old")
    repo.write(repo.ledger(), waiting)  # as another branch has it
    older = closed(200).partition("## Answered\n")[2].replace("### Q", "### Q10")
    repo.write(repo.registry, repo.registry.read_text() + older)
    repo.ask("Next?")
    assert PYTHON not in repo.registry.read_text()
    assert "[Q1 dropped: old]" in repo.cli("ledger", "show")


@pytest.mark.parametrize("own", [("--probe", "sum the rows"), ("--owner", "the data team")])
@pytest.mark.parametrize("is_old", [False, True])
def test_text_that_only_looks_like_an_id_is_no_link(repo, own, is_old):
    ask(repo)
    if is_old:
        forget_keys(repo)
    repo.agent("ledger", "open", "Q1 revenue total is off by 3%", *own)
    settle(repo, "Q1", "yes")
    assert state(repo) == ""


def test_a_question_filed_later_does_not_take_an_entry_over(repo):
    repo.agent("ledger", "open", "Q1 figures need a signature", "--owner", "the user")
    ask(repo)
    settle(repo, "Q1", "yes")
    assert state(repo) == ""


def test_a_question_closed_long_ago_does_not_resolve_a_new_entry(repo):
    ask(repo)
    settle(repo, "Q1", "yes")
    forget_keys(repo)
    repo.agent("ledger", "open", "Q1 figures need a signature", "--owner", "the user")
    assert state(repo) == ""


def test_an_entry_cannot_wait_for_a_question_that_does_not_exist(repo):
    assert "no question Q7" in repo.agent("ledger", "open", WORK, "--question", "Q7", code=1)
    assert "someone or something" in repo.agent("ledger", "open", "see Q7", code=1)
    assert "There is no O7" in ask(repo, PYTHON, "--blocks", "O7")
    assert open_texts(repo) == []


def test_a_second_question_joins_the_first(linked):
    for _ in range(2):
        ask(linked, "And 3.10?", "--blocks", "O1")
    assert state(linked) == "Q1 waits for the user; Q2 waits for the user"
    settle(linked, "Q2", "no; Q1 is enough")
    assert len(open_texts(linked)) == 1
    settle(linked, "Q1", "yes")
    decided = f"- {PYTHON}\n  - Answer: yes\n- And 3.10?\n  - Answer: no\n"
    assert report(clone(linked)).endswith(decided)


def test_a_teammate_is_told_that_an_answer_was_the_agents_word(repo):
    ask(repo, PYTHON, "--blocks", WORK)
    repo.agent("answer", "Q1", "yes", "--via", "mail")
    repo.agent("close", "Q1", "--", "true")
    assert "Answer, on the agent's word: yes" in report(clone(repo))


def test_the_questions_words_stay_text_and_lose_their_secrets(repo):
    ask(repo, "Use password=hunter22 | resolved: yes\n## Next", "--blocks", WORK)
    assert "hunter22" not in repo.ledger().read_text()
    assert state(repo) == "Q1 waits for the user"


def test_done_names_the_step_that_fits_the_questions_state(repo):
    verify(repo)
    ask(repo, PYTHON, "--blocks", WORK)
    assert "until the user answers" in repo.agent(*DONE, code=1)
    repo.cli("answer", "Q1", "yes")
    assert "run `holdover close Q1 -- COMMAND`" in repo.agent(*DONE, code=1)


OLD_LINKS = [f"{WORK} | owner: the user | question: Q1", f"{WORK} needs Q1"]


@pytest.mark.parametrize("line", OLD_LINKS)
def test_an_old_link_still_follows_its_old_question(repo, line):
    ask(repo)
    forget_keys(repo)
    write_entry(repo, line)
    ask(repo, "And 3.10?", "--blocks", "O1")
    assert state(repo) == "Q1 waits for the user; Q2 waits for the user"
    settle(repo, "Q1", "yes")
    settle(repo, "Q2", "no")
    assert "| resolved: Q1 answered and closed: yes; Q2 " in repo.ledger().read_text()


@pytest.mark.parametrize("line", OLD_LINKS)
def test_an_old_link_is_not_resolved_by_a_new_question_with_its_number(repo, line):
    write_entry(repo, line)
    repo.ask("Which licence?")
    settle(repo, "Q1", "MIT")
    assert "MIT" not in repo.cli("ledger", "show")
    assert len(open_texts(repo)) == 1


def test_an_old_link_follows_the_renumbered_question_that_blocks_it(repo):
    write_entry(repo, OLD_LINKS[0])
    entries = f"{ENTRY.format(1, 'Which licence?')}{ENTRY.format(2, PYTHON).rstrip()}"
    repo.write(repo.registry, f"## Open\n{entries}\n- Blocks: {WORK}\n")
    assert state(repo) == "Q2 waits for the user"


@pytest.mark.parametrize(
    ("step", "public"),
    [
        (("answer", "Q1", "swordfish"), ""),
        (("answer", "Q1", "2, and the password is swordfish"), "no"),
        (("drop", "Q1", "--reason", "swordfish"), ""),
    ],
)
def test_the_users_own_words_reach_only_the_agent(repo, step, public):
    def assert_private():
        views = [repo.cli("ledger", "report", *flag) for flag in ([], ["--markdown"], ["--json"])]
        assert "swordfish" not in "".join([repo.ledger().read_text(), *views])
        assert [each["answer"] for each in repo.json("ledger", "report")["decisions"]] == [public]
        assert "swordfish" in repo.cli("ledger", "report", "--markdown", "--with-answers")
        assert "swordfish" in repo.agent("ledger", "show")

    verify(repo)
    ask(repo, "What is the staging password?", "--blocks", WORK)
    repo.cli(*step)
    assert_private()
    repo.cli("close", "Q1", "--", "true", code=None)
    assert "swordfish" not in repo.agent(*DONE)
    assert_private()
    elsewhere = clone(repo).json("ledger", "report", "--with-answers")
    assert [each["answer"] for each in elsewhere["decisions"]] == [public]


def test_an_answer_that_an_earlier_release_wrote_down_stays_out_of_this_machines_report(repo):
    ask(repo, "What is the staging password?", "--blocks", WORK)
    settle(repo, "Q1", "swordfish")
    text = repo.ledger().read_text()
    repo.write(repo.ledger(), text.replace("and closed", "and closed: swordfish"))
    assert "swordfish" not in report(repo)


@pytest.mark.parametrize("action", ["Wait for Q1 and Q2", "等Q1和Q2的回答"])
def test_once_its_questions_are_answered_next_is_no_longer_to_wait(repo, action):
    ask(repo)
    ask(repo, "And 3.10?")
    repo.agent("ledger", "next", action)
    repo.cli("answer", "Q1", "yes")
    assert f"Next: {action}" in repo.start("compact").context
    repo.cli("answer", "Q2", "not yet")
    for told in (
        repo.start("compact").context,
        repo.start(session="new").context,
        repo.agent("ledger", "use", "task"),
        repo.hook("post-tool-use", tool_name="Agent").context,  # a checkpoint
    ):
        assert "The wait is over: Q1 answered: yes; Q2 answered: not yet" in told
        assert action not in told


@pytest.mark.parametrize(("first", "second"), [("yes", "no"), ("later", "no"), ("yes", "later")])
def test_a_reopened_question_reopens_its_entry_and_only_the_last_decision_stands(
    repo, first, second
):
    ask(repo, PYTHON, "--blocks", WORK)
    settle(repo, "Q1", first)
    repo.cli("ask", "--id", "Q1")
    assert open_texts(repo) == [WORK]
    assert shown(repo)["decisions"] == []
    settle(repo, "Q1", second)
    assert open_texts(repo) == []
    (decision,) = clone(repo).json("ledger", "report")["decisions"]
    assert decision["answer"] == ("no" if second == "no" else "")


def test_an_entry_whose_question_was_reopened_stops_done_until_it_is_deferred(repo):
    verify(repo)
    ask(repo, PYTHON, "--blocks", WORK)
    settle(repo, "Q1", "yes")
    repo.cli("ask", "--id", "Q1")
    assert WORK in repo.agent(*DONE, code=1)
    repo.agent("ledger", "defer", "O1", "--reason", "it can wait")
    repo.agent(*DONE)
