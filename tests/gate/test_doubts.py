"""Each doubt in grammar.py, with a command that the grammar accepts and only it refuses."""

import pytest

from holdover.gate.shell import grammar
from holdover.gate.shell.command import verdict

DOUBTS = {
    "a control character": "echo 'a\rb'",
    "a word that is continued": 'echo "$\\\n(touch x)"',
    "a subscript with backticks": "x='a[`touch x`]'; echo $((x))",
    "a dollar that bash joins to its neighbour": "echo [ ]$",
    "a blank that the grammar skips": "ls \\ a",
    "an output process within an expansion": "echo ${x:->(touch x)}",
    "a here-document that ends earlier": "cat <<EOF\n$\nEOF\nEOF",
    "prompt expansion": "echo ${x@P}",
    "a subscript that bash evaluates": "x='a[$(touch x)]'; echo $((x))",
    "a comment after an escaped space": "echo \\ #; touch x",
    "a comment that follows no blank": "(ls)#; touch x",
    "a comment within a test": "[[ a == b # c\n]]",
    "nested backticks": "echo `echo \\\\a`",
    "a lone dollar": 'echo "$\t$(touch x)"',
    "a redirect that runs into a word": "ls >&-2>&1",
    "a line break within a command": "ls\n\\touch x",
    "two words with no gap": "echo 'a'\\b",
    "a translated string in a word": "sort ''$\"-o\" out data.txt",
    "a line break within [ ]": "[ a\n]",
    "single quotes within an expansion": "echo \"${x:-'$(touch x)'}\"",
    "an option taken for a descriptor": "sed -i2>&1 s/x/y/ app.py",
    "an escaped backslash in $'…'": "echo $'\\\\' a '",
    "a redirect within [ ]": "[ a > out ]",
    "a process within an expansion": "echo ${x:-<(touch x)}",
    "a substitution that is taken for a word": "echo ${x:-`touch x`}",
    "a line break in a word": "echo ${x:-a\nb}",
    "an operator in a word": "cat =~ ;touch x; ]",
    "a here-document that ends in mid-line": "cat <<EOF\nx\n  EOF\n",
    "an odd here-document marker": "cat <<'a b'\nx\na b",
    "a substitution in a here-document": "cat <<EOF\n  `touch x`\nEOF",
    "a continued line in a here-document": "cat <<EOF\na \\\nb\nEOF",
}


@pytest.mark.parametrize("command", DOUBTS.values(), ids=DOUBTS)
def test_a_doubtful_command_is_refused(command):
    assert grammar.parse(command.encode()).type == "program"
    held = verdict(command)
    assert held is not None
    assert held.kind == "unreadable"
