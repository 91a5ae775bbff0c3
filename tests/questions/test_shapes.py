"""Files as people keep them: what is read from them, and what a write leaves alone."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from holdover.core.document import Document
from holdover.questions import outline, reading
from holdover.questions.entry import Entry
from holdover.questions.language import has_question_mark
from tests.machine import CLONE
from tests.questions.test_file import KEY, read, saved

CASES = CLONE / "tests/cases/files"


def use(machine, name):
    text = (CASES / f"{name}.md").read_text()
    machine.write(machine.registry, text)
    return text


def listed(machine):
    return {entry["id"]: entry["question"] for entry in machine.json("questions")}


def test_a_title_that_names_both_states_hides_nothing(machine):
    use(machine, "mixed-title-zh")
    assert list(listed(machine).values()) == [
        "周日是否营业？",
        "是否提供外卖？",
        "是否发行会员卡？",
    ]


def test_a_ticked_bullet_is_settled(machine):
    use(machine, "ticked-under-pending")
    assert list(listed(machine).values()) == [
        "Faut-il afficher les allergènes sur chaque recette ?",
        "Livre-t-on le dimanche ?",
    ]


def test_a_tick_does_not_close_a_question_that_was_filed(machine):
    use(machine, "checkbox-kept")
    machine.ask()
    machine.write(machine.registry, machine.registry.read_text().replace("[ ] Q3", "[x] Q3"))
    assert "Q3" in listed(machine)


def test_instructions_and_a_history_hold_no_questions(machine):
    use(machine, "howto-and-history")
    assert listed(machine) == {"Q1": "Ouvre-t-on le lundi ?"}
    machine.ask()
    before_archive = machine.registry.read_text().partition("## Questions archivées")[0]
    assert "### Q2: Keep the v1 API?" in before_archive.partition("actuelles")[2]


def test_a_later_table_answers_an_earlier_one(machine):
    use(machine, "decision-table-zh")
    found = [(entry["question"], entry["answer"]) for entry in machine.json("questions")]
    assert found == [("营业时间", "周日休息"), ("外卖范围", "扩大到三公里")]
    machine.cli("close", "Q1", "--", "true")
    assert listed(machine) == {"Q2": "外卖范围"}


def test_indented_code_is_no_question_and_is_never_written_into(machine):
    preface = use(machine, "indented-example").partition("## Q-1")[0]
    assert listed(machine) == {"Q1": "Should an empty row stop the import?"}
    machine.cli("answer", "Q2", "yes", code=1)
    machine.cli("answer", "Q1", "yes")
    machine.ask()
    machine.cli("close", "Q1", "--", "true")
    assert machine.registry.read_text().startswith(preface)


@pytest.mark.parametrize("indent", ["    ", "\t"])
@pytest.mark.parametrize("heading", ["# Open questions", "## Open", "## Notes"])
def test_indented_code_that_asks_is_warned_of(machine, heading, indent):
    machine.write(machine.registry, f"{heading}\n\n{indent}- Q1: Indented by a slip?\n")
    assert listed(machine) == {}
    assert "Indented by a slip?" in machine.cli("questions")


def test_fields_may_be_indented_right_under_their_heading(machine):
    machine.write(machine.registry, "## Open\n### Q1: Why?\n    - Expected: a\n    - Done: b\n")
    assert machine.json("show", "Q1")["missing"] == []


def test_a_reading_order_holds_no_questions(machine):
    use(machine, "agenda-and-lettered-ids")
    expected = ["May a guest order without an account?", "Is there a pickup on Sundays?"]
    assert list(listed(machine).values()) == expected


def test_an_answer_keeps_the_checkbox(machine):
    use(machine, "checkbox-kept")
    machine.cli("answer", "Q1", "yes")
    assert "- [ ] Q1: Do we open on Sundays?\n  - Answer: yes" in machine.registry.read_text()


def test_a_new_question_leaves_other_sections_placeholders(machine):
    text = use(machine, "placeholder-elsewhere-zh")
    machine.ask()
    head, _, tail = text.partition("\n## LOW")
    assert machine.registry.read_text().startswith(head)
    assert machine.registry.read_text().endswith(f"\n## LOW{tail}")


def test_an_id_may_have_a_suffix_and_a_claim_to_be_resolved_is_only_shown(machine):
    use(machine, "resolved-inline")
    assert list(listed(machine)) == ["Q1", "Q2", "Q2b"]
    assert "Two metres. (its text claims that it is resolved)" in machine.cli("questions")
    machine.cli("answer", "OQ-02b", "solar")
    assert [entry["answer"] for entry in machine.json("questions")] == ["", "", "solar"]


def test_a_topic_that_loses_its_last_question_does_not_become_one(machine):
    machine.write(machine.registry, "## Open\n\n### Billing\n\n- Euro?\n")
    machine.cli("drop", "Q1", "--reason", "old")
    assert machine.cli("questions") == "No open questions.\n"


def test_a_rows_own_id_is_kept_beside_ours(machine):
    machine.write(machine.registry, "## Open\n| ID | Open question |\n|-|-|\n| DB-3 | Why? |\n")
    machine.cli("answer", "Q1", "because")
    assert "| 1 (DB-3) | Why?" in machine.registry.read_text().replace("Q1 (", "1 (")
    assert listed(machine) == {"Q1": "Why?"}


@pytest.mark.parametrize(
    ("text", "questions"),
    [
        ("# Shop: open questions\n## Billing\n- Euro?\n", ["Euro?"]),
        ("# Open and resolved questions\n- Euro?\n## Resolved in May\n- Dollar?\n", ["Euro?"]),
        ("# 待确认问题\n## 已知问题\n- 周日？\n## 归档策略\n- 多久？\n", ["周日？", "多久？"]),
        ("# Open questions\n## Resolved\n- Old?\n## Q2: Later?\nText.\n", ["Later?"]),
        ("# Open questions\n## Q1: One?\n### Resolved\nPartly.\n## Q2: Two?\n", ["One?", "Two?"]),
        (
            "## Open\n| ID | Question |\n|-|-|\n| Q1 | Port |\n### Q1: Which port?\n",
            ["Which port?"],
        ),
        ("## Open\n- Q1.1: One?\n- Q1.2: Two?\n", ["One?", "Two?"]),
        (
            "## Open\n- Which logo?\n- Deadline: when is it?\n",
            ["Which logo?", "Deadline: when is it?"],
        ),
        ("# Open questions\n## Port\n- **Owner**: who?\n- **Status**: new\n", ["Port"]),
        ("# Open questions\n- One?\n## Changelog\n### May\n- Q1 added\n", ["One?"]),
    ],
)
def test_other_shapes(text, questions):
    registry = read(text)
    assert [entry["question"] for entry in registry.waiting] == questions
    assert registry.ambiguous == set()


def test_every_line_that_asks_outside_an_entry_is_listed(machine):
    asking = [f"Is point {number} right? We think so." for number in range(18)]
    text = "\n".join(["## Open", "## Ideas", *asking, "### A dark mode?", "## Format", "- CSV?"])
    machine.write(machine.registry, text)
    printed = machine.cli("questions")
    assert [line for line in [*asking, "A dark mode?", "CSV?"] if line not in printed] == []


# "{}" becomes the line's own number, so that each line can be followed.
HEADINGS = """Open¦Open questions¦Answered¦Recently resolved¦已确认与待确认事项¦Notes¦Format
¦Billing {}¦Why {}?¦Q{}: Why {}?¦OQ-{}¦{}. Port""".replace("\n", "").split("¦")
BODY = """- Why {}?¦- [ ] Why {}?¦- [x] Why {}?¦- Q{}: Why {}?¦1. Why {}?¦- a task {}¦  - nested {}?
¦  wrapped {}?¦Why {}? Text.¦Text {}.¦_(none)_¦暂无。¦- Expected: a {}?¦- Done when: b {}?
¦- Key: x {}?¦- Blocks: c {}?¦**Question**: Why {}?¦- Options:¦- Answer: TBD¦> Why {}?¦¦¦¦---
¦| # | Question |⏎|-|-|¦| {} | Why {}? |¦| Topic | Remark |⏎|-|-|¦```⏎code⏎```""".replace("\n", "")
LINE = st.sampled_from(BODY.split("¦")) | st.builds(
    "{} {}".format,
    st.sampled_from(["#", "##", "###", "####"]),
    st.sampled_from(HEADINGS),
)


def numbered(templates):
    lines = (line.replace("{}", str(100 + at)) for at, line in enumerate(templates))
    return "".join(f"{line}\n" for line in lines).replace("⏎", "\n")


FILES = st.lists(LINE, min_size=1, max_size=20).map(numbered)
FILES = FILES.filter(lambda text: not text.startswith("---"))  # that would be frontmatter


def shown(entry):
    return " ".join(
        [*entry.asides, *(value for name in entry.values for value in entry.all_of(name))]
    )


def settled_lines(text):
    document = Document(text)
    for part in outline.read_outline(document):
        if part.area.state == "answered":
            yield from range(part.section.start, part.section.stop)
        for entry in reading.contents_of(document.lines, part).entries:
            if "[x]" in document.lines[entry.start]:
                yield from range(entry.start, entry.stop)


@given(FILES)
def test_a_line_that_asks_is_shown_or_warned_of_or_under_something_settled(text):
    registry = read(text)
    seen = " ".join([*map(shown, registry.open), *(stray.text for stray in registry.strays)])
    settled = set(settled_lines(text))
    for at, line in enumerate(text.splitlines()):
        if has_question_mark(line) and at not in settled:
            assert line.partition("?")[0][-3:] + "?" in seen


def kept_lines(text, entry=None):
    """The lines that a write must leave, in their order."""
    own = range(entry.start, entry.stop) if entry else ()
    lines = (line for at, line in enumerate(text.splitlines()) if at not in own)
    return [line for line in lines if line not in ("", "_(none)_", "暂无。")]


def is_within(lines, text):
    remaining = iter(text.splitlines())
    return all(line in remaining for line in lines)


@given(FILES, st.integers(0, 9))
def test_an_answer_changes_no_byte_outside_its_entry(text, choice):
    candidates = [entry for entry in read(text).open if not entry.is_misplaced]
    if not candidates:
        return
    entry = candidates[choice % len(candidates)]
    after = saved(text, entry.with_values({"answer": ["yes"], "via": ["typed in the chat"]}))
    lines = text.splitlines(keepends=True)
    assert after.startswith("".join(lines[: entry.start]))
    assert after.endswith("".join(lines[entry.stop :]))
    assert {e.key: e["answer"] for e in read(after).open} == {
        e.key: "yes" if e.key == entry.key else e["answer"] for e in read(text).open
    }


@given(FILES)
def test_a_new_question_changes_no_other(text):
    values = {"question": ["A new one?"], "expect": ["a"], "done_when": ["b"]}
    after = saved(text, Entry(values, key=KEY))
    assert is_within(kept_lines(text), after)
    assert {e.key for e in read(after).open} == {KEY, *(e.key for e in read(text).open)}


@given(FILES, st.integers(0, 9))
def test_closing_a_question_moves_only_its_own_lines(text, choice):
    candidates = read(text).open
    if not candidates:
        return
    entry = candidates[choice % len(candidates)]
    after = saved(text, entry.with_values({"dropped": ["old"], "closed": ["x"]}, is_open=False))
    assert is_within(kept_lines(text, entry), after)
    assert entry.key in {closed.key for closed in read(after).closed}
