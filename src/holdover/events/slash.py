"""`/holdover`, when the user types it. The agent's call of the skill fires no prompt hook."""

import getopt
import json
from collections.abc import Iterable

from holdover.core import config, project
from holdover.core.display import clip, plain
from holdover.core.event import Event
from holdover.core.outcome import Outcome
from holdover.core.session import SNAPSHOTS
from holdover.errors import HoldoverError
from holdover.gate import user_input
from holdover.gate.prompt.reading import Reading
from holdover.gate.state import Gate
from holdover.host import client
from holdover.overview import (
    digest_view,
    json_view,
    layout,
    morning,
    period,
    status_view,
    texts,
    unanswered,
)
from holdover.overview.picture import Overview
from holdover.overview.scope import Scope
from holdover.questions import chat
from holdover.questions.registry import RegistryFile

_SHOWN = (
    "Holdover has done this and shown the result to the user. "
    "Do nothing more; reply with a word or two."
)
_MAX_SHOWN = 9_000  # Claude Code cuts a longer message to a preview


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
        case [] | ["status"]:
            return _status(event)
        case ["digest", *options]:
            return _digest(event, options)
        case ["mode", mode] if mode in config.MODES:
            event.session.update(mode=mode)
            SNAPSHOTS.put(event.session.id, project.find(event.project.start, mode))
            return _done(event, "mode_set", mode=mode)
    return _done(event, "usage", modes=" | ".join(config.MODES))


def _status(event: Event) -> Outcome:
    overview = Overview(Scope(event.session, event.project))
    return _view(event, layout.columns(status_view.rows(overview)), status_view.problems(overview))


def _questions(event: Event) -> Outcome:
    """Where there is no dialog."""
    found = unanswered.in_project(event.project, RegistryFile.prepare_to_show)
    if not found.block:
        return _view(event, [], found.problems)
    if text := found.block.text():
        return _view(event, [text])
    return _done(event, "no_questions")


def _digest(event: Event, words: list[str]) -> Outcome:
    try:
        pairs, unknown = getopt.getopt(words, "", ["since=", "all-projects", "ack", "json"])
    except getopt.GetoptError:
        return _done(event, "digest_usage")
    if unknown:
        return _done(event, "digest_usage")
    options = dict(pairs)
    since = options.get("--since", period.DEFAULT).strip("'\"")
    all_projects = "--all-projects" in options
    try:
        start = period.start_of(since)
    except HoldoverError as error:
        return _shown(f"Holdover: {error}")
    scope = Scope(event.session, event.project)
    found = morning.Coverage(scope, all_projects=all_projects).digest(start)
    say = texts.wording(event.project.config.language)
    if "--ack" in options:
        morning.acknowledge(found)
        lines = digest_view.acknowledged(found, say)
    elif "--json" in options:
        return _view(event, [json.dumps(json_view.digest(found), ensure_ascii=False, indent=2)])
    else:
        command = digest_view.as_typed("/holdover digest", since, all_projects=all_projects)
        lines = digest_view.lines(found, say, command)
    return _view(event, [line.text for line in lines], found.problems)


def _view(event: Event, lines: list[str], problems: Iterable[str] = ()) -> Outcome:
    say = texts.wording(event.project.config.language)
    warnings = [say("warning", text=problem) for problem in problems]
    return _shown("\n".join(["Holdover", *lines, *warnings]))


def _done(event: Event, key: str, **blanks: str) -> Outcome:
    say = texts.wording(event.project.config.language)
    return _shown(f"Holdover: {say(key, **blanks)}")


def _shown(notice: str) -> Outcome:
    context = _SHOWN if client.shows_notices() else ""
    return Outcome(context=context, notice=clip(plain(notice), _MAX_SHOWN))
