import pytest

from holdover.core import merge
from holdover.core.document import Document

CONFLICT = "a\n<<<<<<< HEAD\nours\n||||||| base\nold\n=======\ntheirs\n>>>>>>> other\nz\n"


def merged(ours, theirs, base, is_removable=True):
    """An item is a letter, which is its key, and then its version."""
    policy = merge.Policy(lambda item: item[0], str.__eq__, lambda a, b: a + b[1:], is_removable)
    result = ours.split()
    for change in merge.by_key(ours.split(), theirs.split(), base.split(), policy):
        if change.ours:
            result[result.index(change.ours)] = change.merged
        else:
            result.append(change.merged)
    return " ".join(filter(None, result))


@pytest.mark.parametrize(
    ("ours", "theirs", "base", "expected"),
    [
        ("a1 b1", "a1 c1", "a1", "a1 b1 c1"),
        ("a1", "a2", "a1", "a2"),
        ("a2", "a1", "a1", "a2"),
        ("a2", "a3", "a1", "a23"),
        ("a1 b1", "b1", "a1 b1", "b1"),
        ("b1", "a1 b1", "a1 b1", "b1"),
        ("a2", "", "a1", "a2"),
        ("", "a2", "a1", "a2"),
        ("a1 b1", "a2 c1", "", "a12 b1 c1"),
        ("a1", "a1 a1", "a1", "a1 a1"),
    ],
)
def test_what_one_side_changed_is_taken(ours, theirs, base, expected):
    assert merged(ours, theirs, base) == expected


def test_what_is_not_removable_is_kept_from_either_side():
    assert merged("a1", "b1", "a1 b1", is_removable=False) == "a1 b1"


def test_a_conflict_gives_its_three_sides_or_reads_with_blanks():
    document = Document(CONFLICT)
    assert merge.conflict_line(document.lines) == 2
    assert [side.lines[1] for side in (*merge.sides(document), merge.base(document))] == [
        "ours",
        "theirs",
        "old",
    ]
    assert merge.without_markers(document.lines) == ["a", "", "ours", "", "", "", "theirs", "", "z"]
