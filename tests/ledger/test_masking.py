"""Secrets are masked, and nothing else is."""

import shlex

import pytest

from holdover.core import secrets

TOKEN = "ghp_" + "aB3" * 12
COMMANDS_WITH_A_SECRET = [
    "env SECRET_KEY_BASE=hunter22 rails test",
    "env DB_PASSWORD_PROD=hunter22 STRIPE_KEY=hunter22 PGPASSWORD=hunter22 make",
    "env 'API_KEY=a hunter22' make",
    "login --token hunter22",
    "login --pass=hunter22 --apiKey hunter22",
    "curl -u admin:hunter22 localhost",
    "curl -fsu 'admin:a&hunter22' localhost",
    "curl localhost --user=admin:hunter22",
    "/usr/bin/curl -uadmin:hunter22 localhost",
    "mysql -uroot -phunter22 shop",
    "docker exec db mysqldump -p'hunter22' shop",
    "sshpass -p hunter22 ssh db",
    "docker login -u me -p hunter22",
    "redis-cli -a hunter22 ping",
]
COMMANDS_WITH_NONE = [
    "grep primary_key=True models.py",
    "grep foreign_key=user_id models.py",
    "report --sort_key name --cache-key users",
    "env SORT_KEY=name TOKEN_LIMIT=100 PASSWORD_FILE=/run/pw max_tokens=100 make",
    "grep 'Bearer authentication is required' api.py",
    "docker run -u 1000:1000 -p 80:80 app",
    "mysql -P3306 -p shop",
    "mkdir -pv build",
    "login password=wrong",
    """sh -c 'TOKEN="$X" curl -u "me:$PW" localhost'""",
]


@pytest.mark.parametrize(
    "text",
    [
        "postgres://app:hunter22@db/prod",
        "export API_KEY=hunter22; x",
        '{"password": "hunter22 x"}',
        "DB_PASSWORD = 'hunter22'",
        "Authorization: Bearer hunter22",
        "X-Api-Key: hunter22",
        "secret_key_base: hunter22",
        "http://a/?access_token=hunter22&b=1",
        "password=wrong-hunter22",
        "-----BEGIN RSA PRIVATE KEY-----\nhunter22\n-----END RSA PRIVATE KEY-----",
        f"got {TOKEN}hunter22",
        *(command for command in COMMANDS_WITH_A_SECRET if "a hunter22" not in command),
    ],
)
def test_a_secret_in_text_is_masked_once_and_for_all(text):
    masked = secrets.mask(text)
    assert "hunter22" not in masked
    assert secrets.mask(masked) == masked


@pytest.mark.parametrize(
    "text",
    [
        "the token: it refreshes",
        "assert token == 3",
        "TOKEN=$X",
        "a@b.c:22",
        *COMMANDS_WITH_NONE,
    ],
)
def test_other_text_is_left_alone(text):
    assert secrets.mask(text) == text


def masked_command(command):
    words = shlex.split(command)
    return secrets.mask_words(words, secrets.values_around(words))


@pytest.mark.parametrize("command", COMMANDS_WITH_A_SECRET)
def test_a_secret_in_a_command_is_masked(command):
    assert "hunter22" not in " ".join(secrets.mask_words(shlex.split(command), ()))


@pytest.mark.parametrize("command", COMMANDS_WITH_NONE)
def test_other_commands_are_left_alone(command):
    assert masked_command(command) == shlex.split(command)


def test_a_script_that_begins_with_a_secret_keeps_the_rest():
    assert masked_command("sh -c 'API_KEY=hunter22 sh t.sh'")[2] == "API_KEY=MASKED sh t.sh"


@pytest.mark.parametrize("name", ["POSTGRES_PASSWORD", "DB_PASSWORD"])
def test_a_password_that_is_an_ordinary_word_changes_no_path(monkeypatch, name):
    monkeypatch.setenv(name, "postgres")
    command = "sh tests/test_postgres.sh db/postgres postgres.conf"
    assert masked_command(command) == command.split()


def test_a_commands_secret_is_masked_in_its_output():
    known = secrets.values_around(["mysql", "-pswordfish"])
    assert secrets.mask("denied for swordfish.", known) == "denied for MASKED."


def test_no_command_lets_a_secret_into_the_file(machine):
    secret = "API_KEY=hunter22"
    for step in (
        ("new", "task", "--goal", f"Use {secret}", "--next", f"Put {secret} in a.py"),
        ("core", "names", secret),
        ("core", "names", f"not {secret}", "--replaces", secret),
        ("verify", secret, "--covers", secret, "--not", secret, "--review", secret),
        ("verify", "b", "--covers", secret, "--not", secret, "--", "echo", secret),
        ("retire", secret, "--reason", secret),
        ("open", secret, "--owner", secret, "--probe", secret),
        ("defer", "O1", "--reason", secret),
        ("resolve", "O1", secret),
        ("done", "--covers-goal", secret, "--accept-gaps"),
        ("next", f"Put {secret} in b.py"),
        ("abandon", "--reason", secret),
    ):
        machine.agent("ledger", *step)
        assert "hunter22" not in machine.ledger().read_text(), step


@pytest.mark.parametrize("answer", ["plumTiger42", "it is plumTiger42, for now", "swordfish"])
def test_a_password_that_the_user_gave_is_masked_wherever_the_agent_repeats_it(machine, answer):
    secret = "swordfish" if answer == "swordfish" else "plumTiger42"
    machine.git("init")
    machine.agent("ledger", "new", "task", "--goal", "Staging works")
    machine.ask("What is the staging password?")
    machine.ask("Which database?")
    machine.prompt(f"Q1: {answer}\n\nQ2: postgres16")
    scope = ("--covers", "a", "--not", "none")
    machine.agent("ledger", "verify", "It logs in", *scope, "--", "echo", secret, "postgres16")
    failing = ("sh", "-c", f"echo {secret} && false")
    machine.agent("ledger", "verify", "It fails", *scope, "--", *failing, code=1)
    machine.agent("ledger", "next", f"Put {secret} into login.sh")
    public = machine.ledger().read_text() + machine.cli("ledger", "report", "--markdown")
    assert secret not in public
    assert "echo MASKED postgres16" in public
    assert f"{secret} postgres16" in machine.cli("ledger", "recheck", code=1)


@pytest.mark.parametrize(
    ("question", "answer", "repeated", "is_secret"),
    [
        ("What is the admin password?", "it's marigold", "marigold", True),
        ("What is the FTP password?", "correct horse battery", "correct horse battery", True),
        ("What is the password for SMTP?", "use bluebird, it's the old one", "bluebird", True),
        ("What is the login for QA?", "qa@shop.io / Summer2026!", "Summer2026!", True),
        ("Which Stripe key should I use?", "use abcd1234efgh", "abcd1234efgh", True),
        ("How do I reach staging?", "user app, password Autumn2026x", "Autumn2026x", True),
        ("How do I reach staging?", "user app, password $ecret123", "$ecret123", True),
        ("How do I reach staging?", "user app, password 7horse.gate", "7horse.gate", True),
        ("Quel est le mot de passe de la base ?", "c'est tournesol", "tournesol", True),
        ("測試機的密碼是什麼？", "sunflower", "sunflower", True),
        ("What are the credentials for Redis?", "admin:Pebble_3307", "Pebble_3307", True),
        ("Which account for the mail?", "shop@example.com, pw Walnut-90x.", "Walnut-90x", True),
        ("Which warehouse?", "use ops, the password for it is Birch4410", "Birch4410", True),
        ("Which database?", "PostgreSQL16", "PostgreSQL16", False),
        ("Which library for the login page?", "Auth0, see JIRA-1234", "Auth0 JIRA-1234", False),
        ("Where should the API token be stored?", "keychain", "keychain", False),
        ("Which password hashing algorithm?", "argon2id", "argon2id", False),
        ("Should the password reset link expire?", "tomorrow", "tomorrow", False),
        ("What is the primary key?", "user_id", "user_id", False),
        ("What is the staging password?", "look in settings.py", "settings.py", False),
        ("What is the staging password?", "it's in DB_PASSWORD", "DB_PASSWORD", False),
    ],
)
def test_of_an_answer_only_the_secret_is_masked(machine, question, answer, repeated, is_secret):
    machine.agent("ledger", "new", "task", "--goal", "Staging works")
    machine.ask(question)
    machine.cli("answer", "Q1", answer)
    machine.agent("ledger", "next", f"Put {repeated} into login.sh")
    written = "MASKED" if is_secret else repeated
    assert f"Put {written} into login.sh" in machine.ledger().read_text()


def test_what_a_question_expects_may_show_that_it_asks_for_a_login(machine):
    machine.agent("ledger", "new", "task", "--goal", "Staging works")
    machine.agent(
        "ask", "How do I get into the portal?", "--expect", "a login", "--done-when", "in"
    )
    machine.cli("answer", "Q1", "use sam / Otter5521")
    machine.agent("ledger", "next", "Try sam with Otter5521")
    assert "Try sam with MASKED" in machine.ledger().read_text()


def test_a_report_masks_a_password_that_was_written_before_it_was_an_answer(machine):
    machine.agent("ledger", "new", "task", "--goal", "Staging works")
    machine.ask("What is the staging password?", "--blocks", "the login")
    scope = ("--covers", "a", "--not", "none")
    failing = ("sh", "-c", "echo sunflower77 && false")
    machine.agent("ledger", "verify", "sunflower77 works", *scope, "--", *failing, code=1)
    machine.prompt("Q1: sunflower77")
    report = machine.cli("ledger", "report", "--markdown")
    assert "sunflower77" not in report
    assert "MASKED works" in report
    assert "sunflower77" in machine.cli("ledger", "report", "--with-answers")


@pytest.mark.parametrize("is_typed_in_chat", [True, False])
def test_a_reply_that_repeats_a_password_is_kept_masked(machine, is_typed_in_chat):
    machine.configure('gate.mode = "queries"')
    machine.start()
    machine.ask("What is the staging password?")
    if not is_typed_in_chat:
        machine.cli("answer", "Q1", "Tulip-8842x")
    machine.prompt("Q1: Tulip-8842x" if is_typed_in_chat else "go on")
    machine.stop("I logged in as billing with Tulip-8842x.")
    machine.hook("session-end")
    stored = (machine.home / ".claude/holdover/state.db").read_bytes()
    assert b"as billing with MASKED" in stored
    assert b"Tulip-8842x" not in stored
