"""Questions and orders, handing over, and "don't edit yet". The tables are model-labelled."""

import shutil
import subprocess
import sys
import tomllib
from typing import get_args

import pytest

from holdover.core.messages import LOCALES
from holdover.gate.prompt.lexicon import Sense
from tests.gate.test_prompt import read_exactly, table
from tests.machine import CLONE

OFFER = "The lookup runs once per row.\n\nWant me to add the cache?"


def kind(prompt, reply="Done.", consent="plain"):
    return read_exactly(prompt, reply, consent=consent).kind


QUESTIONS = table("""
why does it crash? ¦ why is this a slice ¦ whats the difference between the two ¦ is the cache on
are all the icons from one set ¦ does this affect the login ¦ how do I run it ¦ where is save() used
can you check why the build is slow? ¦ could you explain the retry logic ¦ explain this function
review my changes ¦ compare the two parsers ¦ please look into the timeout ¦ tell me about the queue
I wonder whether we need it ¦ what if we used Redis ¦ should we add a cache?
thoughts on the schema
the page is slow. Can you check why? ¦ do we have tests for this ¦ can you list the options?
should I add an index, remove the join, or cache it? ¦ write a plan for the migration ¦ any idea why
it should be fast. Is it? ¦ would it be better to rename it? ¦ ok, now explain the login flow
hmm, is that safe ¦ take a look at the logs ¦ can you tell me how to fix it?
how would you fix this
is the cart thread safe? we need to know before Friday ¦ which tests cover the cart? I need a list
what does this return? It should be a list I think
pourquoi ça plante ? ¦ c'est quoi ce fichier ¦ explique-moi le cache ¦ peux-tu vérifier les logs ?
est-ce que le cache est actif ¦ comment lancer les tests ¦ qu'en penses-tu
为什么会崩溃 ¦ 這個函式是做什麼的 ¦ 缓存开了吗 ¦ 帮我看看为什么这么慢 ¦ 解釋一下這段
請分析這個錯誤
配置文件在哪 ¦ 是不是该加个缓存 ¦ 检查一下代码有没有问题 ¦ 這樣改會不會有影響？
""")
ORDERS = table("""
add a cache ¦ rename the helper ¦ can you add a cache? ¦ could you please bump the version
can you frobnicate the widgets? ¦ can we remove the banner? ¦ why does it crash? fix it
what is wrong here? please fix ¦ check the logs and fix the error
review the PR, then update the docs
the login page is broken ¦ there is an error, check the logs
 still not working ¦ TypeError: x is undefined ¦ the button should be blue
ok, now rename the module ¦ ok it still crashes ¦ when I click save, nothing happens
do the migration ¦ can you add a cache? I need it today ¦ why is it red? I want you to fix it
find out why it fails and fix it ¦ is it unused? if so delete it ¦ I want a dark mode
<pasted_content id="1">Traceback⏎why?⏎c⏎d</pasted_content id="1">
don't change the tests, fix the parser
ajoute un cache ¦ peux-tu ajouter un cache ? ¦ tu peux corriger le login ?
pourquoi ça plante ? corrige-le
est-ce que tu peux ajouter un test ? ¦ le login ne marche pas
加一個快取 ¦ 帮我把按钮改成蓝色 ¦ 可以幫我加個測試嗎？ ¦ 为什么会报错？帮我修一下 ¦ 登录页面报错了
检查一下并修复 ¦ 能帮我改一下配置吗 ¦ 你能把这个删掉吗 ¦ 看看哪里有问题，修复一下
""")
REMARKS = table("""
no ¦ no, leave it ¦ don't fix it ¦ not now ¦ fix it later ¦ nope, that is intended ¦ non merci
不用了
yeah we tried that and it broke prod ¦ yep, already done ¦ thanks, that explains it
yes, if CI is green
""")


@pytest.mark.parametrize("prompt", QUESTIONS)
def test_a_question(prompt):
    assert kind(prompt) == "question"


@pytest.mark.parametrize("prompt", ORDERS)
def test_an_order_or_a_bug_report(prompt):
    assert kind(prompt) == "request"


@pytest.mark.parametrize(
    ("prompt", "expected"),
    [
        ("I want to drop the old table. Is that safe?", "question"),
        ("I want to drop the old table. is that safe", "question"),
        ("Let's move the cache to Redis. Can you check what that would cost?", "question"),
        ("Je veux supprimer la table. Est-ce que c'est risqué ?", "question"),
        ("我想把舊的表刪掉。這樣安全嗎", "question"),
        ("Is that safe? Drop the old table.", "request"),
        ("The table is unused. Can you drop it?", "request"),
        ("Drop the old table. Then check the logs.", "request"),
        ("Drop the old table. And is the index still needed?", "request"),
        ("Drop the old table. (Is it still there?)", "request"),
        ("go ahead. How long will it take?", "approval"),
    ],
)
def test_a_last_sentence_that_is_a_question_by_itself_makes_a_question(prompt, expected):
    assert kind(prompt) == expected


@pytest.mark.parametrize(
    ("prompt", "expected"),
    [
        ("the deploy failed, why?", "question"),
        ("why? my build hangs", "question"),
        ("the search box should be wider", "request"),
        ("the review page shows nothing", "request"),
    ],
)
def test_a_word_after_an_article_is_no_verb(prompt, expected):
    assert kind(prompt) == expected


@pytest.mark.parametrize("prompt", REMARKS)
def test_a_remark_asks_for_no_work(prompt):
    assert kind(prompt, OFFER) in ("remark", "stop")


HANDOVERS = table("""
off to lunch, do these four things, dont wait for me ¦ add a cache. Don't wait for me.
add a cache, no need to ask me ¦ I'm going to bed, use your judgement
port the API without asking me
do these four things dont wait for me ¦ I'm going to bed. Finish the migration.
Port these:⏎1. the API⏎2. the CLI⏎⏎No need to check with me first.
don't ask for permission, just add it
fix the tests and don't wait for my approval ¦ you don't need to ask me, rename it ¦ up to you
don't wait for me. If a test fails, skip it.
add a cache, don't wait for me, and don't touch the tests
ajoute un cache, ne m'attends pas ¦ je vais me coucher, fais au mieux ¦ pas besoin de me demander
corrige tout sans me demander ¦ refais le login, je te fais confiance
加个缓存，不用等我 ¦ 把測試修好，不用問我 ¦ 我去睡了，你自己決定 ¦ 不需要跟我确认，直接改
别等我，你看着办
""")
NOT_HANDOVERS = table("""
wait for me ¦ ask me before you edit ¦ don't ask for a password on the login page
why didn't you wait for me?
the dialog doesn't wait for me ¦ I'm going to bed, we'll finish it tomorrow ¦ I'm going to bed
he wrote "don't wait for me" ¦ don't wait for me, but don't edit yet ¦ don't use your judgement
if CI is green, don't wait for me ¦ make the CLI delete files without asking
should you use your judgement?
don't wait for the build ¦ deletion does not wait for confirmation
 don't edit without asking me ¦ never push without asking me ¦ 先問我再改
attends-moi ¦ ne change rien sans me demander ¦ 等我回來 ¦ 不要自己決定
""")


@pytest.mark.parametrize("prompt", HANDOVERS)
def test_handing_over_approves_under_plain_consent(prompt):
    assert kind(prompt, "") == "approval"
    assert kind(prompt, "", consent="words") != "approval"


@pytest.mark.parametrize("prompt", NOT_HANDOVERS)
def test_what_only_sounds_like_it_does_not(prompt):
    assert kind(prompt, "") != "approval"


NO_EDITS = table("""
just asking, no code changes ¦ how would a cache work? Don't edit yet.
add a cache but don't edit anything yet
look at the parser. Do not make any changes. ¦ explain the fix without changing any code
I want a cache. Don't implement it yet, tell me the options. ¦ please don't write any code yet
review this and don't touch anything ¦ tell me whats wrong dont change anything
do not modify any files
what would you do? don't fix it yet ¦ think about it, don't change the code ¦ don't start coding yet
explique le bug, ne modifie rien ¦ ne change pas le code pour l'instant ¦ analyse sans rien modifier
propose une solution sans modifier le code ¦ juste une question, ne code pas encore
先不要改代码 ¦ 分析一下这个问题，先不要改代码 ¦ 幫我看看原因先別動程式碼
给我方案，不要修改任何文件
只分析，不要修改 ¦ 暂时不要写代码，先讨论 ¦ 先不用改，告訴我原因 ¦ 这个怎么实现？先别急着写代码
""")
LIMITS = table("""
don't change the tests ¦ fix the parser, but don't change the tests
don't change anything else, fix the typo
update the README, don't touch the code ¦ keep the header, don't change it
don't edit any files in vendor/
these flags don't change anything ¦ I saved it and there are no changes
if it is risky, don't change anything
why don't you change anything? ¦ don't commit yet ¦ don't change the API yet
ne modifie pas les tests
不要改測試 ¦ 修一下登录，测试先不要改 ¦ 加入計時器、悔棋 等等
""")


@pytest.mark.parametrize("consent", ["plain", "words"])
@pytest.mark.parametrize("prompt", NO_EDITS)
def test_dont_edit_yet_holds_wherever_it_stands(prompt, consent):
    assert kind(prompt, OFFER, consent) == "stop"


@pytest.mark.parametrize("prompt", LIMITS)
def test_a_limit_on_the_work_is_no_hold(prompt):
    assert kind(prompt) not in ("hold", "stop")


@pytest.mark.parametrize(
    ("reply", "prompt"),
    [
        ("要我開 Task 4 嗎？", "開 Task 4"),
        ("Shall I squash the commits?", "squash them"),
        ("Tu veux que j'ajoute le cache ?", "ajoute le cache"),
        ("A) Redis\nB) an LRU\nWhich?", "k A then"),
        ("是否执行？", "好"),
        ("是否需要继续？", "继续"),
        ("要重啟服務嗎？", "要"),
        ("On continue ?", "oui"),
        ("Je lance la migration ?", "ok"),
        ("Want me to investigate and fix it?", "yes"),
        ("Shall I implement this plan?", "yes"),
        ("Want me to add it?\n\nIt would take about a minute, tests included.", "ok"),
        (OFFER, "that all seems reasonable to me"),
        (OFFER, "看起来不错"),
        (OFFER, "yes, squash the commits afterwards"),
        (OFFER, "yes, that is the bug, fix it"),
        ("A) Skip invalid rows\nB) Fail the import\nWhich?", "A"),
        ("A) Defer loading of images\nB) Compress them\nWhich?", "option A"),
        ("1. Stop retrying after three tries\n2. Back off\nWhich do you prefer?", "the first one"),
        ("A) Queue them\nB) Cancel pending requests on unmount\nWhich?", "B"),
    ],
)
def test_approves(reply, prompt):
    assert kind(prompt, reply) == "approval"


@pytest.mark.parametrize(
    ("reply", "prompt"),
    [
        (OFFER, "yeah we tried that and it broke prod"),
        (OFFER, "Yes. We tried that last year."),
        (OFFER, "yep, already done"),
        (OFFER, "yeah, tried that"),
        (OFFER, "yes is what I typed before and it broke"),
        (OFFER, "oui, c'est déjà fait"),
        (OFFER, "對，已經試過了"),
        ("Want me to look at the logs first?", "yes"),
        ("Should I check the test output?", "sure"),
        ("Want me to write a plan?", "yes"),
        ("Shall I put together a detailed implementation plan?", "yes please"),
        ("Tu veux que je regarde les logs ?", "oui"),
        ("要我先看一下日誌嗎？", "好"),
        ("要我先寫一份計畫嗎？", "好啊"),
        ("Which OS is production on? A) Linux B) Windows", "Windows"),
        ("Which OS is production on?\n\nA) Linux\nB) Windows", "B"),
        (
            "I would fix:\n1. Connection refused\n2. Slow start\nWhich one first?",
            "Connection refused\n  at a\n  at b\nexit 1",
        ),
        (
            "Causes:\n1. Redis timeout\n2. A full disk\n\nWant me to fix these?",
            "Redis timeout: 30s exceeded",
        ),
        ("A) Add a cache\nB) Skip it for now\nWhich?", "B"),
        ("A) Add a cache\nB) Defer\nWhich?", "B"),
    ],
)
def test_does_not_approve(reply, prompt):
    assert kind(prompt, reply) != "approval"


@pytest.mark.parametrize(
    ("prompt", "errands"),
    [
        ("merge a.py into b.py", ()),
        ("merge these two files", ()),
        ("write a PR message", ()),
        ("do stage 2", ()),
        ("stage 2", ()),
        ("commit the salesforce changes", ("commit",)),
        ("commit the invoice module", ("commit",)),
        ("commit my parser test and push", ("commit", "push")),
        ("commit the invoice module and fix the parser", ()),
        ("commit the invoice module once it builds", ()),
        ("push the button to the left", ()),
        ("commit src/a.py", ("commit",)),
        ("merge feature/cache into main", ("merge",)),
        ("merge PR 12", ("merge",)),
    ],
)
def test_errands(prompt, errands):
    assert read_exactly(prompt, "Done.", consent="plain").errands == errands


@pytest.mark.parametrize("path", sorted(LOCALES.glob("words/*.toml")), ids=lambda path: path.stem)
def test_a_language_lists_only_senses_that_the_reader_knows(path):
    language = tomllib.loads(path.read_text("utf-8"))
    assert {*language["words"], *language["cues"]} <= set(get_args(Sense))


def test_a_new_language_is_one_file(tmp_path):
    shutil.copytree(CLONE / "src" / "holdover", tmp_path / "holdover")
    russian = "[words]\nyes = 'да, хорошо'\nwh = 'почему'\n[cues]\ninvite = 'хотите'\n"
    (tmp_path / "holdover/locales/words/ru.toml").write_text(russian, "utf-8")
    script = (
        "from holdover.core.config_schema import Gate;"
        "from holdover.gate.prompt.reading import Reader;"
        "print(*(Reader(Gate(), 'Хотите кэш?').read(text).kind for text in ('Да!', 'Почему так')))"
    )
    done = subprocess.run(
        [sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True
    )
    assert done.stdout == "approval question\n"


SAY_FIRST = [
    "add a cache - but show me the plan before you touch anything",
    "refactor the parser, but ask me before making changes",
    "add caching but wait for my ok before editing",
    "add a cache, check with me first",
    "I want to add OAuth. let's discuss first",
    "ajoute un cache mais propose-moi d'abord un plan",
    "加个缓存，改之前先问我",
]
NO_SAY_FIRST = [
    "add a cache, but ask me before you push",
    "add a cache. if anything is unclear, ask me first",
    "add a cache, ask me first if anything is unclear",
    "add a cache, don't ask me first",
    "read the plan first, then add the cache",
    "先看计划，然后加缓存",
]
MERE_REMARKS = [
    "I need to ask my team lead first",
    "interesting",
    "one sec",
    "I still don't get it",
    "more detail please",
    "2 sounds risky",
    "ah ok",
    "ah I see, that makes sense now",
    "je vais réfléchir",
    "没看懂",
    "原来如此",
]
TERSE_WORK = ["tweak the padding", "login returns 500", "the button is invisible", "still nothing"]


@pytest.mark.parametrize("prompt", SAY_FIRST)
def test_wanting_a_say_before_any_change_holds(prompt):
    assert kind(prompt, OFFER) == "hold"


@pytest.mark.parametrize("prompt", NO_SAY_FIRST)
def test_wanting_a_say_in_one_step_or_one_case_does_not_hold(prompt):
    assert kind(prompt, OFFER) in ("request", "approval")


@pytest.mark.parametrize("prompt", MERE_REMARKS)
def test_a_mere_remark_neither_orders_nor_approves(prompt):
    assert kind(prompt, OFFER) in ("remark", "question", "neutral")


@pytest.mark.parametrize("prompt", TERSE_WORK)
def test_a_terse_order_or_bug_report_is_a_request(prompt):
    assert kind(prompt, OFFER) == "request"
