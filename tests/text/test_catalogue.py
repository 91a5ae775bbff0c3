import re
from pathlib import Path
from string import Formatter

import pytest

import holdover
from holdover.text.catalogue import LANGUAGES, catalogue

SOURCE = Path(holdover.__file__).parent
PACKAGES = sorted(f"holdover.{folder.parent.name}.texts" for folder in SOURCE.glob("*/texts"))


def blanks(text):
    return {name for _, name, _, _ in Formatter().parse(text) if name is not None}


def blanks_by_key(package, language):
    texts = catalogue(package, language)
    return {key: blanks(text) for key, text in texts.items() if not key.endswith("_one")}


@pytest.mark.parametrize("package", PACKAGES)
@pytest.mark.parametrize("language", LANGUAGES[1:])
def test_each_language_has_the_keys_and_blanks_of_english(package, language):
    assert blanks_by_key(package, language) == blanks_by_key(package, "en")


@pytest.mark.parametrize("package", PACKAGES)
@pytest.mark.parametrize("language", LANGUAGES)
def test_every_blank_has_a_name(package, language):
    names = {name for text in catalogue(package, language).values() for name in blanks(text)}
    assert [name for name in names if not name.isidentifier()] == []


def test_each_key_that_the_code_names_is_in_a_catalogue():
    code = "".join(path.read_text("utf-8") for path in SOURCE.rglob("*.py"))
    named = set(re.findall(r"""(?<![\w.])(?:say|translate|wording)\(\s*"([a-z_]+)"[,)]""", code))
    keys = {key for package in PACKAGES for key in catalogue(package, "en")}
    assert len(named) > 60
    assert named - keys == set()
