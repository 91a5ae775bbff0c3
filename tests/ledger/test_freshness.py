"""Any change to the code is noticed, and what cannot be told is unknown."""

import os
import shutil
import subprocess
import time

import pytest

from tests.ledger.helpers import DONE, clone, commit, shown, states, verify

ANOTHER_OWNER = {"GIT_TEST_ASSUME_DIFFERENT_OWNER": "1", "GIT_CONFIG_NOSYSTEM": "1"}
WHOLE_TREE_AND_PATH = pytest.mark.parametrize(
    ("path", "state"),
    [((), "unchecked"), (("--path", "."), "stale")],
)


def only_claim(machine, **options):
    (claim,) = shown(machine, **options)["verified"]
    return claim


def add_submodule(machine):
    library = machine.write("../library/lib.py", "1").parent
    machine.git("init", cwd=library)
    commit(machine, cwd=library)
    machine.git("-c", "protocol.file.allow=always", "submodule", "add", library, "lib")
    commit(machine)


@WHOLE_TREE_AND_PATH
@pytest.mark.parametrize("name", ["lib/lib.py", "lib/new.py"])
def test_each_edit_in_a_submodule_is_noticed(repo, name, path, state):
    add_submodule(repo)
    for content in ("2", "3"):
        verify(repo, "it works", *path, "--", "true")
        repo.write(name, content)
        claim = only_claim(repo)
        assert (claim["state"], claim["changed"]) == (state, [name])


def test_committing_in_a_submodule_changes_nothing(repo):
    add_submodule(repo)
    repo.write("lib/lib.py", "2")
    verify(repo)
    commit(repo, cwd=repo.project / "lib")
    assert states(repo) == {"it works": "verified"}


@WHOLE_TREE_AND_PATH
def test_a_lost_x_bit_is_noticed_before_and_after_a_commit(repo, path, state):
    verify(repo, "it works", *path, "--", "./t.sh")
    (repo.project / "t.sh").chmod(0o644)
    assert states(repo) == {"it works": state}
    commit(repo)
    assert states(repo) == {"it works": state}


@pytest.mark.parametrize("flag", ["--skip-worktree", "--assume-unchanged"])
def test_a_file_that_git_does_not_watch_is_still_read(repo, flag):
    verify(repo)
    repo.git("update-index", flag, "app.py")
    assert states(repo) == {"it works": "verified"}
    repo.write("app.py", "bad\n")
    assert only_claim(repo)["changed"] == ["app.py"]


@pytest.mark.parametrize("name", ["data.bin", 'a "b"\\\nc é'])
def test_an_untracked_edit_that_keeps_size_and_time_is_noticed(repo, name):
    file = repo.write(name, "1")
    time.sleep(0.1)  # so that its hash is remembered
    verify(repo)
    before = file.stat()
    file.write_text("2")
    os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert only_claim(repo)["changed"] == [name]


@pytest.mark.parametrize("is_ignored", [False, True])
@pytest.mark.parametrize("target", ["../real/a.txt", "../real", "../real/link"])
def test_a_path_takes_in_what_its_links_lead_to(repo, target, is_ignored):
    repo.write(".gitignore", "d\n" if is_ignored else "")
    real = repo.write("real/a.txt", "1").parent
    (real / "link").symlink_to("a.txt")
    (real / "back").symlink_to("../d")
    folder = repo.write("d/x", "").parent
    (folder / "link").symlink_to(target)
    (folder / "broken").symlink_to("absent")
    verify(repo, "it works", "--path", "d", "--", "true")
    repo.write("app.py", "other")
    assert states(repo) == {"it works": "verified"}
    repo.write("real/a.txt", "2")
    assert only_claim(repo)["changed"] == ["real/a.txt"]


def test_an_untracked_file_is_hashed_only_once(repo):
    repo.write("data.bin", "1")
    time.sleep(0.1)
    verify(repo)
    repo.git("add", "threads")
    trace = repo.root / "trace"
    repo.start(env={"GIT_TRACE": str(trace)})
    assert "ls-files" in trace.read_text()
    assert "hash-object" not in trace.read_text()


def test_an_edit_during_the_run_is_not_verified_by_it(repo):
    repo.write("new.py", "good")
    printed = verify(repo, "it works", "--", "sh", "-c", "echo bad > new.py")
    assert "files changed while it ran (new.py), so it is not verified" in printed
    assert states(repo) == {"it works": "unchecked"}


def test_a_report_that_the_check_writes_each_time_is_no_change(repo):
    for _ in range(2):
        verify(repo, "it works", "--", "sh", "-c", "echo run >> report.txt")
        assert states(repo) == {"it works": "verified"}


def test_a_worktree_inside_the_project_is_other_work(repo):
    repo.git("worktree", "add", ".claude/worktrees/lane")
    verify(repo)
    repo.write(".claude/worktrees/lane/app.py", "bad\n")
    assert states(repo) == {"it works": "verified"}


def test_a_claim_holds_in_a_clone(repo):
    repo.write("new.sh", "true").chmod(0o755)
    verify(repo)
    assert states(clone(repo)) == {"it works": "verified"}


def test_where_git_refuses_the_repository_a_claim_is_unknown(repo):
    verify(repo)
    assert "safe.directory" in only_claim(repo, env=ANOTHER_OWNER)["reason"]
    assert "0 verified, 1 unknown" in repo.cli("status", env=ANOTHER_OWNER)
    assert "unknown whether it holds" in repo.agent(*DONE, env=ANOTHER_OWNER, code=1)


def test_a_claim_made_while_git_refused_stays_unknown_until_it_is_rechecked(repo):
    assert "safe.directory" in verify(repo, env=ANOTHER_OWNER)
    assert "no fingerprint" in only_claim(repo)["reason"]
    repo.agent("ledger", "recheck")
    assert states(repo) == {"it works": "verified"}


def test_without_git_or_its_folder_a_claim_is_unknown(repo):
    verify(repo)
    assert "cannot be started" in only_claim(repo, env={"PATH": "/absent"})["reason"]
    shutil.rmtree(repo.project / ".git")
    assert "this folder is none" in only_claim(repo)["reason"]


def test_outside_git_a_change_is_noticed_on_this_machine(machine):
    machine.write("app.py", "old")
    machine.agent("ledger", "new", "task", "--goal", "A cache")
    verify(machine, "it works", "--", "true")
    assert states(machine) == {"it works": "verified"}
    machine.write("app.py", "new")
    assert only_claim(machine)["changed"] == ["app.py"]
    assert states(machine, env={"HOME": str(machine.tmp)}) == {"it works": "unknown"}


def test_a_claim_says_if_its_commit_is_not_all_that_was_tested(repo):
    verify(repo, "first")
    verify(repo, "only the ledger has changed")
    repo.write("new.py", "")
    verify(repo, "a file is new", "--", "true")
    assert [claim["uncommitted"] for claim in shown(repo)["verified"]] == [False, False, True]
    assert repo.cli("ledger", "report").count("plus uncommitted changes") == 1


@pytest.mark.parametrize(
    "script",
    [
        "echo 2 > app.py; git add app.py; echo 3 > app.py",
        "echo 2 > app.py; git add app.py; echo good > app.py",
        "echo 2 > new.py; git add --intent-to-add new.py",
        "git rm -q --cached app.py; echo 2 > app.py",
        "git mv app.py 'the app.py'; echo 2 > 'the app.py'",
        "rm app.py; mkdir app.py; echo 2 > app.py/inner",
        "rm app.py; ln -s t.sh app.py",
        "echo 2 > app.py; git stash -q; echo 3 > app.py; git add -A; git stash pop || true",
        "git config status.showUntrackedFiles no; mkdir -p a/b; echo 2 > a/b/c",
    ],
)
def test_a_claim_is_on_the_files_as_they_are_on_disk_whatever_is_staged(repo, script):
    identity = {"GIT_AUTHOR_NAME": "a", "GIT_COMMITTER_NAME": "a", "EMAIL": "a@example.com"}
    subprocess.run(["sh", "-ec", script], cwd=repo.project, env=repo.env | identity, check=True)
    verify(repo, "it works", "--", "true")
    assert states(clone(repo)) == {"it works": "verified"}


def test_an_empty_git_folder_within_a_repository_hides_no_edit(repo):
    repo.git("init", cwd=repo.root)
    shutil.rmtree(repo.project / ".git")
    repo.git("add", repo.project, cwd=repo.root)
    (repo.project / ".git").mkdir()
    verify(repo)
    assert states(repo) == {"it works": "verified"}
    repo.write("app.py", "bad\n")
    assert only_claim(repo)["changed"] == ["app.py"]


def test_a_claim_whose_commit_git_has_pruned_is_judged_by_its_fingerprint(repo):
    verify(repo)
    repo.git("commit", "--amend", "-m", "reworded")
    repo.git("reflog", "expire", "--expire=now", "--all")
    repo.git("gc", "--prune=now")
    assert states(repo) == {"it works": "verified"}
    repo.write("app.py", "bad\n")
    assert states(repo) == {"it works": "unchecked"}


def test_a_start_lists_the_work_tree_once(repo):
    verify(repo)
    repo.start()
    trace = repo.root / "trace"
    repo.start(env={"GIT_TRACE": str(trace)})
    assert trace.read_text().count("--exclude-standard") == 1


def add_project(repo, name):
    folder = repo.write(f"{name}/.claude/settings.json", "{}").parents[1]
    repo.agent("ledger", "new", "task", "--goal", name, cwd=folder, session=name)
    verify(repo, "it works", "--", "true", cwd=folder, session=name)
    return folder


def test_an_edit_is_noticed_in_a_project_that_git_ignores(repo):
    repo.write(".gitignore", "shop/\n")
    shop = add_project(repo, "shop")
    assert states(repo, cwd=shop) == {"it works": "verified"}
    repo.write("shop/new.py", "1")
    assert only_claim(repo, cwd=shop)["changed"] == ["new.py"]


def test_the_ledger_of_another_project_in_the_repository_is_no_change(repo):
    projects = [add_project(repo, "shop"), add_project(repo, "api")]
    repo.cli("ledger", "recheck", "--all", cwd=projects[0])
    assert [states(repo, cwd=folder) for folder in projects] == [{"it works": "verified"}] * 2


@WHOLE_TREE_AND_PATH
def test_a_file_put_in_a_submodule_that_is_not_checked_out_is_noticed(repo, path, state):
    add_submodule(repo)
    repo.git("submodule", "deinit", "lib")
    repo.write("lib/lib.py", "1")
    verify(repo, "it works", *path, "--", "true")
    repo.write("lib/lib.py", "2")
    claim = only_claim(repo)
    assert (claim["state"], claim["changed"]) == (state, ["lib/lib.py"])


def test_on_a_mount_without_modes_a_clean_tree_is_clean_and_holds_in_a_clone(repo):
    repo.git("config", "core.fileMode", "false")
    (repo.project / "app.py").chmod(0o755)
    verify(repo)
    (claim,) = repo.json("ledger", "show")["verified"]
    assert (claim["state"], claim["uncommitted"]) == ("verified", False)
    assert states(clone(repo)) == {"it works": "verified"}


def test_a_claim_made_with_the_modes_of_such_a_mount_still_holds(repo):
    (repo.project / "app.py").chmod(0o755)
    verify(repo)
    repo.git("config", "core.fileMode", "false")
    assert states(repo) == {"it works": "verified"}


def test_listing_the_tree_writes_nothing_into_git_and_runs_no_hook(repo):
    repo.write(".git/hooks/post-index-change", "#!/bin/sh\ntouch ran\n").chmod(0o755)
    repo.write("new.py", "untracked")

    def in_git():
        return {path: path.stat().st_mtime_ns for path in (repo.project / ".git").rglob("*")}

    before = in_git()
    verify(repo)
    repo.start()
    assert in_git() == before
    assert not (repo.project / "ran").exists()


def test_a_file_that_becomes_a_folder_and_a_folder_that_becomes_a_link(repo):
    repo.write("lib/a.py", "a")
    repo.write("note", "a")
    commit(repo)
    verify(repo)
    (repo.project / "lib").rename(repo.project / "real")
    (repo.project / "lib").symlink_to("real")
    (repo.project / "note").unlink()
    repo.write("note/b.py", "b")
    for _ in range(2):
        repo.start()
        (claim,) = repo.json("ledger", "show")["verified"]
        assert claim["changed"] == ["lib", "lib/a.py", "note", "note/b.py", "real/a.py"]


@pytest.mark.parametrize("check", ["cd '{}' && sh t.sh", "sh {}/t.sh", "env -C {} sh t.sh"])
def test_a_check_that_names_one_checkout_vouches_for_no_other(repo, check):
    command = ("--", "sh", "-c", check.format(repo.project))
    verify(repo, "it works", *command)
    other = clone(repo)
    other.write("app.py", "bad\n")
    assert "another checkout" in other.cli("ledger", "recheck", "--all", "--trust", code=1)
    lane = repo.worktree("lane")
    repo.write(lane / "app.py", "bad\n")
    repo.agent("ledger", "use", "task", cwd=lane)
    assert "another checkout" in repo.agent("ledger", "recheck", cwd=lane, code=1)
    assert "another checkout" in verify(repo, "it works", *command, cwd=lane, code=1)
    assert states(other) == states(repo, cwd=lane) == {"it works": "unchecked"}


def test_a_check_may_name_a_tool_in_another_checkout_or_another_repository(repo):
    repo.write(".gitignore", "tools\n")
    add_submodule(repo)
    tool = repo.write("tools/check.sh", "true")
    lane = repo.worktree("lane")
    repo.agent("ledger", "use", "task", cwd=lane)
    verify(repo, "it works", "--", "sh", str(tool), str(repo.root / "library/lib.py"), cwd=lane)
    assert states(repo, cwd=lane) == {"it works": "verified"}
