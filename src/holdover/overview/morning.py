"""What the digest covers: the overview of one project or of all, over a period."""

from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from holdover.core.project import Project
from holdover.core.session import Session
from holdover.overview import acknowledgements, picture
from holdover.overview.picture import Overview, Proposal, Settlement
from holdover.overview.progress import News, Task
from holdover.overview.scope import Scope
from holdover.overview.stalls import Stall
from holdover.questions.entry import Entry
from holdover.runs.history import Retry, Run, Stoppage


@dataclass(frozen=True)
class ProjectDigest:
    project: Project
    name: str  # empty where the digest covers only the current project
    questions: list[Entry]
    settlements: list[Settlement]
    proposals: list[Proposal]
    tasks: list[tuple[Task, News]]  # those that are unfinished, or have moved
    runs: list[Run]
    stoppages: list[Stoppage]
    problems: list[str]
    stalls: list[Stall] = field(default_factory=list)
    retries: list[Retry] = field(default_factory=list)

    @property
    def unacknowledged(self) -> list[Entry]:
        return [each.entry for each in self.settlements if not each.is_acknowledged]

    @property
    def failures(self) -> list[Run]:
        """Those that still stand, unless a stoppage already tells of them."""
        stopped = {each.lane for each in self.stoppages if each.reason == "failures"}
        standing = picture.standing_failures(self.runs)
        return [run for run in standing if not (run.by_run and run.lane in stopped)]


@dataclass(frozen=True)
class Digest:
    since: datetime
    projects: list[ProjectDigest]

    @property
    def problems(self) -> list[str]:
        return list(dict.fromkeys(text for each in self.projects for text in each.problems))


class Coverage:
    """The projects of a digest. Outside a project, that is all of them."""

    def __init__(self, scope: Scope, *, all_projects: bool) -> None:
        self._overviews = [Overview(scope)]
        self._names = [""]
        wants_all = all_projects or not picture.is_project(scope.project)
        if wants_all and (overviews := picture.of_all_projects(scope.project)):
            self._overviews = overviews
            self._names = _short_names([overview.project.main for overview in overviews])

    @property
    def projects(self) -> list[Project]:
        return [overview.project for overview in self._overviews]

    def digest(self, since: datetime) -> Digest:
        active = picture.sessions_active_since(since)
        projects = [
            _of_project(overview, name, since, active)
            for overview, name in zip(self._overviews, self._names, strict=True)
        ]
        return Digest(since, projects)


def acknowledge(digest: Digest) -> None:
    """For the user alone to call: this writes."""
    for each in digest.projects:
        for entry in each.unacknowledged:
            acknowledgements.acknowledge(each.project, entry)


def _of_project(
    overview: Overview,
    name: str,
    since: datetime,
    active: list[Session],
) -> ProjectDigest:
    tasks = [(task, task.news(since)) for task in overview.all_tasks.found]
    return ProjectDigest(
        project=overview.project,
        name=name,
        questions=[question.entry for question in overview.waiting.questions],
        settlements=overview.settlements(since),
        proposals=overview.proposals(active),
        tasks=[(task, news) for task, news in tasks if task.is_unfinished or not news.is_empty],
        runs=overview.runs(since),
        stoppages=overview.stoppages,
        problems=overview.waiting.problems + overview.all_tasks.problems,
        stalls=overview.stalls,
        retries=overview.retries,
    )


def _short_names(folders: list[str]) -> list[str]:
    """The last part of each path, or the whole path where two end alike."""
    names = [Path(folder).name for folder in folders]
    return [
        name if names.count(name) == 1 else folder
        for name, folder in zip(names, folders, strict=True)
    ]
