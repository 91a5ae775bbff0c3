"""Judges a call by its options and operands: by its rule in commands.toml, or by a handler here."""

import os
import re
from itertools import pairwise, takewhile

from holdover.gate.shell import tables
from holdover.gate.shell.judge import Judge
from holdover.gate.shell.script import UNKNOWN, may_vary
from holdover.gate.shell.tables import Arguments, Rule
from holdover.gate.verdict import Held, unknown_command

_HARMLESS_GIT_CONFIG = (
    "color.",
    "core.quotepath=",
    "core.abbrev=",
    "log.date=",
    "diff.renames=",
    "safe.directory=",
)


def check_listed(judge: Judge, name: str, words: list[str]) -> None:
    """`name` includes the subcommands that were read so far, as in "git stash"."""
    if name not in tables.rules():
        raise unknown_command()
    rule = tables.rules()[name]
    if rule is None:
        raise Held("it writes")
    leading = Arguments(words, rule, stop_at_operand=True)
    if subcommand := _known_subcommand(judge, name, leading):
        judge.check_options(rule, leading, leading.before_operands)
        if name == "git" and not all(map(_is_harmless_git_config, leading.values("-c"))):
            raise Held("git -c can name a program to run")
        _check_subcommand(judge, subcommand, leading.operands[1:])
    elif rule.is_group:
        raise _unlisted_subcommand(name, leading.operands)
    elif name == "git reflog" and any(map(may_vary, leading.operands[:1])):
        raise Held("it writes")  # that could be `git reflog expire`
    elif rule is not tables.ALWAYS_READS:
        _check_arguments(judge, rule, words)


def check_interpreter(judge: Judge, name: str, words: list[str]) -> None:
    """Beyond what its rule lets pass, it runs code. That need not write, so it is only unseen."""
    try:
        check_listed(judge, name, words)
    except Held as held:
        edits_files = any(word.startswith(("-i", "-pi", "--test-update")) for word in words)
        if edits_files:
            raise
        raise Held(held.why, "unseen code") from held


def _known_subcommand(judge: Judge, name: str, leading: Arguments) -> str:
    """The name with its next subcommand, such as "git log", or "" if we know of none."""
    if not leading.operands:
        return ""
    if name.startswith("git ") and leading.before_operands:  # `git stash -m list` makes a stash
        return ""
    subcommand = f"{name} {leading.operands[0]}"
    may_be_errand = judge.errands and tables.is_for_an_errand(subcommand)
    if tables.is_listed(subcommand) or may_be_errand:
        return subcommand
    return ""


def _is_harmless_git_config(setting: str) -> bool:
    turns_pager_off = setting in ("core.pager=cat", "core.pager=")
    return turns_pager_off or setting.lower().startswith(_HARMLESS_GIT_CONFIG)


def _check_subcommand(judge: Judge, subcommand: str, words: list[str]) -> None:
    rules = tables.errand_rules(judge.errands, subcommand)
    if any(_stays_within_errand(rule, subcommand, words) for rule in rules):
        judge.runs_errand = True
    elif tables.is_listed(subcommand):
        judge.run_handler(subcommand, words)
    else:
        raise Held("it goes beyond what the user ordered")


def _unlisted_subcommand(name: str, operands: list[str]) -> Held:
    """All of git's reading commands are listed. Of other programs, only the verb can tell."""
    is_git = name.startswith("git ") or (name == "git" and bool(operands))
    if is_git or any(word in tables.names("changing_verbs") for word in operands[:2]):
        return Held("it writes")
    return unknown_command()


def _check_arguments(judge: Judge, rule: Rule, words: list[str]) -> None:
    arguments = Arguments(words, rule)
    judge.check_options(rule, arguments, words)
    if rule.needs and not arguments.has(rule.needs):
        raise Held(f"it only reads with {rule.needs.split()[0]}")
    if _may_have_too_many_operands(rule, arguments):
        raise Held("with those operands it can write")
    if rule.refine and (why := REFINEMENTS[rule.refine](arguments)):
        raise Held(why)


def _may_have_too_many_operands(rule: Rule, arguments: Arguments) -> bool:
    if rule.max_operands is None or arguments.has(rule.any_operands_with):
        return False
    operands = arguments.operands
    if not rule.clusters:  # to xxd, every word after the first operand is one too
        operands = Arguments(arguments.words, rule, stop_at_operand=True).operands
    return len(operands) > rule.max_operands or any(map(may_vary, operands))


def _stays_within_errand(rule: Rule, name: str, words: list[str]) -> bool:
    """An option's value may be computed, as in `-m "$(cat <<EOF …)"`. Its name may not."""
    arguments = Arguments(words, rule)
    if arguments.matching(rule.writes):
        return False
    if any(UNKNOWN in option for option, _ in arguments.options):
        return False
    if name == "git push" and any(ref.startswith(("+", ":")) for ref in arguments.operands):
        return False  # +ref forces, and :ref deletes
    return not rule.needs or arguments.has(rule.needs)


# The few programs that write by the value of an option, or by the shape of an operand.
#
# Each function is the `refine` of a rule: it gives the reason to hold the call, or "" for a read.


def _curl(arguments: Arguments) -> str:
    if not _methods(arguments, "-X --request") <= {"GET", "HEAD", "OPTIONS"}:
        return "it is not a GET request"
    if arguments.matching("-d --data --data-raw --data-binary --data-urlencode --data-ascii"):
        return "" if arguments.has("-G --get") else "it sends data"
    for name, value in arguments.options:
        if name.startswith("--expand-") or "%output{" in value:
            return "it can write a file"
    return ""


def _gh_api(arguments: Arguments) -> str:
    """With fields and no method, it is a POST. So is a GraphQL query, but that changes nothing."""
    fields = arguments.values("-f -F --field --raw-field")
    if arguments.operands == ["graphql"]:
        queries = [field for field in fields if field.startswith("query=")]
        if not queries or any(map(_may_be_mutation, queries)):
            return "it may be a mutation"
        return ""
    default_method = "POST" if fields else "GET"
    methods = _methods(arguments, "-X --method") or {default_method}
    if methods != {"GET"}:
        return "it is no GET"
    return ""


def _date(arguments: Arguments) -> str:
    has_new_date = any(not word.startswith("+") for word in arguments.operands)
    if has_new_date and not arguments.has("-j"):
        return "it sets the clock"
    return ""


def _git_fetch(arguments: Arguments) -> str:
    if arguments.has("-P --prune-tags"):
        return "it deletes local tags"
    if any(":" in refspec or UNKNOWN in refspec for refspec in arguments.operands[1:]):
        return "a refspec moves a local branch"
    return ""


def _go_build(arguments: Arguments) -> str:
    """Of several packages it keeps nothing; of one, it writes the program."""
    builds_several = any(word.endswith("...") for word in arguments.operands)
    if not builds_several and not arguments.has("-o -n"):
        return "it writes a program; `go build ./...` does not"
    return ""


def _sysctl(arguments: Arguments) -> str:
    if any("=" in word for word in arguments.operands):
        return "it sets a value"
    return ""


def _to_stdout(arguments: Arguments) -> str:
    if arguments.operands[1:] != ["-"]:
        return "it writes a file unless its output is -"
    return ""


def _tmux(arguments: Arguments) -> str:
    words = [*arguments.operands, *(value for _, value in arguments.options)]
    if any("#(" in word or word.endswith(";") for word in words):
        return "it can run another command"
    return ""


def _options_first(arguments: Arguments) -> str:
    """In `node script.js --check`, the option is the script's."""
    if arguments.words and not arguments.words[0].startswith("-"):
        return "it runs a script"
    return ""


def _nvidia_smi(arguments: Arguments) -> str:
    if not all(word.startswith(("--query", "--format", "-L", "-q")) for word in arguments.words):
        return "it can change the card's settings"
    return ""


def _methods(arguments: Arguments, names: str) -> set[str]:
    return {method.upper() for method in arguments.values(names)}


def _may_be_mutation(field: str) -> bool:
    return "mutation" in field or not re.match(r"query=\s*(query\b|\{)", field)


REFINEMENTS = {
    "curl": _curl,
    "date": _date,
    "gh api": _gh_api,
    "git fetch": _git_fetch,
    "go build": _go_build,
    "nvidia-smi": _nvidia_smi,
    "options first": _options_first,
    "sysctl": _sysctl,
    "tmux": _tmux,
    "to stdout": _to_stdout,
}


# Programs that write only to the paths that they are given. They pass where a redirect would.


_CP = Rule("-l --link -s --symbolic-link -t --target-directory --parents -b --backup -S --suffix")


def check_tee(judge: Judge, name: str, words: list[str]) -> None:
    for path in Arguments(words, Rule()).operands:
        judge.check_target(path)


def check_mkdir_or_touch(judge: Judge, name: str, words: list[str]) -> None:
    judge.check_for_hidden_options(words)
    paths = Arguments(words, Rule(valued="-m --mode -d --date -t -r --reference")).operands
    if not paths:
        raise Held("it writes")
    for path in paths:
        judge.check_target(path)


def check_cp(judge: Judge, name: str, words: list[str]) -> None:
    arguments = Arguments(words, _CP)
    judge.check_options(_CP, arguments, words)
    if len(arguments.operands) < 2:
        raise Held("it writes")
    *sources, target = arguments.operands
    judge.check_target(target)
    # If the target is a folder, it may hold a link that has the name of a source.
    for source in sources:
        if not may_vary(source):
            judge.check_target(os.path.join(target, os.path.basename(source.rstrip("/"))))


def check_file_changer(judge: Judge, name: str, words: list[str]) -> None:
    """These can harm what others keep in a shared folder, so even there they do not pass."""
    arguments = Arguments(words, Rule(valued="-t --target-directory"))
    paths = arguments.operands[1:] if name == "chmod" else arguments.operands
    judge.check_experiment(paths + arguments.values("-t --target-directory"), "it writes")


def check_variables(judge: Judge, name: str, words: list[str]) -> None:
    """The shell's commands that set and remove them."""
    if name == "read":
        words = Arguments(words, Rule(valued="-d -n -N -p -t -u")).operands
    # A name that is not in capitals may be that of a function which stood in for a program.
    if name == "unset" and not all(word.isupper() for word in words):
        raise unknown_command()
    judge.check_assignments(words)


# tar passes when it lists, compares, or extracts to stdout.


_TAR = Rule(
    """-c -r -u -A --create --append --update --delete --concatenate --catenate -I
    --use-compress-program -F --to-command --checkpoint-action --index-file --info-script
    --new-volume-script --rsh-command --volno-file -g --listed-incremental""",
    valued="-f -C -T -X --file",
    needs="-t --list -O --to-stdout -d --diff",
)


def check_tar(judge: Judge, name: str, words: list[str]) -> None:
    if words and not words[0].startswith("-"):  # `tar tzf FILE`; f, C, T and X take a later word
        words = [*(f"-{letter}" for letter in words[0] if letter not in "fCTX"), *words[1:]]
    _check_arguments(judge, _TAR, words)


# The cloud CLIs have too many commands to list, so they are judged by their verb.


_GLOBAL_OPTIONS = Rule(
    valued="--profile --region --output --query --endpoint-url --project --account --subscription"
)
_READING = "get list ls describe show read tail query scan info version filter head".split()
_NEEDING_NO_OPERAND = "list ls describe info version read tail".split()
_SAVING = "get-credentials get-object get-object-torrent get-export get-sdk get-job-output".split()
_RUNNING = "ssh scp execute call connect".split()


def check_cloud(judge: Judge, name: str, words: list[str]) -> None:
    command = Arguments(words, _GLOBAL_OPTIONS, stop_at_operand=True).operands
    verb = _verb(name, command)
    if _stem(verb) in tables.names("changing_verbs"):
        raise Held("it writes")
    saves = verb in _SAVING or any(word.startswith(("--out-file", "--file")) for word in words)
    # aws takes the file for a download as a bare last operand.
    downloads = name == "aws" and verb.startswith("get-") and _has_bare_operand(command[1:])
    if _stem(verb) not in _READING or saves or downloads:
        raise unknown_command()


def _verb(name: str, command: list[str]) -> str:
    """The word that says what the command does, or ""."""
    path = list(takewhile(_is_bare, command))
    match name, path:
        case "aws", [_service, verb, *_]:
            return verb
        case "az", [*_, verb]:
            return verb
        case "gcloud", [_, *_]:
            return _gcloud_verb(path)
    return ""


def _gcloud_verb(path: list[str]) -> str:
    """Its operands follow its verb, so the last word may be a resource called "read-replica"."""
    candidates = path if path[-1] in _NEEDING_NO_OPERAND else path[:-1]
    known = (*_READING, *_RUNNING, *tables.names("changing_verbs"))
    return next((word for word in candidates if _stem(word) in known), "")


def _has_bare_operand(words: list[str]) -> bool:
    """Whether some word is neither an option nor the value of one."""
    return any(_is_bare(before) and _is_bare(word) for before, word in pairwise(words))


def _is_bare(word: str) -> bool:
    return not word.startswith("-")


def _stem(verb: str) -> str:
    return verb.partition("-")[0]
