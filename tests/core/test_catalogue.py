import re
import tomllib
from pathlib import Path
from string import Formatter

import pytest

import holdover
from holdover.core.messages import LANGUAGES, LOCALES


def catalogue(language):
    return tomllib.loads((LOCALES / f"{language}.toml").read_text("utf-8"))


SOURCE = Path(holdover.__file__).parent
SECTIONS = sorted(catalogue("en"))


def blanks(text):
    return {name for _, name, _, _ in Formatter().parse(text) if name is not None}


def blanks_by_key(section, language):
    texts = catalogue(language)[section]
    return {key: blanks(text) for key, text in texts.items() if not key.endswith("_one")}


@pytest.mark.parametrize("section", SECTIONS)
@pytest.mark.parametrize("language", LANGUAGES[1:])
def test_each_language_has_the_keys_and_blanks_of_english(section, language):
    assert blanks_by_key(section, language) == blanks_by_key(section, "en")


@pytest.mark.parametrize("section", SECTIONS)
@pytest.mark.parametrize("language", LANGUAGES)
def test_every_blank_has_a_name(section, language):
    names = {name for text in catalogue(language)[section].values() for name in blanks(text)}
    assert [name for name in names if not name.isidentifier()] == []


def test_each_key_that_the_code_names_is_in_a_catalogue():
    code = "".join(path.read_text("utf-8") for path in SOURCE.rglob("*.py"))
    named = set(re.findall(r"""(?<![\w.])(?:say|translate|wording)\(\s*"([a-z_]+)"[,)]""", code))
    keys = {key for section in SECTIONS for key in catalogue("en")[section]}
    assert len(named) > 60
    assert named - keys == set()
