"""Nothing is lost: files as people save them, full disks, parallel writers and kills."""

import codecs
import errno
import os
from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks import durability
from holdover.core import dates, files
from holdover.core.display import clip, size
from holdover.core.document import update
from holdover.errors import HoldoverError

SAVED = {
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "CR": lambda text: text.replace("\n", "\r").encode(),
    "BOM": lambda text: codecs.BOM_UTF8 + text.encode(),
    "UTF-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "UTF-16 BE": lambda text: codecs.BOM_UTF16_BE + text.encode("utf-16-be"),
    "no last line end": lambda text: text.rstrip("\n").encode(),
}


def append(document):
    document.insert(len(document.lines), ["新"])


@pytest.mark.parametrize("save", SAVED.values(), ids=SAVED)
def test_a_write_keeps_encoding_line_ends_mode_and_symlink(tmp_path, save):
    real = tmp_path / "real.md"
    link = tmp_path / "link.md"
    real.write_bytes(save("é\nb\n"))
    real.chmod(0o640)
    link.symlink_to(real)
    update(str(link), append)
    assert real.read_bytes() == save("é\nb\n新\n")
    assert link.is_symlink()
    assert real.stat().st_mode & 0o777 == 0o640
    assert sorted(os.listdir(tmp_path)) == ["link.md", "real.md"]


@pytest.mark.parametrize("save", SAVED.values(), ids=SAVED)
def test_every_file_that_we_read_may_be_saved_that_way(machine, save):
    machine.write(machine.registry, save("## Open\n### Q1: Café?\n- Expected: a\n- Done when: b\n"))
    machine.write(machine.memory / "MEMORY.md", save("- thé\n- eau\n"))
    machine.write(machine.ledger(), save("## Goal\nUn été\n## Next\nEdit a.py\n"))
    machine.write("tasks.md", save("- [ ] tâche\n"))
    settings = save('{\n  "model": "é"\n}\n')
    machine.write(".claude/settings.json", settings)
    machine.configure(save('language = "fr"\n'))
    reply = machine.start("compact")
    assert not reply.notice
    for text in ("Q1 · Café?", "pour vous", "- thé\n- eau", "Goal: Un été\n", "- tâche"):
        assert text in reply.context
    machine.cli("install")
    machine.cli("uninstall")
    assert (machine.project / ".claude/settings.json").read_bytes() == settings


@pytest.mark.parametrize(
    "data",
    [b"caf\xe9\n", "a\n".encode("utf-16-le"), b"\xff\xfea", b"x" * (files.MAX_FILE + 1)],
    ids=len,
)
def test_a_file_that_cannot_be_read_is_never_rewritten(tmp_path, data):
    path = tmp_path / "a.md"
    path.write_bytes(data)
    with pytest.raises(HoldoverError, match=r"a\.md"):
        update(str(path), append)
    assert path.read_bytes() == data


def test_a_pipe_is_refused_and_not_waited_on(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(HoldoverError, match="not a regular file"):
        files.read_text(str(tmp_path / "pipe"))


def test_a_hand_edit_between_our_read_and_our_write_is_kept(tmp_path):
    path = tmp_path / "a.md"
    path.write_text("a\n")

    def change(document):
        if "by hand" not in document.lines:
            path.write_text("a\nby hand\n")
        append(document)

    update(str(path), change)
    assert path.read_text() == "a\nby hand\n新\n"


@pytest.mark.parametrize(
    ("code", "hint"),
    [(errno.ENOSPC, "free some space"), (errno.EROFS, "sandbox"), (errno.EACCES, "writable")],
)
def test_a_disk_that_refuses_leaves_the_old_file(tmp_path, monkeypatch, code, hint):
    def refuse(_):
        raise OSError(code, os.strerror(code))

    path = tmp_path / "a.md"
    path.write_text("a\n")
    monkeypatch.setattr(os, "fsync", refuse)
    with pytest.raises(HoldoverError, match=hint):
        update(str(path), append)
    assert path.read_text() == "a\n"
    assert os.listdir(tmp_path) == ["a.md"]


def test_replace_is_retried_while_another_program_has_the_file_open(tmp_path, monkeypatch):
    refusals = [PermissionError(), PermissionError()]
    replace = os.replace

    def as_on_windows(source, target):
        if refusals:
            raise refusals.pop()
        replace(source, target)

    monkeypatch.setattr(os, "replace", as_on_windows)
    update(str(tmp_path / "a.md"), append)
    assert (tmp_path / "a.md").read_text() == "新\n"


@pytest.mark.slow
def test_parallel_writers_lose_nothing(machine):
    assert durability.parallel_questions(machine, 6, 3) == {
        "entries": 18,
        "ids": 18,
        "index lines": 1,
        "index count": 18,
    }
    assert durability.parallel_claims(machine, 6, 3) == {"claims": 18}
    assert durability.parallel_hooks(machine, 6, 2) == {
        "answers": 12,
        "calls counted": 12,
        "subagents admitted": 12,
    }


@pytest.mark.slow
def test_killed_writers_leave_whole_files_and_no_lock(machine):
    result = durability.kills(machine, 30)
    assert result["killed"] == 30
    assert result["broken files"] == 0
    assert result["lost writes"] == 0
    assert result["stuck locks"] == 0


@pytest.mark.parametrize(
    "text",
    [
        "2024-09-15",
        "2024/9/15",
        "15/09/2024",
        "9/15/24",
        "15.09.2024",
        "15 Sep 2024",
        "Sept. 15th, 2024",
        "2024年9月15日",
        "20240915",
        "le 15 septembre 2024",
    ],
)
def test_a_date_is_read_however_it_is_spelled(text):
    assert dates.readings(text) == [date(2024, 9, 15)]


def test_an_ambiguous_date_is_not_guessed(machine):
    machine.write(machine.registry, "## Open\n### Q1: Why?\n- Asked: 01/02/2024\n")
    assert "01/02/2024 (day or month first?" in machine.cli("questions")


@given(st.text(), st.integers(1, 40))
def test_clip_keeps_to_the_size_that_the_host_counts(text, limit):
    assert size(clip(text, limit)) <= limit
