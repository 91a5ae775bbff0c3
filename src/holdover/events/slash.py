"""`/holdover`, when the user types it. The agent's call of the skill fires no prompt hook."""

import getopt
from collections.abc import Iterable

from holdover.core import config, project
from holdover.core.display import clip, plain
from holdover.core.event import Event, Outcome
from holdover.core.messages import Wording
from holdover.core.session import SNAPSHOTS
from holdover.errors import HoldoverError
from holdover.gate import user_input
from holdover.gate.state import Gate
from holdover.gate.verdict import Reading
from holdover.host import client
from holdover.questions import chat
from holdover.questions.block import QuestionBlock
from holdover.questions.registry import RegistryFile
from holdover.views import digest, picture, status

_SHOWN = (
    "Holdover has done this and shown the result to the user. "
    "Do nothing more; reply with a word or two."
)
_MAX_SHOWN = 9_000  # Claude Code cuts a longer message to a preview
_ROOM_FOR_REPORT = 3_000


def handle(event: Event, gate: Gate, words: list[str]) -> Outcome:
    if words in (["go"], ["go", "ahead"]):
        outcome = user_input.on_prompt(gate, event.payload, Reading("approval", "/holdover go"))
        return outcome if outcome.notice else _done(event, "was_open")
    if words[:1] == ["hold"]:
        user_input.on_prompt(gate, event.payload, Reading("hold"))
        return _done(event, "cannot_hold" if gate.config.mode == "off" else "held_now")
    user_input.on_prompt(gate, event.payload, Reading("aside"))
    match words:
        case ["questions"]:
            return chat.invite(event) if client.attended() else _questions(event)
        case [] | ["status"] | ["status", "--history"]:
            return _status(event, with_history="--history" in words)
        case ["digest", *options]:
            return _digest(event, options)
        case ["mode", mode] if mode in config.MODES:
            event.session.update(mode=mode)
            SNAPSHOTS.put(event.session.id, project.find(event.project.start, mode))
            return _done(event, "mode_set", mode=mode)
    return _done(event, "usage", modes=" | ".join(config.MODES))


def _status(event: Event, *, with_history: bool) -> Outcome:
    found = picture.status(event.session, event.project)
    lines = status.lines(found, event.project.config.language, with_history=with_history)
    return _view(event, lines, found.problems)


def _questions(event: Event) -> Outcome:
    """Where there is no dialog."""
    try:
        text = QuestionBlock(RegistryFile(event.project).prepare_to_show(), event.project).text()
    except HoldoverError as error:
        return _view(event, [], [str(error)])
    return _view(event, [text]) if text else _done(event, "no_questions")


def _digest(event: Event, words: list[str]) -> Outcome:
    try:
        pairs, unknown = getopt.getopt(words, "", ["since=", "all-projects", "ack", "json"])
    except getopt.GetoptError:
        return _done(event, "digest_usage")
    if unknown:
        return _done(event, "digest_usage")
    options = dict(pairs)
    since = options.get("--since", digest.PERIOD).strip("'\"")
    all_projects = "--all-projects" in options
    try:
        start = digest.start_of(since)
    except HoldoverError as error:
        return _shown(f"Holdover: {error}")
    found = picture.digest(event.project, start, all_projects=all_projects)
    language = event.project.config.language
    if "--ack" in options:
        lines = digest.acknowledge_all(found, language)
    elif "--json" in options:
        return _view(event, [found.model_dump_json(indent=2)])
    else:
        command = digest.as_typed("/holdover digest", since, all_projects=all_projects)
        lines = digest.lines(found, language, command, _ROOM_FOR_REPORT)
    return _view(event, [line.text for line in lines], digest.problems(found))


def _view(event: Event, lines: list[str], problems: Iterable[str] = ()) -> Outcome:
    say = Wording("views", event.project.config.language)
    warnings = [say("warning", text=problem) for problem in problems]
    return _shown("\n".join(["Holdover", *lines, *warnings]))


def _done(event: Event, key: str, **blanks: str) -> Outcome:
    say = Wording("views", event.project.config.language)
    return _shown(f"Holdover: {say(key, **blanks)}")


def _shown(notice: str) -> Outcome:
    context = _SHOWN if client.shows_notices() else ""
    return Outcome(context=context, notice=clip(plain(notice), _MAX_SHOWN))
