"""Has a release do some days' work, and keeps its home folder and projects as an archive.

Add an archive for each release, and never make a released one again. With ntfy on the PATH:

    python3 -m venv /tmp/old
    /tmp/old/bin/pip install apprise "git+file://$PWD@7e20c21"
    .venv/bin/python -m tests.upgrade.make 0.3 /tmp/old

0.1 is commit bcefe20, 0.2 is 043d324, and 0.3 is 7e20c21.
"""

import json
import shutil
import sys
import tarfile
from pathlib import Path

from tests.jobs.servers import configure
from tests.machine import Machine
from tests.upgrade import places
from tests.upgrade.places import tick

# Stands for `claude -p`. No system gives out that process id.
AGENT = r"""#!/bin/sh
root=${0%/*}
export CLAUDE_CODE_SESSION_ID=run-$HOLDOVER_RUN CLAUDE_PID=99999999
export CLAUDE_CODE_SESSION_ATTENDED=0 CLAUDE_CODE_ENTRYPOINT=sdk-cli CLAUDECODE=1
holdover() { "$root/venv/bin/python" -EP -m holdover "$@"; }
hook() {
    printf '{"session_id": "%s", "cwd": "%s", %s}' "$CLAUDE_CODE_SESSION_ID" "$PWD" "$2" |
        holdover hook "$1" >/dev/null
}
hook session-start '"source": "startup"'
if [ -f "$root/tmp/steps" ]; then . "$root/tmp/steps"; fi
hook stop '"last_assistant_message": "The agent ran."'
hook session-end '"reason": "other"'
echo "The agent ran."
"""
PROPOSAL = "Two ways:\n\nA) Redis\nB) an LRU in the process\n\nWhich do you want?"
PLAN = "# Plan\n\n## Goal\nThe docs are rewritten\n\n## Verified\n\n## Open\n\n## Next\nEdit a.md\n"
CHOICE = ("--option", "Keep it", "--option", "Delete it")


class Old(Machine):
    """Runs the release, through a link whose path names nothing of this machine."""

    def _run(self, _program, *rest):
        return super()._run((self.root / "venv/bin/python", "-EP", "-m", "holdover"), *rest)

    def hook(self, event, *, session, **payload):
        """A session is kept for as long as its transcript is."""
        transcript = self.write(self.memory.parent / f"{session}.jsonl", "")
        return super().hook(event, session=session, transcript_path=str(transcript), **payload)

    def begin(self, session, *prompts):
        self.start(session=session)
        for prompt in prompts:
            self.prompt(prompt, session=session)

    def asks(self, session, text, *more):
        self.agent("ask", text, "--expect", "a choice", "--done-when", "x", *more, session=session)

    def verify(self, claim, *how, code=0):
        self.cli("ledger", "verify", claim, "--covers", "it", "--not", "none", *how, code=code)

    def commit(self):
        self.git("init", "--initial-branch", "main")
        shutil.rmtree(self.project / ".git/hooks", ignore_errors=True)
        self.git("add", ".")
        self.git("commit", "-m", self.project.name)


def gate(m, release):
    m.write(".claude/settings.json", places.SETTINGS_BEFORE)
    m.cli("install")
    m.begin("hold", "plan first: add a cache")
    m.stop(PROPOSAL, session="hold")
    m.begin("compacted", "rename the module")
    m.stop("I would rename it to store.py. Shall I?", session="compacted")
    m.start("compact", session="compacted")
    m.begin("approved", "add a log")
    m.stop("I would add a log. Shall I?", session="approved")
    m.prompt("go ahead", session="approved")
    if release >= "0.2":
        m.begin("mode", "/holdover mode on-request")


def questions(m, release):
    m.write("README.md", "A shop\n")
    m.commit()
    m.begin("asker", "go ahead")
    m.asks("asker", "Keep the v1 API?", *CHOICE)
    m.asks("asker", "Is the plan right?", "--plan", m.write(m.tmp / "plan.md", "Move the data.\n"))
    m.write(m.registry, m.registry.read_text().replace("### Q1", "### Which font?\n\n### Q1"))
    m.cli("questions")
    m.begin("other", "go ahead")
    for text in ("Which port?", "Cache errors too?", "Log in colour?"):
        m.asks("other", text)
    m.asks("asker", "Which licence?")
    for question in ("Q5", "Q6"):
        m.agent("answer", question, "no", "--via", "a call", session="other")
        m.agent("close", question, "--evidence", "it is so", session="other")
        if question == "Q5" and release >= "0.3":
            m.cli("digest", "--ack")
    m.cli("answer", "Q4", "port 8080")
    told = m.start("resume", session="other") if release == "0.1" else m.edit(session="other")
    assert "port 8080" in told.context
    assert "Keep the v1 API?" in m.stop(session="other").notice
    m.cli("answer", "Q7", "the zlib licence")


def ledgers(m, release):
    for name in ("app.py", "cache.py", "prices.py"):
        m.write(name, "x = 1\n")
    m.write("secret.sh", f'test "$API_TOKEN" = {places.SECRET}\n')
    m.write("docs/plan.md", PLAN)
    m.commit()
    m.write("app.py", "x = 2  # not committed\n")
    m.begin("bound", "make the prices fast")
    m.prompt("go ahead", session="bound")
    m.agent("ledger", "new", "cache", "--goal", "Prices are cached", session="bound")
    m.agent("ledger", "next", "Edit cache.py", session="bound")
    m.begin("elsewhere", "go ahead")
    m.agent("ledger", "use", "docs/plan.md", session="elsewhere")
    m.cli("ledger", "use", "cache")
    m.verify("tree", "--", "test", "-f", "app.py")
    m.verify("path", "--path", "prices.py", "--", "test", "-f", "prices.py")
    m.verify("masked", "--", "env", f"API_TOKEN={places.SECRET}", "sh", "secret.sh")
    m.verify("review", "--review", "read it")
    m.verify("failure", "--", "test", "-f", "expiry.py", code=1)
    m.asks("bound", "Which TTL?", *CHOICE)
    if release >= "0.2":
        m.cli("ledger", "open", "expiry", "--question", "Q1")
    m.stop(session="bound")


def outside_git(m, release):
    m.write("notes.txt", "one\n")
    m.cli("ledger", "new", "notes", "--goal", "The notes are tidy", "--next", "Edit notes.txt")
    m.verify("folder", "--", "test", "-f", "notes.txt")
    m.verify("path", "--path", "notes.txt", "--", "true")


def tasks_done(m):
    """A task that was ended by hand has no date, so it would be news on any day."""
    m.begin("finisher", "go ahead")
    for name in ("by-hand", "unfinished", "by-command"):
        m.cli("ledger", "new", name, "--goal", f"The task {name}", "--next", "Edit a.py")
    m.verify("it works", "--", "true")
    m.stop(session="finisher")
    m.cli("ledger", "done", "--covers-goal", "all")
    m.write(m.ledger("by-hand"), m.ledger("by-hand").read_text().replace("Edit a.py", "Done"))
    m.stop(session="finisher")


def cron(root, phone):
    def run(machine, steps, code=0):
        machine.write(machine.tmp / "steps", steps)
        tick(machine, code=code)

    night, broken = (places.project(root, name, Old) for name in ("night", "broken"))
    night.write(root / "agent", AGENT).chmod(0o755)
    night.write("README.md", "At night\n")
    night.commit()
    ask = "holdover ask '{}' --expect x --done-when x --option Yes --option No\n"
    run(night, ask.format("Run on Sundays?") + ask.format("Use UTC?"))
    phone.tap("Yes")
    run(night, "")
    assert not tick(night)
    lane = places.project(root, night.worktree("lane").name, Old)
    run(lane, "echo x > a.md; holdover ledger new docs --goal 'Docs exist' --next 'Edit a.md'")
    for _ in range(3):
        run(broken, "trap 'exit 3' EXIT", code=3)


def anonymous(member):
    member.uid = member.gid = 0
    member.uname = member.gname = ""
    member.mtime = int(member.mtime)
    return member


def main(release, venv):
    with places.empty_root(release) as root, places.ntfy(release, root / "ntfy") as phone:
        (root / "venv").symlink_to(Path(venv).resolve())
        m = places.project(root, "gate", Old)
        assert m.cli("--version").startswith(f"holdover {release}")
        urls = [f"ntfy://{phone.address}/bare?mode=private"]
        if release >= "0.3":
            configure(m, urls=urls, ntfy=phone.url, ntfy_token=phone.token)
        elif release >= "0.2":
            configure(m, urls=urls)
        for work in (gate, questions, ledgers, outside_git):
            work(places.project(root, work.__name__, Old), release)
        if release >= "0.3":
            tasks_done(places.project(root, "tasks_done", Old))
            cron(root, phone)
            m.write(root / "phone.json", json.dumps(phone.messages()))
        with tarfile.open(places.archive(release), "w:gz") as tar:
            for path in sorted(root.iterdir()):
                if path.name not in ("venv", "ntfy", "tmp"):
                    tar.add(path, path.name, filter=anonymous)


if __name__ == "__main__":
    main(*sys.argv[1:])
