"""One user's machine, in a scratch folder: a home, a project, and Holdover's processes."""

import json
import os
import subprocess
import sys
from pathlib import Path

from holdover.host import memory, registration

CLONE = Path(__file__).resolve().parent.parent
HOLDOVER = (sys.executable, "-EP", "-m", "holdover")
HOOK = (sys.executable, "-EP", "-c", registration.LAUNCHER, "hook")
UNATTENDED = {"CLAUDE_CODE_SESSION_ATTENDED": "0", "CLAUDE_CODE_ENTRYPOINT": "sdk-cli"}
VSCODE = {"CLAUDE_CODE_SESSION_ATTENDED": "1", "CLAUDE_CODE_ENTRYPOINT": "claude-vscode"}


class Reply:
    """What a hook answered. Making one checks what every hook promises."""

    def __init__(self, done, is_json=True):
        assert done.returncode == 0, done.stderr
        assert b"Traceback" not in done.stderr
        self.raw, self.stderr = (
            done.stdout.decode("ascii" if is_json else "utf-8"),
            done.stderr.decode(),
        )
        data = json.loads(self.raw or "{}") if is_json else {}
        specific = data.get("hookSpecificOutput", {})
        self.decision = specific.get("permissionDecision", "")
        self.reason = specific.get("permissionDecisionReason", "")
        self.context = specific.get("additionalContext", "")
        self.notice = data.get("systemMessage", "")
        self.specific = specific
        assert "Internal error" not in self.raw, self.raw


class Machine:
    def __init__(self, root, project="project", forks=False):
        self.forks = forks
        self.root = Path(os.path.realpath(root))
        self.home, self.project, self.tmp = (
            self.root / "home",
            self.root / project,
            self.root / "tmp",
        )
        for folder in (self.home, self.project, self.tmp):
            folder.mkdir(parents=True, exist_ok=True)
        self.env = {
            "HOME": str(self.home),
            "TMPDIR": str(self.tmp),
            "PATH": "/usr/bin:/bin",
            "LANG": "C.UTF-8",
        }

    @property
    def memory(self):
        return self.home / ".claude" / "projects" / memory.slug(str(self.project)) / "memory"

    @property
    def registry(self):
        return self.memory / "user-question-registry.md"

    @property
    def scratchpad(self):
        return next(self.tmp.glob("holdover*/project-*"))

    def ledger(self, name="task"):
        return self.project / "threads" / name / "artifacts" / "specs" / "ledger.md"

    def state(self, session="s1"):
        return self.home / ".claude" / "holdover" / "sessions" / session

    def write(self, path, text):
        path = self.project / path
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return path

    def configure(self, text):
        return self.write(".claude/holdover.toml", text)

    def git(self, *arguments, cwd=None):
        command = [
            "git",
            "-c",
            "user.name=Test",
            "-c",
            "user.email=test@example.com",
            *map(str, arguments),
        ]
        return subprocess.run(
            command, cwd=cwd or self.project, env=self.env, check=True, capture_output=True
        )

    def worktree(self, name):
        if not (self.project / ".git").exists():
            self.git("init")
            self.git("commit", "--allow-empty", "-m", "first")
        self.git("worktree", "add", self.root / name)
        return self.root / name

    def cli(self, *arguments, code=0, cwd=None, env=None, stdin=""):
        """What the command printed. `code=None` accepts any exit code."""
        done = self._run(
            HOLDOVER,
            list(map(str, arguments)),
            stdin.encode(),
            cwd or self.project,
            self.env | (env or {}),
        )
        done.stdout, done.stderr = done.stdout.decode(), done.stderr.decode()
        printed = done.stdout + done.stderr
        assert code in (None, done.returncode), printed
        assert "Traceback" not in done.stderr, printed
        assert "internal error" not in printed, printed
        return done.stdout if "--json" in arguments else printed

    def _run(self, program, arguments, stdin, cwd, env):
        if self.forks:
            from tests import forked

            return forked.run(arguments, stdin, cwd, env)
        return subprocess.run(
            [*program, *arguments], input=stdin, cwd=cwd, env=env, capture_output=True, timeout=100
        )

    def agent(self, *arguments, session="s1", env=None, **options):
        return self.cli(
            *arguments,
            env={"CLAUDECODE": "1", "CLAUDE_CODE_SESSION_ID": session, **(env or {})},
            **options,
        )

    def json(self, *arguments, **options):
        return json.loads(self.cli(*arguments, "--json", **options))

    def ask(self, text="Keep the v1 API?", *more, **options):
        return self.cli(
            "ask", text, "--expect", "yes or no", "--done-when", "docs say which", *more, **options
        )

    def send(self, event, data, *flags, env=None, cwd=None):
        folder = cwd or self.project
        env = self.env | {"CLAUDE_PROJECT_DIR": str(folder)} | (env or {})
        env = {name: value for name, value in env.items() if value is not None}
        place = folder if folder.exists() else self.root
        done = self._run(HOOK[:-1], ["hook", event, *flags], data, place, env)
        return Reply(done, is_json=event != "pre-compact")

    def hook(self, event, *flags, session="s1", env=None, cwd=None, **payload):
        data = {"session_id": session, "cwd": str(cwd or self.project), **payload}
        return self.send(event, json.dumps(data).encode(), *flags, env=env, cwd=cwd)

    def start(self, source="startup", **options):
        return self.hook("session-start", source=source, **options)

    def prompt(self, text, **options):
        return self.hook("user-prompt-submit", prompt=text, **options)

    def tool(self, name, tool_input, **options):
        return self.hook("pre-tool-use", tool_name=name, tool_input=tool_input, **options)

    def edit(self, path="app.py", old="a", new="b", **options):
        return self.tool(
            "Edit",
            {"file_path": str(self.project / path), "old_string": old, "new_string": new},
            **options,
        )

    def bash(self, command, **options):
        return self.tool("Bash", {"command": command}, **options)

    def stop(self, reply="Done.", **options):
        return self.hook("stop", last_assistant_message=reply, **options)

    def dialog(self, wording, labels, answer, prefilled=None, **response):
        """The agent asks in Claude Code's dialog. What PostToolUse says of the answer."""
        asked = {
            "questions": [{"question": wording, "options": [{"label": label} for label in labels]}]
        }
        self.tool(
            "AskUserQuestion", asked | ({"answers": {wording: prefilled}} if prefilled else {})
        )
        answered = asked | {"answers": {wording: answer}}
        return self.hook(
            "post-tool-use",
            tool_name="AskUserQuestion",
            tool_input=answered,
            tool_response=answered | response,
        )

    def file_changed(self, session="s1", env=None):
        """The exit code, and what would wake the model."""
        data = json.dumps(
            {"session_id": session, "cwd": str(self.project), "file_path": str(self.registry)}
        )
        done = subprocess.run(
            [*HOOK, "file-changed"],
            input=data,
            env=self.env | (env or {}),
            capture_output=True,
            text=True,
        )
        return done.returncode, done.stderr

    def is_held(self, **options):
        return self.edit(**options).decision == "deny"
