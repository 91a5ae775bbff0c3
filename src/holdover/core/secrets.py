"""Masks what looks like a secret, before it is written anywhere that lasts. This is best effort."""

import os
import re

MASK = "MASKED"

# Names are compared word by word: SECRET_KEY_BASE is "secret key base".
_SECRET_WORD = r"\w*(?:secret|token|passw(?:or)?d|passphrase)|credentials?"
_SECRET_KEY = r"(?:api|access|private|auth|secret|signing|encryption|master|license) ?key(?: base)?"
_SECRET_NAME = rf"(?:.* )?(?:{_SECRET_WORD}|{_SECRET_KEY})|.* (?:pass|pwd)"
_ORDINARY_KEY = r"\b(?:primary|foreign|sort|cache|partition|hash|range|group|unique|public) key\b"
_ABOUT_A_SECRET = frozenset(
    """file path dir url uri endpoint name id user username type length len size count limit
    min max ttl timeout expiry enabled required header prefix""".split(),
)
# Values that say something about a secret, as in "password=wrong is rejected".
_NOT_A_VALUE = (
    r"[$`=<]|(?i:none|null|nil|true|false|wrong|empty|blank|bad|invalid|incorrect|missing|expired)"
    r"(?![^\s\"'&,;)}])"
)

_NAME = r"(?P<name>[\w.-]{0,40}?(?i:secret|token|pass|pwd|credential|key)[\w.-]{0,40})"
_BARE = r"""[^\s"'&,;)}]+"""
_QUOTED = r"\"[^\"\n]{1,500}\"|'[^'\n]{1,500}'"
_VALUE = rf"(?P<secret>(?![\"']?(?:{_NOT_A_VALUE}))(?:{_QUOTED}|{_BARE}))"
_PREFIX = r"gh[pousr]_|github_pat_|glpat-|sk-|[sr]k_(?:live|test)_|xox[abprs]-|npm_|pypi-|hf_|AIza"

# Options that take a password: the program, the option, and what comes before the password.
_PASSWORD_OPTIONS = (
    ("curl", r"(?:-[a-zA-Z]*[uU] ?|--(?:proxy-)?user[ =])", r"[^\s:\"']*:"),
    (r"(?:mysql|mariadb)[\w-]*", "-p", ""),
    ("sshpass", "-p ?", ""),
    (r"(?:mongo\w*|(?:docker|podman) login)", "-p ", ""),
    ("redis-cli", "-a ", ""),
)
_PATTERNS = (
    # The password in a URL
    r"://[^\s/:@]{0,100}:(?P<secret>(?!\$)[^\s/]{1,200})@",
    # HTTP credentials
    r"(?i)\bauthorization: *(?:bearer|basic|token) +(?P<secret>[\w.~+/=-]{8,})",
    r"(?i)\bbearer +(?P<secret>(?=[a-z_.~+/=-]*\d|[\w.~+/=-]{20})[\w.~+/=-]{8,})",
    # A name that says so: `token=…`, `--token …`, `X-Token: …`
    rf"(?<![\w.-]){_NAME}(?:=| = (?=[\"'])|[\"']: *){_VALUE}",
    rf"(?<![\w-])(?=--){_NAME} +(?!-){_VALUE}",
    rf"(?m)(?:\b(?=[A-Z_-]{{3}}|[Xx]-)|^ *){_NAME}: +(?P<secret>(?=\S*\d)\S{{6,}})",
    # A shape that says so: a service's token, an AWS key, a JWT, a private key
    rf"\b(?P<secret>(?:{_PREFIX})(?=[\w-]*[A-Z\d])[\w-]{{16,}})",
    r"\b(?P<secret>A[KS]IA[A-Z0-9]{16}|eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*)",
    r"(?s)-----BEGIN [A-Z ]*PRIVATE KEY-----(?P<secret>.*?(?=-----END|\Z))",
    *(
        rf"\b{program}(?: [^\n]{{0,300}}?)?? {option}(?P<quote>[\"'])?{before}"
        rf"(?P<secret>(?!\$)(?(quote)[^\"'\n]+|{_BARE}))"
        for program, option, before in _PASSWORD_OPTIONS
    ),
)
# Compiling the patterns costs more than all else that a prompt hook does, so only text with one
# of these is searched.
_HINTS = """@ bearer authoriz secret token pass _pwd credential key ghp_ gho_ ghu_ ghs_ ghr_ _pat_
    glpat sk- k_live k_test xox npm_ pypi- hf_ aiza akia asia eyj curl mysql mariadb mongo login
    redis-cli""".split()
_SHORTEST_IN_ENVIRONMENT = 8
_SHORTEST_IN_COMMAND = 6
# The secret is what is asked for, as it is not in "Which password library?" or "Where is the key?"
_ASKS_FOR_ONE = (
    r"(?is)(?!where|when|why|how|should|shall|où).*"
    r"\b(?:pass(?:word|phrase)|token|secret|credential|login|key|mots? de passe)s?"
    r"(?:\s*(?:[^\w\s-]|$)"
    r"| (?:for|of|to|on|in|at|and|so|that|I|we|you|is|do|should|shall|can|d[eu]|pour)\b)"
    r"|.*(?:密[碼码]|金鑰)(?:是|[為为？?]|$)"
)
_TALK_OF_A_LOGIN = (
    r"(?i)\b(?:pass(?:w|\b)|pwd?\b|(?:log|sign)[ -]?in|credential|account|mot de passe)|密[碼码]"
)
_MEETS_PASSWORD_RULES = r"(?=.*[a-z])(?=.*[A-Z])(?=.*\d).{8}"
_NAMES_A_PLACE = r"[~./$]\S+|\S+\.[a-z]{2,4}|[A-Z]+(?:_[A-Z]+)+"  # where a secret is kept

_told: set[str] = set()  # by the user, in an answer


def mask(text: str, secret_values: tuple[str, ...] = ()) -> str:
    """`secret_values` are secret even where nothing around them says so."""
    text = mask_told(text, secret_values)
    for pattern in _patterns_for(text):
        text = re.sub(pattern, _mask_match, text)
    return text


def mask_told(text: str, secret_values: tuple[str, ...] = ()) -> str:
    """Enough for text that was masked when it was written, since an answer may have come later."""
    for value in sorted((*secret_values, *_told), key=len, reverse=True):
        text = _mask_known(text, value)
    return text


def learn(values: list[str]) -> None:
    """This process masks them wherever the agent repeats them."""
    _told.update(values)


def in_answer(question: str, expected: str, answer: str) -> list[str]:
    """What looks like a password, wherever there is talk of a login, and what was asked for."""
    named = re.findall(r"(?i)password(?: is|:)? +(?=\S*\d)([^\s,;]{6,})", answer)
    likely = []
    if re.search(_TALK_OF_A_LOGIN, f"{question} {expected} {answer}"):
        words = [word.rstrip(".") for word in re.split(r"[\s:/,;\"'`]", answer)]
        likely += [word for word in words if re.match(_MEETS_PASSWORD_RULES, word)]
    if re.match(_ASKS_FOR_ONE, question) and not re.search(_ORDINARY_KEY, question.lower()):
        likely += _asked_for(question, answer)
    return named + [
        each
        for each in likely
        if len(each) >= _SHORTEST_IN_COMMAND and not re.fullmatch(_NAMES_A_PLACE, each)
    ]


def _asked_for(question: str, answer: str) -> list[str]:
    """In a sentence it is each word that is not plain, or else the longest that was not asked."""
    words = [word.rstrip(".,;").strip("\"'`") for word in answer.split()]
    new = [word for word in words if word.lower() not in question.lower()]
    odd = [word for word in new if re.search(r"\d|.[A-Z]|\.", word)]
    return [answer.strip("\"'`"), *(odd or sorted(new, key=len)[-1:])]


def mask_words(words: list[str], secret_values: tuple[str, ...]) -> list[str]:
    """Mask a command, where `--token` and its value are two words, and a value may hold blanks."""
    masked = []
    for word, secret in zip(words, _secret_endings(words), strict=True):
        if secret:
            masked.append(word.removesuffix(secret) + MASK)
        else:
            masked.append(mask(word, secret_values))
    return masked


def values_around(words: list[str]) -> tuple[str, ...]:
    """The secrets in the environment and in a command, since its output may show them bare."""
    return (*_secrets_in_environment(), *_secrets_in_command(words))


def is_script_option(word: str) -> bool:
    """Whether the next word is a whole script, as after the `-c` of `sh -c`."""
    return bool(re.fullmatch(r"-[a-z]*c", word))


def _secrets_in_environment() -> list[str]:
    values = []
    for name, value in os.environ.items():
        is_default = value.lower() in name.lower()  # POSTGRES_PASSWORD=postgres
        if len(value) >= _SHORTEST_IN_ENVIRONMENT and _is_secret_name(name) and not is_default:
            values.append(value)
    return values


def _secrets_in_command(words: list[str]) -> list[str]:
    values = _secret_endings(words)
    for word in words:
        matches = [found for pattern in _patterns_for(word) for found in re.finditer(pattern, word)]
        values += [found["secret"].strip("\"'") for found in matches if _is_secret(found)]
    return [value for value in values if len(value) >= _SHORTEST_IN_COMMAND]


def _secret_endings(words: list[str]) -> list[str]:
    """For each word of a command, the secret in which it ends, or ""."""
    command = " ".join(words)
    leads = [rf"{_NAME}=", rf"(?=--){_NAME} (?!-)"]
    for program, option, before in _PASSWORD_OPTIONS:
        if re.search(rf"\b{program} ", command):
            leads.append(option + before)
    pairs = zip(["", *words], words, strict=False)
    return [_secret_ending(previous, word, leads) for previous, word in pairs]


def _secret_ending(previous: str, word: str, leads: list[str]) -> str:
    if is_script_option(previous) and " " in word:
        return ""
    for lead in leads:
        for text in (word, f"{previous} {word}"):
            found = re.fullmatch(rf"(?s){lead}(?P<secret>(?!{_NOT_A_VALUE}| ).+)", text)
            if found and len(found["secret"]) <= len(word) and _is_secret(found):
                return found["secret"]
    return ""


def _is_secret_name(name: str) -> bool:
    words = re.findall(r"[a-z0-9]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())
    spaced = " ".join(words)
    if re.fullmatch(_SECRET_NAME, spaced) or name == "--pass":
        return True
    # An environment variable may have the word anywhere: DB_PASSWORD_PROD, STRIPE_KEY.
    if not name.isupper() or words[-1] in _ABOUT_A_SECRET or re.search(_ORDINARY_KEY, spaced):
        return False
    return bool(re.search(rf"\b(?:{_SECRET_WORD})\b| key\b", spaced))


def _mask_known(text: str, value: str) -> str:
    """A value with no digit may be an ordinary word, so it is left alone within a path or name."""
    if any(character.isdigit() for character in value):
        return text.replace(value, MASK)
    return re.sub(rf"(?<![\w/])(?<!\w[.-]){re.escape(value)}(?![\w/]|[.-]\w)", MASK, text)


def _patterns_for(text: str) -> tuple[str, ...]:
    lowered = text.lower()
    return _PATTERNS if any(hint in lowered for hint in _HINTS) else ()


def _is_secret(found: re.Match[str]) -> bool:
    name = found.groupdict().get("name")
    return name is None or _is_secret_name(name)


def _mask_match(found: re.Match[str]) -> str:
    if not _is_secret(found):
        return found[0]
    start, stop = found.span("secret")
    return found.string[found.start() : start] + MASK + found.string[stop : found.end()]
