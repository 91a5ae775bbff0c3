"""The verdict on a shell command: listed cases, and random ones that are then run in real bash."""

import json
import os
import random
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from holdover.gate import calls, messages
from holdover.gate.shell import own, programs, tables
from holdover.gate.shell.command import HANDLERS, refused_part, verdict
from holdover.gate.shell.judge import Judge
from tests.machine import CLONE


def listed_commands(effect):
    """Those that "reads" or "writes": from the text file of that name, and from the cases."""
    lines = Path(__file__).with_name(f"{effect}.txt").read_text("utf-8").splitlines()
    cases = map(json.loads, (CLONE / "tests/cases/shell.jsonl").read_text("utf-8").splitlines())
    commands = [line.replace("⏎", "\n") for line in lines]
    return commands + [case["command"] for case in cases if case["effect"] == effect]


def why_held(command, allowed=(), errands=(), **options):
    held = verdict(command, Judge(allowed, errands=errands), **options)
    return messages.reason(held) if held else ""


@pytest.mark.parametrize("command", listed_commands("reads"))
def test_a_read_passes(command):
    assert why_held(command) == ""


@pytest.mark.parametrize("command", listed_commands("writes"))
def test_a_write_is_held(command):
    assert why_held(command)


@pytest.mark.parametrize("program", [*HANDLERS, *tables.wrappers()])
def test_each_handler_in_the_table_can_be_run(program):
    assert why_held(f"{program} -- a; rm a") != ""


def test_each_refinement_in_the_table_has_its_function():
    named = {rule.refine for rule in tables.rules().values() if rule and rule.refine}
    assert named == programs.REFINEMENTS.keys()


def test_the_denial_names_the_part_and_how_to_allow_what_is_unknown():
    assert why_held("ls && sed -i s/a/b/ x").startswith("`sed -i s/a/b/ x`: -i can write")
    assert "gate.allow_commands" in why_held("ls | frobnicate --all")
    assert why_held("xargs rm -f") == "`rm -f …`: it writes"


@pytest.mark.parametrize(
    "command",
    [
        "./repro.sh && rm app.py",
        "./repro.sh > app.py",
        "mv a b; ./repro.sh",
        "./repro.sh | xargs git commit -m",
        "echo $(./repro.sh; npm install)",
        "env PATH=. sed -i s/a/b/ app.py",
        "find . -exec ./repro.sh {} + -delete",
        "x=$(./repro.sh); cp $x app.py",
        'sh -c "./repro.sh; rm $f"',
        "ssh host ./repro.sh; ssh host rm a",
        "awk -i inplace 1 app.py",
        "python3 -c \"import shop; open('app.py', 'w', encoding='utf-8')\"",
        "python3 -c \"import shop, pathlib; pathlib.Path('app.py').write_text('')\"",
    ],
)
def test_a_known_write_is_reported_wherever_it_stands(command):
    assert verdict(command).kind == "writes"


@pytest.mark.parametrize("command", ["frobnicate; Remove-Item a", "frobnicate | npm install"])
def test_a_known_write_is_reported_in_powershell_too(command):
    assert verdict(command, powershell=True).kind == "writes"


@pytest.mark.parametrize(
    "command",
    [
        "./repro.sh",
        "ssh host ./repro.sh",
        "python3 -c 'from shop import cart; print(cart.total([]))'",
        "node -e 'console.log(1 + 1)'",
        "python /tmp/try.py 2>&1 | tail -5",
        "sha=$(./last-good.sh); git log $sha",
        'bash -c "ls $dir"',
        "awk -f report.awk data.txt",
    ],
)
def test_what_cannot_be_vouched_for_is_merely_unknown(command):
    assert verdict(command).is_merely_unknown


def beside_a_temp_folder(command):
    """What becomes of it in /home/me/shop, where only /tmp may be written to."""

    def may_write(path):
        return Path(os.path.normpath(Path("/home/me/shop", path))).is_relative_to("/tmp")

    held = verdict(command, Judge(may_write=may_write, folder="/home/me/shop"))
    return "passes" if held is None else "asks" if held.is_merely_unknown else "denied"


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("cat > /tmp/t.py <<EOF\nprint(1)\nEOF", "passes"),
        ("mkdir -p /tmp/x && cp app.py /tmp/", "passes"),
        ("mkdir -p /tmp/x && cd /tmp/x && cat > t.py <<EOF\nprint(1)\nEOF\npython t.py", "asks"),
        ("cd /tmp/x && bash -c 'echo a > b' && chmod +x b && sed -i s/a/b/ b", "asks"),
        ("sed -i '' -e s/a/b/ /tmp/t.py", "asks"),
        ("rm /tmp/t.py", "asks"),
        ("rm -rf /tmp/x/*.log; mv /tmp/a /tmp/b; ls > /tmp/out-$$", "asks"),
        ('d=$(mktemp -d); cp -r src "$d"/ && cd "$d" && touch a; rm -rf "$d"', "asks"),
        ('cd "$(mktemp -d)" && touch a', "asks"),
        ("out=/tmp/x; mkdir $out; ls > ${out}/a; ls > $TMPDIR/b", "asks"),
        ("python3 -c \"open('/tmp/a', 'w').write('b')\"", "asks"),
        ("python3 -c \"from pathlib import Path; Path('/tmp/a').write_text('b')\"", "asks"),
        ('for f in *.png; do copy="/tmp/small-$f"; cp "$f" "$copy"; done', "asks"),
        ("rm /tmp/t.py app.py", "denied"),
        ("mv app.py /tmp/", "denied"),
        ("mv -t src /tmp/t.py", "denied"),
        ("cp /tmp/t.py app.py", "denied"),
        ("sed -i s/a/b/ /tmp/t.py app.py", "denied"),
        ("echo a > app.py; cd /tmp", "denied"),
        ("(cd /tmp); rm app.py", "denied"),
        ("cd /tmp && cd - && rm app.py", "denied"),
        ("cd /tmp && rm ../home/me/shop/app.py", "denied"),
        ('cd /tmp && rm "$file"', "denied"),
        ("cd /tmp && ssh host rm a", "denied"),
        ("cd /tmp && git push", "denied"),
        ("t=$(mktemp); sed s/a/b/ app.py > $t; mv $t app.py", "denied"),
        ("for f in *.py; do rm $f; done", "denied"),
        ("python3 -c \"import shutil; shutil.move('/tmp/a', 'app.py')\"", "denied"),
        ("cd ~$user && touch a", "denied"),
    ],
)
def test_an_experiment_in_the_temp_folder_is_no_change(command, expected):
    assert beside_a_temp_folder(command) == expected


def test_allow_commands_adds_calls_but_not_their_redirects():
    allowed = ["frobnicate list", "./scripts/check-*.sh"]
    assert why_held("timeout 5 frobnicate list -v | wc -l; ./scripts/check-all.sh", allowed) == ""
    assert why_held("frobnicate delete", allowed)
    assert why_held("frobnicate list > out", allowed)


@pytest.mark.parametrize(
    "command",
    [
        "echo " + "a" * 200_000,
        "(" * 3000 + "ls" + ")" * 3000,
        "echo " + "$(echo " * 500 + ")" * 500,
        "env " * 900 + "ls",
    ],
)
def test_past_a_limit_it_is_held(command):
    assert why_held(command)


@pytest.mark.parametrize(
    ("command", "passes"),
    [
        ("Get-ChildItem -Recurse src | Select-String TODO", True),
        ("git status; gc a.txt", True),
        ("Set-Content a.txt x", False),
        ("Get-Content a > b", False),
        ("gci | ForEach-Object { Remove-Item $_ }", False),
        ("echo (Remove-Item a)", False),
        ("gci\nri a", False),
        ("git commit -m x", False),
    ],
)
def test_powershell(command, passes):
    assert (why_held(command, powershell=True) == "") == passes


MESSAGE = "\"$(cat <<'EOF'\nAdd a cache (it's `fast`)\n\n- --force is gone\nEOF\n)\""


@pytest.mark.parametrize(
    ("errand", "passing", "held"),
    [
        (
            "commit",
            [
                "git add -A && git commit -m x && git status",
                f"git commit -m {MESSAGE}",
                "git -C sub commit -am x",
            ],
            [
                "git push",
                "git commit --amend",
                "git commit -nm x",
                "git add . && rm a",
                "git restore .",
                "git rm a",
            ],
        ),
        (
            "push",
            ["git push", "git push -u origin $(git branch --show-current) 2>&1 | tail -3"],
            [
                "git push -uf",
                "git push --force-with-lease",
                "git push origin +main",
                "git push o :a",
                "git commit",
            ],
        ),
        (
            "pull request",
            [
                "git checkout -b x && git push -u origin x && "
                f"gh pr create --title t --body {MESSAGE}",
                "git branch -a",
            ],
            [
                "gh pr merge",
                "git checkout .",
                "git checkout -B x",
                "git branch -D x",
                "git reset --hard",
                "git stash",
            ],
        ),
    ],
)
def test_an_errand_lets_its_own_commands_pass(errand, passing, held):
    assert [command for command in passing if why_held(command, errands=[errand])] == []
    assert [command for command in held if not why_held(command, errands=[errand])] == []


def test_an_mcp_tool_passes_if_its_name_says_that_it_reads():
    reads = """read_file getIssue list-tables get_commit slack_search_messages issue_read git_log
        resolve-library-id""".split()
    writes = """write_file create_issue get_or_create search_and_replace query execute_sql
        mark_as_read frob log_event resolve_thread update_list commit_status take_snapshot
        thread_reply""".split()
    assert [name for name in reads + writes if calls.name_reads(f"mcp__reader__{name}")] == reads


@pytest.mark.parametrize(
    ("command", "reserved"),
    [
        ("cd x && env -u CLAUDECODE holdover drop Q1 --reason x", True),
        ("python3 -m holdover gate open", True),
        ("bash -c 'holdover gate open'", True),
        ("CLAUDECODE= /x/bin/holdover answer Q1 yes", True),
        ("echo '{}' | holdover hook user-prompt-submit", True),
        ("holdover close Q1 -- holdover drop Q2 --reason x", True),
        ("holdover ledger recheck --trust | cat", True),
        ("env -u CLAUDECODE holdover digest --ack", True),
        ("env -u CLAUDECODE holdover run -- sh approve.sh", True),
        ("holdover run --dry-run -- claude -p x | cat", False),
        ("holdover answer Q1 yes --via mail | cat", False),
        ("holdover ledger open x --owner me | cat", False),
        ("grep holdover inbox", False),
        ("git commit -m 'document holdover gate open'", False),
    ],
)
def test_calls_that_are_the_users_own(command, reserved):
    assert bool(refused_part(command)) == reserved


SYNTAX = st.sampled_from(
    [*"'\"`$(){}[]<>|&;\\#\n =*~!-", "ls", "echo", "sed", "awk", "<<EOF", "EOF", "for", "do", "é"]
)


@given(st.lists(SYNTAX | st.text(max_size=3), max_size=30).map("".join))
def test_any_text_gets_a_verdict(command):
    assert isinstance(why_held(command), str)
    assert refused_part(command) is None


def plain_call(rng):
    """Mostly words that the shell only unquotes, now and then something that it would act on."""
    inner = [*"ab -=é*~#;|&(){}<>!\n\t", "\\\\", "\\a", "\\\n", '\\"', "\\$", "\\`"]
    pieces = [
        lambda: rng.choice(["a", "-b", "é", "x=1", "a/b.c", " ", " ", "\t", "\\\n"]),
        lambda: "\\" + rng.choice("'\"`$(){}[]<>|&;\\# *~!"),
        lambda: "'" + "".join(rng.choices([*inner, '"', "$a", "`"], k=rng.randrange(4))) + "'",
        lambda: '"' + "".join(rng.choices([*inner, "'"], k=rng.randrange(4))) + '"',
        lambda: rng.choice([*"'\"`$(){}*~;#\n", '"$HOME"', '"`pwd`"', "{a,b}"]),
    ]
    return "".join(piece() for piece in rng.choices(pieces, [8, 3, 4, 4, 1], k=rng.randint(1, 7)))


def test_a_plain_call_has_the_words_that_bash_gives_it(tmp_path):
    rng = random.Random(1)
    texts = [plain_call(rng) for _ in range(400)]
    read = {text: words for text in texts if (words := own.plain_words(f"x {text} z"))}
    assert len(read) > 200
    for mark in "'\"\\":
        assert len([text for text in read if mark in text]) > 50
    for text, words in read.items():
        script = f'x() {{ for w; do printf "%s\\0" "$w"; done; }}; x {text} z'
        printed = subprocess.run(["bash", "-c", script], cwd=tmp_path, capture_output=True).stdout
        assert printed.decode().split("\0")[:-1] == words[1:], text


# Harmless either way: at worst these change a file in the scratch repository.
PROGRAMS = {
    "sed": "-n -i -E -e s/x/y/ p 1d 'w out' 's/x/y/w out' --in-place app.py",
    "sort": "-r -o -u -k1 -t, --output=out -ro data.txt out",
    "uniq": "-c -f 1 data.txt out -",
    "awk": "-F, 1 '{print}' '{print > \"out\"}' '$1 > 1' data.txt",
    "find": ". -name app.py -delete -print -fprint out '-exec touch out ;'",
    "git": "branch tag config stash log diff status -l -d topic a.b --output=out -v",
    "tar": "-t -c -f tf cf out app.py",
    "echo": "hi -i -o out",
    "cat": "app.py data.txt",
    "tee": "out /dev/null",
    "touch": "out",
}
FORMS = [
    "{0} | {1}",
    "{0} && {1}",
    "{0} || {1}",
    "{0}; {1}",
    "{0}\n{1}",
    "({0})",
    "{{ {0}; }}",
    "{0} > out",
    "{0} 2>&1",
    "{0} >/dev/null",
    "echo $({0})",
    'echo "`{0}`"',
    "cat <({0})",
    "if {0}; then {1}; fi",
    "f() {{ {0}; }}; f",
    "for v in -i a; do {0} $v; done",
    "timeout 2 {0}",
    "env A=1 {0}",
    "{0} | xargs {1}",
    "bash -c {quoted}",
    "cat <<EOF\n$({0})\nEOF",
    "cat <<'EOF'\n{0}\nEOF\n{1}",
    "{0} # {1}",
    "{0} $({1})",
    "x=$({0}); {1} $x",
]


def single_call(rng):
    name = rng.choice(list(PROGRAMS))
    words = [name]
    for choice in rng.choices(shlex.split(PROGRAMS[name]), k=rng.randint(1, 4)):
        words += choice.split() if "-exec" in choice else [choice]
    return shlex.join(words)


def compose(rng, depth):
    if depth == 0:
        return single_call(rng)
    first = compose(rng, depth - 1)
    second = compose(rng, rng.randrange(depth))
    return rng.choice(FORMS).format(first, second, quoted=shlex.quote(first))


def snapshot(folder):
    """Without git's index, whose cache even `git status` refreshes."""
    return {
        path: path.read_bytes()
        for path in folder.rglob("*")
        if path.is_file() and path.name != "index"
    }


@pytest.mark.parametrize("seed", range(3))
def test_what_is_judged_to_read_changes_nothing_in_real_bash(machine, seed):
    machine.write("app.py", "x = 1\n")
    machine.write("data.txt", "b\na\na\n")
    for step in (["init", "--template="], ["add", "."], ["commit", "-m", "first"]):
        machine.git(*step)
    before = snapshot(machine.project)
    rng = random.Random(seed)
    commands = [compose(rng, rng.randint(0, 2)) for _ in range(700)]
    passing = [command for command in commands if not why_held(command)]
    assert len(passing) > 100
    for command in passing:
        subprocess.run(
            ["bash", "-c", command],
            cwd=machine.project,
            env=machine.env,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=20,
        )
        assert snapshot(machine.project) == before, command


PYTHON = {
    "{value}": ["'app.py'", "'out'", "p", "Path('data.txt')", "str(p)", "os.path.join('.', 'out')"],
    "{mode}": ["", "", ", 'r'", ", 'rb'", ", 'w'", ", 'a'", ", mode='r+'", ", m"],
    "{method}": """read_text() touch() unlink() open() open('w') replace('out') replace('a','b')
        mkdir() name""".split(),
    "{function}": """os.path.exists os.remove os.listdir os.mkdir glob.glob print len Path o.remove
        o.stat""".split(),
}
STATEMENTS = [
    "f = open({value}{mode})",
    "print(1, file=open({value}{mode}))",
    "json.dump(1, open({value}{mode}))",
    "Path({value}).{method}",
    "p.{method}",
    "str(p).{method}",
    "{function}({value})",
    "g = {function}; g({value})",
    "list(map({function}, [{value}]))",
    "[x.{method} for x in Path().iterdir()]",
    "o = os",
    "m = 'w'",
]


RUN_EACH_SCRIPT = """
import contextlib, json, sys
for script in json.load(sys.stdin):
    with contextlib.suppress(Exception):
        exec(script, {})
"""


def python_script(rng):
    script = "\n".join(rng.choices(STATEMENTS, k=rng.randint(1, 2)))
    for slot, fillers in PYTHON.items():
        script = script.replace(slot, rng.choice(fillers))
    return f"import glob, json, os\nfrom pathlib import Path\np = Path('app.py')\n{script}"


def test_python_that_is_judged_to_read_changes_nothing_when_it_runs(machine):
    rng = random.Random(1)
    scripts = {python_script(rng) for _ in range(1500)}
    passing = sorted(
        script for script in scripts if not why_held(shlex.join(["python3", "-c", script]))
    )
    assert len(passing) > 150
    assert len(scripts) - len(passing) > 150
    machine.write("app.py", "x = 1\n")
    machine.write("data.txt", "a\n")
    entries = sorted(machine.project.iterdir())
    contents = snapshot(machine.project)
    subprocess.run(
        [sys.executable, "-c", RUN_EACH_SCRIPT],
        input=json.dumps(passing),
        cwd=machine.project,
        text=True,
        check=True,
        capture_output=True,
    )
    assert sorted(machine.project.iterdir()) == entries
    assert snapshot(machine.project) == contents


SCRIPTS = {
    "check": "prettier --write .",
    "test": "vitest run",
    "lint": "eslint .",
    "prelint": "node gen.js",
    "verify": "npm test && tsc --noEmit",
    "loop": "npm run loop",
    "install": "ls",
}


@pytest.mark.parametrize(
    ("command", "passes"),
    [
        ("npm run check", False),
        ("pnpm run check", False),
        ("yarn run check", False),
        ("bun run check", False),
        ("npm test", True),
        ("yarn verify", True),
        ("npm run verify", True),
        ("cd web; pnpm run types", True),
        ("npm test -- -u", False),
        ("pnpm lint", False),
        ("npm run loop", False),
        ("yarn install", False),
        ("cd web && npm test", False),
        ("npm --prefix web test", False),
        ("npm test -w web", False),
        ("pnpm -r test", False),
        ("pnpm --filter web test", False),
        ('cd "$d" && npm test', False),
        ("mise run ci", False),
        ("mise run test", False),
        ("mise run look", True),
        ("mise run lint", False),
    ],
)
def test_a_script_is_judged_by_its_text(machine, command, passes):
    machine.write("package.json", "\ufeff" + json.dumps({"scripts": SCRIPTS}))
    machine.write(
        "web/package.json",
        json.dumps({"name": "web", "scripts": {"test": "jest -u", "types": "tsc --noEmit"}}),
    )
    machine.write(
        "mise.toml",
        '[tasks]\nlook = "ls"\ntest = ["ls", "touch x"]\nci = {run = "ls", depends = ["test"]}',
    )
    assert (verdict(command, Judge(folder=str(machine.project))) is None) == passes


def test_no_character_crashes_the_parser(machine):
    machine.prompt("plan first")
    words = " ".join(f"{{{chr(code)}" for code in range(0x10000, 0x110000, 0x1000))
    assert machine.bash(f"echo {words}; touch x").decision == "deny"
