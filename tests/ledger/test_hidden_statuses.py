"""A failure that a script would hide is made to count, or the script is refused."""

import shlex
import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st

from holdover.core import runner, scripts
from holdover.errors import HoldoverError
from tests.ledger.helpers import DONE, shown, states, verify, verify_arguments

# In each script, `./t` is the check.
FAIR = [
    "./t",
    "cd . && ./t > log 2>&1 && echo ok",
    "cd . &&\n  ./t \\\n  --long",
    "./t || exit 1; echo ok",
    "./t || exit $?; echo ok",
    "cd . && ./t || exit\necho ok",
    "./t; test $? -eq 0",
    "cd . || exit 1; ./t; [ $? -eq 0 ]",
    "set -eu; ./t; echo ok",
    'out=$(./t) && test "$out" = good',
    'A="$HOME/${B:-b}" ./t \'$(not run); &\' "a; b" \\;',
    "find t -exec ./t {} +",
    "./t <<'END'\n$(text) || true\nEND",
    "./t # é; || true",
]
MADE_TO_COUNT = [
    "echo 好; ./t",
    "./t 2>&1 | tail -5",
    "./t &> log",
    "cd . && ./t 2>&1 | tee log",
    "./t | grep -E 'good|bad'",
    "./t | grep -q .",
    "cd . && ./t 2>&1 | tail -1 | grep -Eq 'good|bad'",
    "./t; echo done",
    "./t\necho exit $?",
    "./t; exit 0",
    "./t; exit $?",
    "./t; ls",
    "./t; echo done; exit $?",
    "./t; rc=$?; echo $rc",
    "./t; rc=$?; ls; exit $rc",
    "./t | cat; exit $?",
    "./t | cat | cat\ntrue && true > log",
    "out=$(./t); echo $out",
    "out=$(./t | tail -1) && echo $out",
    'out=$(./t) && echo "$out" | grep -q good',
    "./t | grep -q good; echo ok",
    "./t <<END | tail -1\ntext\nEND",
    '[ "$(./t)" != "$(echo FAIL)" ]; echo ok',
    'out=1; test -n "$(./t)" && test $out = 1',
    "echo; [[ -n $(./t) ]]",
]
REFUSED = [
    "./t || true",
    "./t || :",
    "./t || exit 0",
    "./t || exit 256",
    "./t || exit 1 | cat",
    "./t || cat t",
    "./t || ./t --again",
    "./t || { echo broken; exit $?; }",
    "./t && echo ok || echo broken",
    "./t && echo ok; echo done",
    "./t && exit 0; exit 1",
    "exit 0; ./t",
    "./t | grep -q good || true",
    "./t || echo good 2>&1 | grep -q good",
    "./t <<END || true\ntext\nEND",
    "cat <<END\n$(./t)\nEND",
    "if ./t; then echo ok; else echo broken; fi",
    "while ./t; do :; done",
    "for n in 1 2; do ./t; echo $n; done",
    "case $(./t) in *) ;; esac",
    "(( 1 == 2 )); test -f t",
    "[[ -f absent ]]; echo ok",
    "(./t; true)",
    "{ ./t; echo; } | tail -1",
    "! ./t",
    "! ./t | grep -q FAIL",
    "./t; test $? -ne 0",
    "cd absent && ./t; test $? -eq 1",
    "set +e; ./t; echo done",
    "set -n; ./t",
    "echo $(./t)",
    "echo `./t`",
    'echo "${a:-$(./t)}"',
    ": $(./t)",
    "export out=$(./t)",
    "a=$(./t) b=$(true)",
    "a=$(./t) true",
    "out=$(./t; true)",
    'f() { local out="$(./t)"; }; f',
    "tail -1 <(./t)",
    "diff <(./t) expected",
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
    "./t 'unclosed",
    "",
]


def exit_code(argv, folder, *, passes):
    check = folder / "t"
    check.write_text("#!/bin/sh\necho good\n" if passes else "#!/bin/sh\necho bad; exit 3\n")
    check.chmod(0o755)
    return subprocess.run(argv, cwd=folder, capture_output=True, input=b"").returncode


@pytest.mark.parametrize("script", FAIR)
def test_a_fair_script_runs_as_it_is(script):
    assert scripts.strict_form(["sh", "-c", script]) == ["sh", "-c", script]


@pytest.mark.parametrize("script", [*FAIR, *MADE_TO_COUNT, 'test "$(./t)" != FAIL'])
def test_the_checks_status_is_the_scripts(tmp_path, script):
    argv = scripts.strict_form(["sh", "-c", script])
    assert exit_code(argv, tmp_path, passes=True) == 0
    assert exit_code(argv, tmp_path, passes=False) != 0
    assert scripts.strict_form(argv) == argv


@pytest.mark.parametrize("script", REFUSED)
def test_any_other_script_is_refused(script):
    with pytest.raises(HoldoverError) as refusal:
        scripts.strict_form(["bash", "-c", script])
    assert "put it in a script file" in refusal.value.hint


@pytest.mark.parametrize(
    ("shell", "strict"),
    [
        ("env A=1 /bin/sh -c", "env A=1 bash -eo pipefail -c"),
        ("timeout 9 bash --norc -lc", "timeout 9 bash --norc -eo pipefail -lc"),
        ("docker run image bash -ec", "docker run image bash -eo pipefail -ec"),
        ("bash -euo pipefail -c", "bash -euo pipefail -c"),
    ],
)
def test_the_shell_is_found_behind_wrappers_and_options(shell, strict):
    assert scripts.strict_form([*shell.split(), "a | b"]) == [*strict.split(), "a | b"]


def test_a_comparison_of_output_keeps_the_programs_status():
    strict = scripts.strict_form(["sh", "-c", 'test "$(app)" = 3'])
    assert strict == ["sh", "-c", 'out=$(app) && test "${out}" = 3']


def test_find_is_refused_with_no_shell_too():
    with pytest.raises(HoldoverError):
        scripts.strict_form(["find", ".", "-exec", "./t", ";"])


def record_as_an_earlier_release(repo, script):
    verify(repo, "it works", "--", "true")
    old = f"sh -c '{script}'".replace("|", "\\|")
    repo.write(repo.ledger(), repo.ledger().read_text().replace("`true`", old))


def test_an_old_claim_whose_form_is_refused_is_unknown_with_the_way_on(repo):
    record_as_an_earlier_release(repo, "while sh absent; do :; done")
    (claim,) = shown(repo)["verified"]
    assert claim["state"] == "unknown"
    assert "script file" in claim["reason"]
    assert "script file" in repo.cli("ledger", "recheck", "--trust", code=1)
    assert "run `holdover ledger verify`" in repo.agent(*DONE, code=1)


def test_an_old_claim_that_lacks_only_the_options_is_unknown_until_it_is_rechecked(repo):
    record_as_an_earlier_release(repo, "cat app.py | grep -q good")
    assert states(repo) == {"it works": "unknown"}
    repo.cli("ledger", "recheck", "--trust")
    assert states(repo) == {"it works": "verified"}


def test_a_check_that_its_reader_cut_short_is_explained(capfd):
    run = runner.run(["sh", "-c", "seq 1000000 | head -3"])
    assert run.exit_code == 141
    assert "closed the pipe" in run.tail
    assert "closed the pipe" in capfd.readouterr().out


def test_bash_is_not_assumed_on_another_machine():
    with pytest.raises(HoldoverError):
        scripts.strict_form(["docker", "run", "image", "sh", "-c", "a | b"])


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
    "{}\ntrue",
    'test -z "$({})"',
    "while {}; do break; done",
]


@given(st.lists(st.sampled_from(AROUND), min_size=1, max_size=4))
def test_no_script_that_is_accepted_passes_while_its_check_fails(layers):
    script = "ls /absent"
    for layer in layers:
        script = layer.format(script).replace("> log", "> /dev/null")
    try:
        argv = scripts.strict_form(["sh", "-c", script])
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
    assert failure["probe"] == "bash -eo pipefail -c 'sh t.sh | tail' (exit 3)"


@pytest.mark.parametrize("script", ["ls absent | tail -1", "ls absent || true"])
def test_close_takes_no_hidden_failure_as_proof(machine, script):
    machine.ask()
    machine.cli("answer", "Q1", "yes")
    machine.agent("close", "Q1", "--", "sh", "-c", script, code=1)
    assert machine.json("questions", "--answered")[0]["state"] == "answered"
