"""A failure that a script would hide is made to count, or the script is refused."""

import shlex
import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st

from holdover.core import exit_status, output_checks, runner
from holdover.errors import HoldoverError
from tests.ledger.helpers import verify, verify_arguments

# In each script, `./t` is the check.
FAIR = [
    "./t",
    "cd . && ./t > log 2>&1 && echo ok",
    "echo begun; rm -f log || true; ./t",
    "./t | grep -q good",
    "cd . && ./t 2>&1 | tail -1 | grep -Eq good",
    "./t || exit 1; echo ok",
    "./t || exit $?; echo ok",
    "./t || { echo broken >&2; exit 1; }",
    "./t || ./t --again",
    "./t; exit $?",
    "./t; test $? -eq 0",
    "./t; rc=$?; ls; exit $rc",
    "./t; if [ $? -ne 0 ]; then echo broken; exit 1; fi",
    "if ./t; then echo ok; else exit 1; fi",
    "if [ -f t ]; then ./t; fi",
    "for n in 1 2; do ./t || exit 1; done",
    "./t && exit 0; exit 1",
    "set -eu; ./t; echo ok",
    'test "$(./t)" = good',
    "./t & wait $!",
    "yes | ./t",
    'export A=$(pwd) B="$(mktemp -u)"; ./t',
    'out=$(./t) && echo "$out" | grep -q good',
    "find t -exec ./t {} +",
    r"find t -name absent -exec rm {} \; && ./t",
    "echo 好; ./t # é",
]
MADE_TO_COUNT = [
    "./t 2>&1 | tail -5",
    "cd . && ./t 2>&1 | tee log",
    "./t | grep -E 'good|bad'",
    "./t; echo done",
    "./t\necho exit $?",
    "./t; exit 0",
    "./t; ls",
    "./t; echo done; exit $?",
    "./t; rc=$?; echo $rc",
    "./t | cat; exit $?",
    "(./t; true)",
    "{ ./t; echo; } | tail -1",
    "out=$(./t); echo $out",
    "for n in 1 2; do ./t; echo $n; done",
    "./t | grep -q good; echo ok",
    "./t <<END | tail -1\ntext\nEND",
    "f() { ./t; echo; }; f",
    "case x in x) ./t; echo;; esac",
]
REFUSED = [
    "./t || true",
    "./t || :",
    "./t || exit 0",
    "./t || cat t",
    "./t || { echo broken; exit $?; }",
    "./t && echo ok || echo broken",
    "./t && echo ok; echo done",
    "./t | grep -q good || true",
    "./t || echo good 2>&1 | grep -q good",
    "./t <<END || true\ntext\nEND",
    "if ./t; then echo ok; else echo broken; fi",
    "set +e; ./t; echo done",
    "echo $(./t)",
    ": $(./t)",
    "export out=$(./t)",
    'f() { local out="$(./t)"; }; f',
    "tail -1 <(./t)",
    "wc -l < <(./t)",
    'cat <<< "$(./t)"',
    r"find . -name t -exec {} \;",
    "cd . && find . -execdir ./t ';'",
    "./t &",
    "./t & wait",
    "trap 'exit 0' EXIT; ./t",
    "sh -c './t | tail'",
    "eval './t || true'",
    "./t || true )",
]
# Here `./t` may fail, since it is what it prints that is tested.
OUTPUT_CHECKS = [
    "./t 2>&1 | grep -q t",
    "! ./t | grep -q FAIL",
    "! ./t 2>/dev/null | tail -1 | grep -q FAIL",
    "cd . && A=1 ./t 2>&1 | grep -q t",
    "(./t; echo t) | grep -q t",
    "! ./t <<END | grep -q FAIL\ntext\nEND",
    "./t 2>&1 <<END | grep -q t\ntext\nEND",
    "echo 好; env ./t 2>&1 | grep -q t",
    'test "$(./t)" != FAIL',
    '[ "$(./t)" != FAIL ]',
]


def exit_code(argv, folder, *, passes):
    check = folder / "t"
    check.write_text("#!/bin/sh\necho good\n" if passes else "#!/bin/sh\necho bad; exit 3\n")
    check.chmod(0o755)
    return subprocess.run(argv, cwd=folder, capture_output=True, input=b"").returncode


@pytest.mark.parametrize("script", FAIR)
def test_a_fair_script_runs_as_it_is(script):
    assert exit_status.strict_form(["sh", "-c", script]) == ["sh", "-c", script]


@pytest.mark.parametrize("script", FAIR + MADE_TO_COUNT)
def test_the_checks_status_is_the_scripts(tmp_path, script):
    argv = exit_status.strict_form(["sh", "-c", script])
    assert exit_code(argv, tmp_path, passes=True) == 0
    assert exit_code(argv, tmp_path, passes=False) != 0


@pytest.mark.parametrize("script", REFUSED)
def test_a_script_that_no_option_can_mend_is_refused(script):
    with pytest.raises(HoldoverError, match="could exit 0 although"):
        exit_status.strict_form(["bash", "-c", script])


@pytest.mark.parametrize(
    ("shell", "strict"),
    [
        ("env A=1 /bin/sh -c", "env A=1 bash -o pipefail -c"),
        ("timeout 9 bash --norc -lc", "timeout 9 bash --norc -o pipefail -lc"),
        ("docker run image bash -ec", "docker run image bash -o pipefail -ec"),
        ("bash -euo pipefail -c", "bash -euo pipefail -c"),
    ],
)
def test_the_shell_is_found_behind_wrappers_and_options(shell, strict):
    assert exit_status.strict_form([*shell.split(), "a | b"]) == [*strict.split(), "a | b"]


@pytest.mark.parametrize("shell", ["sh", "bash"])
@pytest.mark.parametrize("script", [*OUTPUT_CHECKS, "! ./t"])
def test_a_program_that_may_fail_must_be_there(tmp_path, shell, script):
    def run():
        return runner.run([shell, "-c", script], cwd=tmp_path)

    assert run().exit_code == 127
    (tmp_path / "t").write_text("#!/bin/sh\necho it failed; exit 1\n")
    assert run().exit_code == 127
    (tmp_path / "t").chmod(0o755)
    assert run().exit_code == 0
    assert run().command == runner.as_typed([shell, "-c", script])


@pytest.mark.parametrize(
    "command",
    [
        "sh -c 'yes | grep -q y'",
        "sh -c 'seq 1000000 | grep -q 1'",
        "sh -c '! command -v absent-program'",
        "sh -c 'A=good printenv A | grep -q good'",
        "bash -c 'time ls / | grep -q .'",
        "bash -c 'diff <(ls /) <(ls /)'",
    ],
)
def test_a_fair_test_of_output_passes(command):
    assert runner.run(shlex.split(command)).exit_code == 0


@pytest.mark.parametrize("script", OUTPUT_CHECKS)
def test_the_program_whose_status_does_not_count_is_named(script):
    assert "./t" in output_checks.tested_by_output(["sh", "-c", script])


@pytest.mark.parametrize("script", ["grep -q a t", 'out=$(./t) && echo "$out" | grep -q a'])
def test_none_is_named_where_each_status_counts(script):
    assert output_checks.tested_by_output(["sh", "-c", script]) == ""


def test_each_view_says_that_only_the_output_was_tested(repo):
    caveat = "only the output of `sh t.sh` is tested"
    repo.write("t.sh", "echo 1 failed, 1 passed; exit 1")
    assert caveat in verify(repo, "it works", "--", "sh", "-c", "sh t.sh | grep -q passed")
    for view in ("ledger show", "ledger show --json", "ledger report", "digest"):
        assert caveat in repo.cli(*view.split())
    assert caveat in repo.start(session="new").context
    assert "not its exit status: `sh t.sh`" in repo.cli("ledger", "report", "--markdown")


@pytest.mark.parametrize(
    ("script", "form"),
    [
        ("./t $(ls) || true", "join the steps with &&"),
        ("find . -exec ./t {} + || true", "join the steps with &&"),
        (r"find . -exec ./t {} \;", "{} +"),
        ("export out=$(./t)", "out=$(CHECK) &&"),
        ("tail <(./t)", "out=$(CHECK) &&"),
    ],
)
def test_a_refusal_names_a_form_that_keeps_the_status(script, form):
    with pytest.raises(HoldoverError) as refusal:
        exit_status.strict_form(["bash", "-c", script])
    assert form in refusal.value.hint
    assert "grep -q" not in refusal.value.hint


def test_find_is_refused_with_no_shell_too():
    with pytest.raises(HoldoverError, match=r"End it in `\{\} \+`"):
        exit_status.strict_form(["find", ".", "-exec", "./t", ";"])


def test_a_check_that_its_reader_cut_short_is_explained(capfd):
    run = runner.run(["sh", "-c", "seq 1000000 | head -3"])
    assert run.exit_code == 141
    assert "closed the pipe" in run.tail
    assert "closed the pipe" in capfd.readouterr().out


def test_bash_is_not_assumed_on_another_machine():
    with pytest.raises(HoldoverError):
        exit_status.strict_form(["docker", "run", "image", "sh", "-c", "a | b"])


AROUND = [
    "{}; echo",
    "echo; {}",
    "{} && echo",
    "true && {}",
    "{} || true",
    "{} || exit 1",
    "{} || false",
    "{} | cat",
    "{} 2>&1 | cat",
    "{} > log",
    "( {} )",
    "{{ {}; }}",
    "x=$( {} )",
    "for n in 1; do {}; done",
    "if {}; then echo; else exit 1; fi",
    "{}; exit $?",
]


@given(st.lists(st.sampled_from(AROUND), min_size=1, max_size=4))
def test_no_script_that_is_accepted_passes_while_its_check_fails(layers):
    script = "ls /absent"
    for layer in layers:
        script = layer.format(script).replace("> log", "> /dev/null")
    try:
        argv = exit_status.strict_form(["sh", "-c", script])
    except HoldoverError:
        return
    assert subprocess.run(argv, capture_output=True).returncode != 0, argv


@given(st.lists(st.text(" a'\"$\\!`é\n*", max_size=6), min_size=1, max_size=4))
def test_a_command_as_typed_reads_back_as_the_same_words(words):
    assert shlex.split(runner.as_typed(words)) == words


def test_verify_records_what_really_ran(machine):
    machine.agent("ledger", "new", "task", "--goal", "A cache")
    machine.write("t.sh", "exit 3")
    machine.agent(
        "ledger",
        *verify_arguments("it works", "--", "sh", "-c", "sh t.sh | tail"),
        code=3,
    )
    (failure,) = machine.json("ledger", "show")["open"]
    assert failure["probe"] == "bash -o pipefail -c 'sh t.sh | tail' (exit 3)"


@pytest.mark.parametrize("script", ["ls absent | tail -1", "ls absent || true"])
def test_close_takes_no_hidden_failure_as_proof(machine, script):
    machine.ask()
    machine.cli("answer", "Q1", "yes")
    machine.agent("close", "Q1", "--", "sh", "-c", script, code=1)
    assert machine.json("questions", "--answered")[0]["state"] == "answered"
