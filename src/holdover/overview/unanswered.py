"""The questions that wait for the user, in one project or in all."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from holdover.core.project import Project
from holdover.errors import HoldoverError
from holdover.questions.block import QuestionBlock
from holdover.questions.entry import Entry
from holdover.questions.projects import each_entry_once, known_projects
from holdover.questions.reading import Registry
from holdover.questions.registry import RegistryFile

Load = Callable[[RegistryFile], Registry]


@dataclass(frozen=True)
class Question:
    project: Project
    entry: Entry
    twins: list[Entry]  # the same question, as other lanes have put it
    language: str


@dataclass(frozen=True)
class Waiting:
    questions: list[Question] = field(default_factory=list)  # the overdue ones first
    problems: list[str] = field(default_factory=list)  # why there may be others
    block: QuestionBlock | None = None  # of a single project, if its registry can be read


def in_project(
    project: Project,
    load: Load = RegistryFile.load,
    among: Sequence[Project] = (),
) -> Waiting:
    """A question that several of the projects `among` could own is listed for one of them only."""
    try:
        block = QuestionBlock(load(RegistryFile(project)), project)
    except HoldoverError as error:
        return Waiting(problems=[str(error)])
    entries = block.entries
    if among:
        entries = each_entry_once(list(among), project, entries)
    questions = [Question(project, entry, block.twins[entry], block.language) for entry in entries]
    return Waiting(questions, block.warnings(), block)


def in_all_projects(here: Project, load: Load = RegistryFile.load) -> Waiting:
    """This writes nothing, unless it is passed `RegistryFile.prepare_to_show`, to take answers."""
    projects = known_projects(here)
    found = [in_project(project, load, projects) for project in projects]
    if not Path(here.registry).exists():  # it may have been lost, which is worth a warning
        found.append(in_project(here, load))
    questions = [question for each in found for question in each.questions]
    questions.sort(key=lambda question: not question.entry.is_overdue)
    problems = [problem for each in found for problem in each.problems]
    return Waiting(questions, list(dict.fromkeys(problems)))
