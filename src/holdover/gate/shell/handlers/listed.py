"""Judges a call by the program's rule in the tables, going down through its subcommands."""

from holdover.gate.shell import refinements, tables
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


def check(judge: Judge, name: str, words: list[str]) -> None:
    """`name` includes the subcommands that were read so far, as in "git stash"."""
    if name not in tables.rules():
        raise unknown_command()
    rule = tables.rules()[name]
    if rule is None:
        raise Held("it writes")
    leading = Arguments(words, rule, stop_at_operand=True)
    if subcommand := _known_subcommand(judge, name, leading):
        _check_leading_options(judge, name, rule, leading)
        _check_subcommand(judge, subcommand, leading.operands[1:])
    elif rule.is_group or _may_hide_subcommand(name, leading.operands):
        raise _unlisted_subcommand(name, leading.operands)
    elif rule is not tables.ALWAYS_READS:
        _check_arguments(judge, rule, words)


def check_interpreter(judge: Judge, name: str, words: list[str]) -> None:
    """Beyond what its rule lets pass, it runs code. That need not write, so it is only unseen."""
    try:
        check(judge, name, words)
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


def _check_leading_options(judge: Judge, name: str, rule: Rule, leading: Arguments) -> None:
    judge.check_options(rule, leading, leading.before_operands)
    if name == "git" and not all(map(_is_harmless_git_config, leading.values("-c"))):
        raise Held("git -c can name a program to run")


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


def _may_hide_subcommand(name: str, operands: list[str]) -> bool:
    """`git reflog` reads by itself, but `git reflog $x` could be `git reflog expire`."""
    return name == "git reflog" and any(map(may_vary, operands[:1]))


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
    if rule.refine and (why := refinements.REFINEMENTS[rule.refine](arguments)):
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
