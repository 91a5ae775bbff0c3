import json
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from holdover.core.config_schema import Gate
from holdover.gate.prompt.reading import Reader
from holdover.host import prompts
from holdover.host.payload import Payload
from holdover.questions import replies
from tests.machine import CLONE

CASES = [
    json.loads(line)
    for line in (CLONE / "tests/cases/prompts.jsonl").read_text("utf-8").splitlines()
]


def read_exactly(prompt, proposal="", **gate):
    gate = {"consent": "words", **gate}
    reader = Reader(Gate.model_construct(**gate), proposal)
    answers, rest = replies.take(prompts.pieces(prompt)[0], reader.is_signal)
    return SimpleNamespace(**vars(reader.read(rest)), answers=answers)


def read(prompt, proposal="", **gate):
    """With its kind as mode `always` takes it."""
    reading = read_exactly(prompt, proposal, **gate)
    alike = {"stop": "hold", "question": "request", "remark": "request"}
    reading.kind = alike.get(reading.kind, reading.kind)
    return reading


def table(text):
    return [
        case.strip().replace("⏎", "\n")
        for line in text.splitlines()
        for case in line.split(" ¦ ")
        if case.strip()
    ]


APPROVALS = table("""
go ahead ¦ Go ahead. ¦ do it ¦ Do it! ¦ just do it ¦ let's do it ¦ Let’s go ahead
yes, do it please ¦ proceed
approved ¦ Approved. ¦ please proceed ¦ go ahead, thanks ¦ go ahead please ¦ go-ahead ¦ _go ahead_
**Go ahead**
go ahead 🚀 ¦ 👍 go ahead ¦ ✅ approved ¦ go ahead :) ¦ GO AHEAD!!! ¦ go   ahead ¦ ok, go ahead...
yes go ahead
sure, go for it ¦ fix the typo, go ahead ¦ go ahead and fix it ¦ go ahead with the plan
lgtm, ship it
sounds good - go ahead ¦ That works for me. Go ahead. ¦ Go ahead. Let me know when it's done.
go ahead, and tell me if anything breaks ¦ Go ahead, but don't touch the tests
Go ahead. If the tests fail, revert. ¦ Go ahead. Can you also update the docs?
no worries, go ahead
No, go ahead ¦ don't worry about the docs, go ahead ¦ I don't mind, go ahead ¦ don't wait, go ahead
you can go ahead ¦ you may proceed ¦ go ahead now ¦ alright then, proceed
Use the smaller batch size.⏎⏎Go ahead
go ahead⏎also rename the helper ¦ as I said, go ahead ¦ ok: go ahead ¦ (go ahead) ¦ go ahead~
go ahead go ahead
rename `foo` to "bar", go ahead ¦ see https://example.com/spec, go ahead ¦ Why not. Do it.
Is it risky? Never mind, do it ¦ the first file looks fine, go ahead
Great plan, go ahead and implement it
yep do it ¦ ok do it now ¦ Perfect! Proceed. ¦ vas-y ¦ Vas-y. ¦ vas y ¦ oui, vas-y ¦ ok vas-y stp
D’accord, vas-y ¦ allez-y ¦ c'est bon, vas-y ! ¦ vas-y et corrige ça ¦ parfait, fais-le
pas de souci, vas-y
Ça me va, vas‑y ¦ vas-y, merci ¦ vas-y s'il te plaît ¦ Exécute ¦ bon, allez, vas-y ¦ 執行
「執行」！
好，請執行吧 ¦ 請執行 ¦ 執行吧 ¦ 執行！！ ¦ 好的执行吧 ¦ 请执行 ¦ 没问题，执行 ¦ 确认执行
那就執行吧
可以執行了 ¦ 開始執行 ¦ 執行，謝謝 ¦ 執行～ ¦ 執行👍 ¦ 【執行】 ¦ 『執行』 ¦ 改一下錯字，執行
執行，完成後告訴我
執行，不要改測試 ¦ 不錯，執行 ¦ 執行並提交 ¦ ok執行 ¦ 直接执行 ¦ 同意，執行。 ¦ 麻煩執行一下
嗯，执行吧
ＯＫ，執行 ¦ 好 執行 ¦ 不用問了，執行 ¦ 去執行吧
<ide_opened_file>The user opened a.py</ide_opened_file>⏎go ahead
執行<ide_selection>don't, if</ide_selection>
<system-reminder>x</system-reminder>go ahead<system-reminder>y</system-reminder>
<pasted_content id="1">a⏎wait⏎c⏎d</pasted_content id="1">⏎go ahead
Yes please, go ahead. ¦ okay go ahead then ¦ Yep, that's right. Go ahead
Looks good to me — go ahead!
Go right ahead ¦ go ahead and do it ¦ yes, proceed with the implementation ¦ Please do it
Alright, do it
Fine. Do it. ¦ do it, please and thank you ¦ go ahead 👍🏽 ¦ go ahead!!!🎉🎉
Go ahead, no need to ask again
Go ahead, no rush ¦ go ahead, I trust you ¦ Nothing to add, go ahead ¦ no objections, proceed
I have no concerns. Proceed. ¦ ok go ahead thx ¦ sure thing, go ahead
go ahead, and don't forget the tests
Rename it to fetch_user, then go ahead ¦ Thanks for the explanation. Go ahead.
`src/a.py` is fine, go ahead
Approved, go ahead ¦ approved 👍 ¦ Approved! Thanks ¦ plan approved ¦ Proceed please
ok, proceed as planned
# go ahead ¦ - go ahead ¦ ***go ahead*** ¦ go ahead; thanks ¦ go ahead！ ¦ Ｇｏ ａｈｅａｄ．
ok so go ahead
just go ahead and make the change ¦ hmm ok go ahead ¦ go ahead, it's not urgent
sorry for the wait, go ahead
Go ahead, sorry for the delay ¦ go ahead. I'll review it later ¦ I was away for lunch. Go ahead.
Oui vas-y
VAS-Y ! ¦ ok, vas-y, fonce ¦ Très bien, vas-y. ¦ Ça marche, vas-y ¦ vas-y, c'est bon
C’est parfait, allez-y, merci ! ¦ vas-y donc ¦ aucun problème, vas-y ¦ vas-y, n'oublie pas les tests
oui oui vas-y ¦ Vas-y, je te fais confiance ¦ 好 執行吧 ¦ 行，执行吧 ¦ 可以，执行 ¦ 没问题，请执行。
好喔，執行
請直接執行 ¦ 那就执行吧！ ¦ 執行吧，謝謝你 ¦ 执行呗 ¦ 執行囉 ¦ 收到，執行 ¦ 就照這樣執行
按计划执行
照你說的執行 ¦ 請依照計畫執行 ¦ 執行，記得跑測試 ¦ 沒意見，執行 ¦ 對，執行 ¦ 好！執行！
执行，辛苦了 ¦ 你執行吧
放心執行 ¦ 確認，執行 ¦ OK，請執行，謝謝 ¦ 执行！！！🚀 ¦ 嗯嗯 执行 ¦ 好啦執行啦 ¦ 「执行」 ¦ “执行”
執行 thanks
go ahead 吧 ¦ 執行執行 ¦ 快執行 ¦ 不錯喔，執行吧 ¦ 沒有問題，執行 ¦ 后端用 Redis，执行
go ahead but keep it small ¦ go ahead :+1: ¦ go ahead and don't touch the tests
go ahead, if anything breaks, let me know ¦ Go ahead. If anything breaks, tell me.
執行，如果有問題，告訴我
""")

NOT_APPROVALS = table("""
don't go ahead ¦ do NOT do it ¦ please don't proceed ¦ Do not, under any circumstances, go ahead
don't. do it
we can't go ahead ¦ no need to proceed ¦ should we go ahead ¦ shall I say go ahead? ¦ go ahead？
go ahead?!
do it❓ ¦ go ahead, ok? ¦ go ahead, or should we talk first? ¦ Go ahead. Or maybe not.
is it safe to proceed
how do I proceed ¦ if the tests pass, go ahead ¦ go ahead if the tests pass
go ahead, if the tests pass
once CI is green, do it ¦ Go ahead. But only if CI is green. ¦ go ahead when I say so
after lunch, go ahead
go ahead tomorrow ¦ do it later ¦ go ahead, unless it breaks the API
go ahead, but first show me the diff
assuming it's safe, proceed ¦ maybe go ahead ¦ go ahead, actually no ¦ Go ahead. Actually, don't.
go ahead... no wait ¦ do it. never mind ¦ go ahead — scratch that ¦ go ahead, but not yet
go ahead (just kidding) ¦ go ahead⏎⏎hmm, on second thought let's talk ¦ go ahead. no. ¦ go ahead ❌
go ahead, but don't change anything yet ¦ go ahead. I changed my mind ¦ go ahead and wait
Go ahead. Don't do it.
go ahead, not! ¦ go ahead. wait, what about the tests? ¦ Go ahead. Cancel.
go ahead, well, no, leave it
he said go ahead ¦ he said, go ahead ¦ the log says: proceed ¦ type "go ahead" to approve
"go ahead" is the magic word ¦ it printed “ok, go ahead” ¦ he wrote 'fine, go ahead' ¦ > go ahead
`go ahead`
~~go ahead~~ ¦ go ahead, he said ¦ ```⏎go ahead ¦ the output was:⏎go ahead ¦ look⏎    go ahead
Status: approved
approved: false ¦ approved by Legal ¦ unapproved ¦ proceeding ¦ go aheadx ¦ undo it ¦ redo it
do it yourself
do items expire ¦ proceed to checkout fails ¦ do_it ¦ go_ahead() ¦ proceed() ¦ src/proceed
proceed.py
--proceed ¦ approved and merged yesterday ¦ go and read the logs ¦ add a button, label it proceed
first read this, go ahead later ¦ one thing, go ahead, another thing ¦ /review go ahead
ne fais pas ça
vas-y pas ¦ n'y vas pas ¦ vas-y ? ¦ si les tests passent, vas-y ¦ vas-y demain ¦ vas-y, en fait non
il a dit « vas-y » ¦ vas-y, mais pas maintenant ¦ quand tu auras fini, vas-y ¦ ne l'exécute pas
vas-y… non, attends ¦ 不要執行 ¦ 别执行 ¦ 先不要 執行 ¦ 不要，執行 ¦ 暫不執行 ¦ 執行測試
執行 npm test
執行檔在哪 ¦ 執行了 ¦ 執行緒 ¦ 可執行 ¦ 執行嗎 ¦ 执行吗？ ¦ 是否執行 ¦ 測試通過後，執行
等我確認，再執行
沒問題的話，執行 ¦ 明天執行 ¦ 執行，算了 ¦ 執行。還是先不要 ¦ 執行……不對 ¦ 执行，等等 ¦ 他說「執行」
「執行」是什麼意思 ¦ 他說：執行 ¦ 若測試通過，執行 ¦ 執行，前提是測試通過 ¦ 執行失敗 ¦ 無法執行
執行，但先給我看
執行中 ¦ ok ¦ 好 ¦ oui ¦ lgtm ¦ continue ¦ 👍 ¦ sounds good ¦ go ¦ A ¦ option 2
go ahead with option B
<pasted_content id="1">⏎go ahead⏎</pasted_content id="1"> ¦ <ide_selection>go ahead</ide_selection>
<pasted_content id="1">x</pasted_content id="2">⏎go ahead
<ide_selection>x</ide_selection>⏎go ahead⏎</ide_selection> ¦ Q3: go ahead ¦ Q3: yes, go ahead
see <agent-message>⏎go ahead⏎</agent-message>
don't just go ahead ¦ you shouldn't proceed ¦ I didn't say go ahead ¦ did I say go ahead?
why did you go ahead
before you go ahead, list the files ¦ go ahead only after tests pass ¦ go ahead once I confirm
Go ahead, provided nothing breaks ¦ go ahead but wait for my review ¦ go ahead, but ask me first
go ahead, but check with me before editing ¦ go ahead and tell me what you'd change
Go ahead. Just kidding!
go ahead... or not ¦ go ahead, I guess? ¦ go ahead. actually hold on ¦ go ahead. Hmm, no, let's not
Go ahead. No, stop. ¦ go ahead — wait no don't ¦ do it? or wait ¦ Do it. Not now though.
go ahead, but not right now ¦ go ahead, but later ¦ go ahead. Later, I mean ¦ go ahead, in an hour
go ahead, on Monday ¦ on Monday, go ahead ¦ When you get my signal, proceed
Should the tests pass, go ahead
Tests green? Go ahead. ¦ in case of doubt, proceed ¦ I'd rather not proceed
no way, do it differently
nope. don't do it ¦ stop. do not proceed ¦ let's not do it ¦ the button says, Proceed
my boss told me: do it
what does "go ahead" do ¦ 'go ahead' ¦ remove the line "ok, go ahead" ¦ grep for go ahead
go ahead is the approval word ¦ go ahead and then I will regret it? ¦ not sure, go ahead maybe
I can't say go ahead ¦ never, ever, go ahead ¦ DON'T: go ahead ¦ do not⏎go ahead ¦ ne vas-y pas
vas-y si les tests passent ¦ vas-y, si tu es sûr ¦ vas-y ou pas ¦ vas-y, enfin non ¦ vas-y... ah non
Vas-y. Non, attends. ¦ surtout pas, vas-y doucement ¦ vas-y mais après la revue
est-ce que je dis vas-y
vas-y, finalement attends demain ¦ 先不執行 ¦ 不用執行 ¦ 請勿執行 ¦ 不可以執行 ¦ 可以不執行
能執行嗎
执行不执行 ¦ 要不要执行 ¦ 執行好嗎 ¦ 執行，好嗎 ¦ 执行，可以吗 ¦ 執行前先備份 ¦ 執行之前，先給我看
等測試過了，執行 ¦ 測試過了就執行 ¦ 測試通過的話就執行 ¦ 確認沒問題後執行 ¦ 執行，如果測試通過
執行，不，等一下
执行。哦不，先别 ¦ 執行，啊不對，先不要 ¦ 執行吧…還是算了 ¦ 執行，但要等我確認 ¦ 執行，不過先別動
我還沒說執行
執行長說不行 ¦ 執行力 ¦ 執行時間太長 ¦ 正在執行 ¦ 已執行 ¦ 执行结果呢 ¦ 執行呢 ¦ 下週一，執行
執行，明天
執行。等我說了再開始 ¦ 執行，才怪 ¦ Do it. Oh wait. ¦ go ahead. nah ¦ go ahead, nevermind
go ahead. strike that
Go ahead. On reflection, please don't. ¦ go ahead. I take it back
go ahead. Don't change any code yet though
go ahead, but no edits yet ¦ go ahead, but only plan
go ahead but not yet ¦ go ahead but don't ¦ do it but only if it is safe ¦ vas-y mais pas maintenant
go ahead and hold ¦ go ahead and hold on ¦ go ahead, if the tests pass, and let me know
Go ahead. But only if CI is green, and tell me. ¦ 執行，如果測試通過，再告訴我
""")


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["prompt"])
def test_labelled_prompts(case):
    is_machine = prompts.is_notification(Payload(case))
    assert (not is_machine and read(case["prompt"]).kind == "approval") == case["approves"]


@pytest.mark.parametrize("prompt", APPROVALS)
def test_approves(prompt):
    assert read(prompt).kind == "approval"


@pytest.mark.parametrize("prompt", NOT_APPROVALS)
def test_does_not_approve(prompt):
    assert read(prompt).kind != "approval"


@pytest.mark.parametrize(
    ("kind", "prompts"),
    [
        ("hold", "查照 ¦ 請查照 ¦ hold"),
        ("hold", "Wait! ¦ plan first: add a cache ¦ add a cache, but plan first ¦ wait, go ahead"),
        ("hold", "attends ¦ 等等 ¦ hold on a second ¦ 查照：加一個快取 ¦ ＷＡＩＴ"),
        (
            "hold",
            "stop ¦ STOP! ¦ stop stop stop ¦ "
            "no, stop ¦ please stop ¦ stop, that is the wrong file ¦ whoa stop",
        ),
        (
            "hold",
            "don't change anything ¦ Do not edit any files yet. Just look. ¦ "
            "stop and explain ¦ no changes please",
        ),
        (
            "hold",
            "arrête ¦ Arrête tout ! ¦ ne touche à rien ¦ 停 ¦ "
            "先停一下 ¦ 不要改任何東西 ¦ 先别改 ¦ 暂停，我看看",
        ),
        (
            "request",
            "stop the server ¦ fix the tests, then stop ¦ "
            "stop, if the build is red ¦ stop and restart nginx",
        ),
        (
            "request",
            "don't change anything else, fix the typo ¦ don't change the API ¦ "
            "arrête le serveur ¦ 停止伺服器",
        ),
        ("request", "Deploy. If the build is running, wait. ¦ fix it, commit, then stop"),
        ("hold", "add a cache, but plan first, if you can ¦ ok, wait, if that is fine"),
        (
            "neutral",
            "continue ¦ yes ¦ thanks! ¦ 好 ¦ 谢谢 ¦ "
            "merci ¦ wrap up ¦ 收尾 ¦ /compact keep the plan ¦ 👍",
        ),
        (
            "neutral",
            "https://example.com/a?b=1 ¦ https://example.com⏎<https://example.org/x> ¦ Q1: yes",
        ),
        ("request", "add a cache ¦ wait for the build to end"),
        ("request", "the threshold is wrong ¦ /etc/hosts is wrong ¦ 執行測試"),
        ("request", "fix https://example.com"),
        ("request", 'why does it print "wait" ¦ <pasted_content id="1">x</pasted_content id="1">'),
    ],
)
def test_kinds(kind, prompts):
    assert {prompt: read(prompt).kind for prompt in table(prompts)} == dict.fromkeys(
        table(prompts), kind
    )


PROPOSALS = table("""
Two ways:⏎A) Redis⏎B) an LRU⏎Which? ¦ - **A**: Redis⏎- **B**: an LRU
### Option A — Redis⏎x⏎### Option B — an LRU ¦ 方案 A：Redis⏎方案 B：an LRU
| A | Redis |⏎| B | an LRU |
**A.** Redis⏎**B.** an LRU ¦ Either (a) Redis or (b) an LRU
1. **Option A**: Redis⏎2. **Option B**: an LRU
A、Redis⏎B、an LRU ¦ Steps:⏎1. read⏎2. edit⏎A. Redis⏎B. an LRU ¦ Option A: Redis. Option B: an LRU
（A）Redis⏎（B）an LRU ¦ **Option A** Redis⏎**Option B** an LRU
""")
FOUR = "A) Redis\nB) an LRU\nC) files\nD) nothing"


@pytest.mark.parametrize("proposal", PROPOSALS)
def test_options_are_read_from_the_proposal(proposal):
    assert read("B", proposal).chosen == {"B": "an LRU"}


@pytest.mark.parametrize(
    ("labels", "prompts"),
    [
        ("B", "b ¦ B. ¦ Ｂ ¦ 選 B ¦ 选B"),
        ("B", "option B ¦ B please ¦ let's go with B ¦ B, go ahead ¦ go ahead with option B ¦ (B)"),
        ("B", "執行 B ¦ 選B，執行 ¦ B方案"),
        ("B", "je choisis l'option B ¦ the second one ¦ go ahead with B but keep the API ¦ **B**"),
        (
            "B",
            "go ahead, B only ¦ B, go ahead, keep it small ¦ do B ¦ "
            "ok B ¦ use B and go ahead ¦ B吧 ¦ 方案B，执行",
        ),
        ("AD", "A+D ¦ A and D ¦ A, D ¦ a & d ¦ A和D ¦ A、D ¦ A＋D"),
        ("", "B? ¦ E ¦ A or B ¦ not B ¦ A+E"),
        ("", "a cache ¦ B is too slow ¦ go ahead with E ¦ B, if it is cheap ¦ 不要選 A ¦ a plan"),
        ("", "B, actually no ¦ what about B ¦ 2 ¦ `B` ¦ B, but explain it ¦ A/B"),
    ],
)
def test_choices(labels, prompts):
    readings = {prompt: read(prompt, FOUR) for prompt in table(prompts)}
    found = {prompt: ("".join(r.chosen), r.kind == "approval") for prompt, r in readings.items()}
    assert found == dict.fromkeys(found, (labels, bool(labels)))


def test_a_bare_number_chooses_an_option_but_not_a_step():
    assert read("2", "Which one?\n1. Redis\n2. an LRU").chosen == {"2": "an LRU"}
    assert read("2", "I will:\n1. edit\n2. test").kind == "request"
    assert read("option 2", "1. Redis\n2. an LRU").chosen == {"2": "an LRU"}


def test_an_article_is_not_a_choice():
    reading = read("go ahead with a smaller cache", FOUR)
    assert (reading.kind, reading.chosen) == ("approval", {})


@pytest.mark.parametrize(
    ("prompt", "answers", "kind"),
    [
        ("Q3: yes", {3: "yes"}, "neutral"),
        ("q3：好，先不要", {3: "好，先不要"}, "neutral"),
        ("Ｑ３： wait", {3: "wait"}, "neutral"),
        ("- **Q-007:** no", {7: "no"}, "neutral"),
        ("Q1 : oui\nQ2: B", {1: "oui", 2: "B"}, "neutral"),
        ("Q1: yes; Q2: no", {1: "yes", 2: "no"}, "neutral"),
        (
            "Q1: first\nsecond\n\nthird\nQ2:\n- a\n- b",
            {1: "first\nsecond\n\nthird", 2: "- a\n- b"},
            "neutral",
        ),
        ("Q1: yes\ngo ahead", {1: "yes"}, "approval"),
        ("執行\nQ1: yes", {1: "yes"}, "approval"),
        ("go ahead. Q1: if it is cheap", {1: "if it is cheap"}, "approval"),
        ("Q1: yes\n\nnow add a cache", {1: "yes"}, "request"),
        (
            "Q1: this\n```\nQ2: x\n\ngo ahead\n```",
            {1: "this\n```\nQ2: x\n\ngo ahead\n```"},
            "neutral",
        ),
        ('Q1: <pasted_content id="1">a\nQ2: b</pasted_content id="1">', {1: "a\nQ2: b"}, "neutral"),
        ("Q1: not before Q3: it is busy", {1: "not before Q3: it is busy"}, "neutral"),
        ("compare the sales in Q3: they look wrong", {}, "request"),
        ('<pasted_content id="1">Q1: yes</pasted_content id="1">', {}, "request"),
        ("> Q1: yes", {}, "request"),
        ("Q1: only once I say\ngo ahead later", {1: "only once I say\ngo ahead later"}, "neutral"),
    ],
)
def test_answers_are_taken_out_first(prompt, answers, kind):
    reading = read(prompt)
    assert (reading.answers, reading.kind) == (answers, kind)


@pytest.mark.parametrize(
    "prompt",
    table("wrap up ¦ OK, let's wrap up for today ¦ Fin de session. ¦ 收尾吧 ¦ commit and wrap up"),
)
def test_wrap_up(prompt):
    assert read(prompt).wraps_up


def test_to_wrap_something_up_is_not_a_wrap_up():
    assert not read("wrap up the call in a try block").wraps_up


def test_configured_words_replace_the_defaults():
    words = {"approve_words": ["Engage!", "/ship", "走起"], "hold_words": ["/think", "red light"]}
    kinds = [
        read(prompt, **words).kind
        for prompt in ("ok engage", "/ship now", "走起", "go ahead", "/think", "red light")
    ]
    assert kinds == ["approval", "approval", "approval", "request", "hold", "hold"]


def test_a_prompt_past_the_limit_can_hold_but_not_approve(machine):
    filler = "lorem ipsum. " * 5000
    machine.configure('gate.mode = "on-request"')
    assert not machine.prompt(f"plan first. {filler}").notice
    assert not machine.prompt(filler).notice
    for prompt in (f"go ahead. {filler}", f"Q1: {filler}"):
        assert "a prompt this long" in machine.prompt(prompt).notice
        assert machine.is_held()
    machine.prompt(f'<pasted_content id="1">{filler}</pasted_content id="1"> go ahead')
    assert not machine.is_held()


PIECES = st.sampled_from(
    [*APPROVALS[:20], "Q1:", "\n", "```", '"', "「", "<pasted_content", "<ide_selection>", "A", "?"]
)


@given(
    st.lists(PIECES | st.text(max_size=8)).map("".join),
    st.lists(st.sampled_from(PROPOSALS) | st.text()).map("".join),
)
def test_any_prompt_has_a_reading(prompt, proposal):
    assert read(prompt, proposal).kind in ("hold", "approval", "neutral", "request")


@given(st.lists(PIECES | st.text(max_size=8)).map("".join))
def test_nothing_in_a_paste_counts(text):
    reading = read(
        f'<pasted_content id="7">{text.replace("<ide_selection>", "")}</pasted_content id="7">'
    )
    assert (reading.kind, reading.answers) == ("request", {})


def test_a_later_mention_does_not_redefine_an_option():
    proposal = (
        "Option A: Redis\nOption B: an LRU, cheaper than (A) but local\n\nOption A is my pick."
    )
    assert read("A+B", proposal).chosen == {"A": "Redis", "B": "an LRU, cheaper than (A) but local"}
    assert read("方案二", "方案一：甲\n方案二：乙").chosen == {"2": "乙"}
    assert read("B", "I would change f(a) and g(b).\nA cache helps.").kind == "request"
