"""One call of `holdover run`: collects taps, runs the command if there is work, and signals.

Most ticks are idle, so what locks, runs and sends is imported only when it is needed.
"""

from holdover.cron.child import Exit
from holdover.cron.job import Job
from holdover.runs import history


def tick(job: Job) -> Exit | None:
    """How the command ended, or None if it was not started."""
    if job.project.settings.destinations:
        from holdover.signals import taps

        taps.collect(job.project)
    ended = None
    if not job.is_idle():
        from holdover.cron import running

        ended = running.run_if_due(job)
    if job.project.settings.destinations:
        _signal(job)
    return ended


def _signal(job: Job) -> None:
    """At every tick, so that what could not be sent is tried again. Each is sent once."""
    from holdover.signals import announce

    project = job.project
    announce.new_questions(project)
    announce.tasks_done(project)
    line = job.load_line()
    if line.stopped_by:
        stoppage = history.as_stoppage(line, project.config.language)
        announce.gave_up(project, stoppage.id, stoppage.cause)
