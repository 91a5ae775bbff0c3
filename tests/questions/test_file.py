"""Registries as people keep them, and hand edits."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from holdover.core.document import Document
from holdover.questions import guard, reading, writing
from holdover.questions.entry import Entry
from holdover.questions.reading import Stray
from holdover.questions.writing import Draft, blank_registry

TABLE = """\
Mon registre

## Ouvertes

| # | Question | Attendu du user (requis) | Comment vérifier qu'elle est morte | Depuis | Équipe |
|---|---|---|---|---|---|
| 4 | Garder `a \\| b` ? | oui/non | le test passe | 2025-02-03 | web |

## Répondues

- 2025-01-20 #6 — répondue : non.
"""
STARTER = """\
# Registre

## Format d'une entrée — en phrases courtes

1. **Ce qui se passe** :
2. **Échéance** :

### Q1: un exemple

## Ouvertes

_(aucune)_

## Répondues

_(aucune — elles viendront ici)_
"""
BULLETS = """\
# 問題

## 待回覆

- Q-007: 要保留 v1 嗎？
  - 需要你：是或否
  - 結案條件：文件已更新

## 已回覆
"""
KEY = "0123456789ab"
FORMS = [
    blank_registry("en"),
    blank_registry("zh-TW"),
    TABLE,
    TABLE.partition("- 2025-01")[0],
    STARTER,
    BULLETS,
    "# Notes\n",
]


def read(text):
    registry = reading.read(Document(text))
    registry.language = registry.language or "en"
    return registry


def saved(text, entry):
    document = Document(text)
    draft = Draft(read(text))
    draft.put(entry)
    document.apply(writing.splices(document.lines, draft))
    return document.to_bytes().decode()


def test_a_table_stays_a_table_in_its_own_language(machine):
    machine.write(machine.registry, TABLE)
    assert [(e["id"], e["question"], e["missing"]) for e in machine.json("questions")] == [
        ("Q4", "Garder `a | b` ?", [])
    ]
    assert "Filed Q7" in machine.ask("Et v2 ?", "--option", "oui")
    (added,) = set(machine.registry.read_text().splitlines()) - set(TABLE.splitlines())
    assert added.startswith("| 7 | Et v2 ?<br>**Option:** oui")
    assert machine.registry.read_text().replace(f"{added}\n", "") == TABLE
    machine.prompt("Q4: oui")
    machine.cli("close", "4", "--", "true")
    text = machine.registry.read_text()
    assert "| 4 |" not in text
    assert "  - Réponse : oui\n" in text
    assert "Équipe: web" in text


def test_a_starter_file_has_no_entries(machine):
    machine.write(machine.registry, STARTER)
    assert machine.cli("questions") == "No open questions.\n"
    machine.ask()
    text = machine.registry.read_text()
    assert text.startswith(
        STARTER.partition("_(aucune)_")[0] + "### Q1: Keep the v1 API?\n- Attendu : yes or no\n"
    )


@pytest.mark.parametrize(
    "written",
    ["7. ", "7: ", "#7 ", "Q7: ", "q7 — ", "Q-007: ", "**Q7** ", "**Q7:** ", "[Q7] ", "Q7："],
)
@pytest.mark.parametrize("marker", ["### ", "- "])
def test_ids(marker, written):
    indent = "  " if marker == "- " else ""
    (entry,) = read(
        f"## Open\n{marker}{written}Why?\n{indent}* **Expected**: a\n{indent}  b\n"
        f"{indent}* DONE WHEN: c\n"
    ).entries
    assert (entry.id, entry["question"], entry["expect"], entry["done_when"]) == (
        "Q7",
        "Why?",
        "a b",
        "c",
    )


@pytest.mark.parametrize(
    "text",
    [
        "# Open questions\n\nAn intro.\n\n---\n\n## Q-001: Why?\n\n"
        "**By**: me · **Status**: new\n\n- **A** — x\n",
        "# Open questions\n## Format\n- a field\n## OPEN (1)\n### Lane web\n"
        "#### Q1: Why?\n## Notes\n- other\n",
        "## Open\n\n## Why?\n- Expected: a\n\n## Answered\n",
        "## Waiting\n\n### 1 Why?\n- Done when: b\n",
        "Open\n----\n\n- [ ] Why?\n",
        "A title\n\n# | QUESTION\n--|--\n1 | Why?\n".replace("# |", "Id |"),
        "## Open\n| # | Question |\n|-|-|\n|  |  |\n\n| 1 | Why? |\n",
        "## Open\n```\n### Q1: Why?\n",
        "## Open\n<!--\n### Q5: a template\n-->\n<details>\n### Why?\n",
        "## Open\nA remark\n---\n### Q1: Why?\n",
    ],
)
def test_other_layouts(text):
    assert [(entry.id, entry["question"]) for entry in read(text).open] == [("Q1", "Why?")]


def test_an_incomplete_entry_is_shown_and_flagged_and_its_lent_id_holds(machine):
    machine.write(machine.registry, "## Open\n\n### Rename the repo?\n\n## Answered\n")
    assert (
        "Q1 · Rename the repo?\n  - Incomplete (line 3), missing: Expected, Done when"
        in machine.stop().notice
    )
    machine.write(
        machine.registry, machine.registry.read_text().replace("### R", "### Another?\n\n### R")
    )
    assert "Filed Q3" in machine.ask()
    machine.prompt("Q1: yes")
    assert "### Q1: Rename the repo?\n- Answer: yes" in machine.registry.read_text()


def test_stray_text_is_reported_with_its_line_and_never_dropped(machine):
    machine.ask()
    text = machine.registry.read_text().replace(
        "## Answered", "also ask about the budget\n\n## Answered"
    )
    machine.registry.write_text(text)
    line = text.splitlines().index("also ask about the budget") + 1
    assert f"line {line}" in machine.stop().notice
    assert f"line {line}" in machine.cli("questions")
    machine.cli("drop", "Q1", "--reason", "old")
    machine.ask("Second?")
    assert [stray.text for stray in read(machine.registry.read_text()).strays] == [
        "also ask about the budget"
    ]


def test_what_is_typed_after_an_entry_is_not_swallowed_by_it():
    registry = read(
        "## Open\n### Q1: Why?\n- Project: /shop\na remark\n### Q2: How?\n- Expected: a\n"
        "\n- When?\n"
    )
    assert [entry["question"] for entry in registry.open] == ["Why?", "How?", "When?"]
    assert (registry.find("Q1")["project"], registry.strays) == ("/shop", [Stray(4, "a remark")])


def test_a_columns_title_may_go_on():
    (entry,) = read(
        "| Question | Expected answer | Done when, exactly |\n|-|-|-|\n| Why? | a | b |\n"
    ).open
    assert entry.missing == []


NASTY = st.sampled_from(
    [
        *"|\n\r\\`*#<&;: 問\x1b\u2028",
        "## Open",
        "### Q9: x",
        "- Answer: yes",
        "---",
        "```",
        "<br>",
        "&#10;",
        "<!--",
        "-->",
        "**Answer:** x",
        "\n**",
        "Q5: ",
        "none",
        "-",
        " · **",
        "| 9 | x |",
    ]
)
TEXT = st.lists(NASTY | st.text(max_size=4), min_size=1, max_size=8).map(
    lambda parts: "".join(parts).strip() or "x"
)
VALUES = st.fixed_dictionaries(
    {
        name: st.lists(TEXT, min_size=1, max_size=1)
        for name in ("question", "expect", "done_when", "context")
    }
)


@given(st.sampled_from(FORMS), VALUES, st.lists(TEXT, max_size=2), TEXT, TEXT)
def test_any_text_survives_a_whole_life_and_forges_nothing(
    form, values, options, answer, rewording
):
    values |= {"option": options, "key": [KEY]}
    others = [(entry.number, entry.is_open, entry.values) for entry in read(form).entries]
    text = saved(form, Entry(dict(values), key=KEY))
    new_id = f"Q{read(form).last_number + 1}"
    steps = [
        ({}, True),
        ({"answer": [answer]}, True),
        ({"proof": [answer]}, False),
        ({"question": [rewording], "answer": []}, True),
    ]
    for changes, is_open in steps:
        text = saved(text, read(text).find(new_id).with_values(changes, is_open=is_open))
        values |= changes
        registry = read(text)
        entry = registry.find(new_id)
        assert ({k: v for k, v in entry.values.items() if v}, entry.is_open) == (
            {k: v for k, v in values.items() if v},
            is_open,
        )
        assert [
            (e.number, e.is_open, e.values) for e in registry.entries if e is not entry
        ] == others
        assert not registry.strays


LINES = st.sampled_from(
    [line for form in FORMS for line in form.splitlines()]
    + ["```", "<!--", "---", "===", "- ", "|", "  - x", "###"]
)


@given(st.lists(LINES | st.text(max_size=10), max_size=25).map("\n".join))
def test_any_file_can_be_read_and_added_to(text):
    before = [entry["question"] for entry in read(text).open]
    after = saved(
        text, Entry({"question": ["A new one?"], "expect": ["a"], "done_when": ["b"]}, key=KEY)
    )
    assert sorted(entry["question"] for entry in read(after).open) == sorted(
        [*before, "A new one?"]
    )


ENTRY = "### Q1: Why?\n- Expected: a\n- Done when: b\n"
RELAYED = "- Answer: yes\n- Answer came: relayed by the agent (mail)\n"


@pytest.mark.parametrize(
    ("opened", "answered", "rule"),
    [
        ("", "", "out of Open"),
        ("", ENTRY, "out of Open"),
        ("", ENTRY + RELAYED, "out of Open"),
        (f"<!--\n{ENTRY}-->\n", "", "out of Open"),
        (ENTRY.replace("- Expected: a\n", ""), "", 'lacks "Expected:"'),
        (ENTRY + "### Q2: How?\n- Expected: a\n", "", 'lacks "Done when:"'),
        (ENTRY + "\nand what about v2?\n", "", "not an entry"),
        (ENTRY + "- Answer: yes\n", "", "only the user answers"),
        (ENTRY + "- Answer: yes\n- Answer came: typed in the chat\n", "", "only the user answers"),
        (ENTRY, ENTRY.replace("Q1: Why", "Q2: How"), "belongs under Open"),
        (ENTRY + "- Dropped: old\n", "", "only the user drops"),
        (ENTRY + "- Project: /\n", "", "would hide"),
        ("", ENTRY + RELAYED + "- Proof: exit 0: true\n", "asserted"),
        ("", ENTRY + RELAYED + "- Proof: asserted, not run: seen\n", ""),
        (
            ENTRY.replace("Why?", "Why so?") + "- Context: c\n" + ENTRY.replace("Q1: Why", "How"),
            "",
            "",
        ),
    ],
)
def test_hand_edits(opened, answered, rule):
    broken = guard.broken_rule(
        read(f"## Open\n{ENTRY}## Answered\n"), read(f"## Open\n{opened}## Answered\n{answered}")
    )
    assert rule in broken
    assert bool(broken) == bool(rule)


def test_the_guard_sees_each_editing_tool_gate_or_no_gate(machine):
    machine.write(machine.registry, f"## Open\n{ENTRY}".replace("\n", "\r\n"))
    path = str(machine.registry)
    for prompt in ("go ahead", "plan first"):
        machine.prompt(prompt)
        assert machine.edit(path, ENTRY, "").decision == "deny"
        assert machine.tool("Write", {"file_path": path, "content": ""}).decision == "deny"
        assert (
            machine.tool(
                "MultiEdit", {"file_path": path, "edits": [{"old_string": ENTRY, "new_string": ""}]}
            ).decision
            == "deny"
        )
        assert machine.edit(path, "Why?", "Why so?").raw == ""
