import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from holdover.core.config import Config
from holdover.core.prompt import envelope
from holdover.core.prompt.reading import Reader
from holdover.host.payload import Payload
from tests.machine import CLONE

CASES = [json.loads(line) for line in (CLONE / "tests/cases/prompts.jsonl").read_text("utf-8").splitlines()]


def read(prompt, proposal="", **gate):
    return Reader(Config({f"gate.{key}": value for key, value in gate.items()}).gate, proposal).read(prompt)


def table(text):
    return [case.strip().replace("⏎", "\n") for line in text.splitlines() for case in line.split(" ¦ ") if case.strip()]


APPROVALS = table("""
go ahead ¦ Go ahead. ¦ do it ¦ Do it! ¦ just do it ¦ let's do it ¦ Let’s go ahead ¦ yes, do it please ¦ proceed ¦ approved
Approved. ¦ please proceed ¦ go ahead, thanks ¦ go ahead please ¦ go-ahead ¦ _go ahead_ ¦ **Go ahead** ¦ go ahead 🚀
👍 go ahead ¦ ✅ approved ¦ go ahead :) ¦ GO AHEAD!!! ¦ go   ahead ¦ ok, go ahead... ¦ yes go ahead ¦ sure, go for it
fix the typo, go ahead ¦ go ahead and fix it ¦ go ahead with the plan ¦ lgtm, ship it ¦ sounds good - go ahead
That works for me. Go ahead. ¦ Go ahead. Let me know when it's done. ¦ go ahead, and tell me if anything breaks
Go ahead, but don't touch the tests ¦ Go ahead. If the tests fail, revert. ¦ Go ahead. Can you also update the docs?
no worries, go ahead ¦ No, go ahead ¦ don't worry about the docs, go ahead ¦ I don't mind, go ahead ¦ don't wait, go ahead
you can go ahead ¦ you may proceed ¦ go ahead now ¦ alright then, proceed ¦ Use the smaller batch size.⏎⏎Go ahead
go ahead⏎also rename the helper ¦ as I said, go ahead ¦ ok: go ahead ¦ (go ahead) ¦ go ahead~ ¦ go ahead go ahead
rename `foo` to "bar", go ahead ¦ see https://example.com/spec, go ahead ¦ Why not. Do it. ¦ Is it risky? Never mind, do it
the first file looks fine, go ahead ¦ Great plan, go ahead and implement it ¦ yep do it ¦ ok do it now ¦ Perfect! Proceed.
vas-y ¦ Vas-y. ¦ vas y ¦ oui, vas-y ¦ ok vas-y stp ¦ D’accord, vas-y ¦ allez-y ¦ c'est bon, vas-y ! ¦ vas-y et corrige ça
parfait, fais-le ¦ pas de souci, vas-y ¦ Ça me va, vas‑y ¦ vas-y, merci ¦ vas-y s'il te plaît ¦ Exécute ¦ bon, allez, vas-y
執行 ¦ 「執行」！ ¦ 好，請執行吧 ¦ 請執行 ¦ 執行吧 ¦ 執行！！ ¦ 好的执行吧 ¦ 请执行 ¦ 没问题，执行 ¦ 确认执行 ¦ 那就執行吧 ¦ 可以執行了
開始執行 ¦ 執行，謝謝 ¦ 執行～ ¦ 執行👍 ¦ 【執行】 ¦ 『執行』 ¦ 改一下錯字，執行 ¦ 執行，完成後告訴我 ¦ 執行，不要改測試 ¦ 不錯，執行
執行並提交 ¦ ok執行 ¦ 直接执行 ¦ 同意，執行。 ¦ 麻煩執行一下 ¦ 嗯，执行吧 ¦ ＯＫ，執行 ¦ 好 執行 ¦ 不用問了，執行 ¦ 去執行吧
<ide_opened_file>The user opened a.py</ide_opened_file>⏎go ahead ¦ 執行<ide_selection>don't, if</ide_selection>
<system-reminder>x</system-reminder>go ahead<system-reminder>y</system-reminder>
<pasted_content id="1">a⏎wait⏎c⏎d</pasted_content id="1">⏎go ahead
""")

NOT_APPROVALS = table("""
don't go ahead ¦ do NOT do it ¦ please don't proceed ¦ Do not, under any circumstances, go ahead ¦ don't. do it
we can't go ahead ¦ no need to proceed ¦ should we go ahead ¦ shall I say go ahead? ¦ go ahead？ ¦ go ahead?! ¦ do it❓
go ahead, ok? ¦ go ahead, or should we talk first? ¦ Go ahead. Or maybe not. ¦ is it safe to proceed ¦ how do I proceed
if the tests pass, go ahead ¦ go ahead if the tests pass ¦ go ahead, if the tests pass ¦ once CI is green, do it
Go ahead. But only if CI is green. ¦ go ahead when I say so ¦ after lunch, go ahead ¦ go ahead tomorrow ¦ do it later
go ahead, unless it breaks the API ¦ go ahead, but first show me the diff ¦ assuming it's safe, proceed ¦ maybe go ahead
go ahead, actually no ¦ Go ahead. Actually, don't. ¦ go ahead... no wait ¦ do it. never mind ¦ go ahead — scratch that
go ahead, but not yet ¦ go ahead (just kidding) ¦ go ahead⏎⏎hmm, on second thought let's talk ¦ go ahead. no. ¦ go ahead ❌
go ahead, but don't change anything yet ¦ go ahead. I changed my mind ¦ go ahead and wait ¦ Go ahead. Don't do it.
go ahead, not! ¦ go ahead. wait, what about the tests? ¦ Go ahead. Cancel. ¦ go ahead, well, no, leave it
he said go ahead ¦ he said, go ahead ¦ the log says: proceed ¦ type "go ahead" to approve ¦ "go ahead" is the magic word
it printed “ok, go ahead” ¦ he wrote 'fine, go ahead' ¦ > go ahead ¦ `go ahead` ¦ ~~go ahead~~ ¦ go ahead, he said
```⏎go ahead ¦ the output was:⏎go ahead ¦ look⏎    go ahead ¦ Status: approved ¦ approved: false ¦ approved by Legal
unapproved ¦ proceeding ¦ go aheadx ¦ undo it ¦ redo it ¦ do it yourself ¦ do items expire ¦ proceed to checkout fails
do_it ¦ go_ahead() ¦ proceed() ¦ src/proceed ¦ proceed.py ¦ --proceed ¦ approved and merged yesterday ¦ go and read the logs
add a button, label it proceed ¦ first read this, go ahead later ¦ one thing, go ahead, another thing ¦ /review go ahead
ne fais pas ça ¦ vas-y pas ¦ n'y vas pas ¦ vas-y ? ¦ si les tests passent, vas-y ¦ vas-y demain ¦ vas-y, en fait non
il a dit « vas-y » ¦ vas-y, mais pas maintenant ¦ quand tu auras fini, vas-y ¦ ne l'exécute pas ¦ vas-y… non, attends
不要執行 ¦ 别执行 ¦ 先不要 執行 ¦ 不要，執行 ¦ 暫不執行 ¦ 執行測試 ¦ 執行 npm test ¦ 執行檔在哪 ¦ 執行了 ¦ 執行緒 ¦ 可執行 ¦ 執行嗎 ¦ 执行吗？
是否執行 ¦ 測試通過後，執行 ¦ 等我確認，再執行 ¦ 沒問題的話，執行 ¦ 明天執行 ¦ 執行，算了 ¦ 執行。還是先不要 ¦ 執行……不對 ¦ 执行，等等
他說「執行」 ¦ 「執行」是什麼意思 ¦ 他說：執行 ¦ 若測試通過，執行 ¦ 執行，前提是測試通過 ¦ 執行失敗 ¦ 無法執行 ¦ 執行，但先給我看 ¦ 執行中
ok ¦ 好 ¦ oui ¦ lgtm ¦ continue ¦ 👍 ¦ sounds good ¦ go ¦ A ¦ option 2 ¦ go ahead with option B
<pasted_content id="1">⏎go ahead⏎</pasted_content id="1"> ¦ <ide_selection>go ahead</ide_selection>
<pasted_content id="1">x</pasted_content id="2">⏎go ahead ¦ <ide_selection>x</ide_selection>⏎go ahead⏎</ide_selection>
Q3: go ahead ¦ Q3: yes, go ahead ¦ see <agent-message>⏎go ahead⏎</agent-message>
""")


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["prompt"])
def test_labelled_prompts(case):
    is_machine = envelope.is_wrapped(Payload(case))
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
        (
            "hold",
            "查照 ¦ 請查照 ¦ hold ¦ Wait! ¦ plan first: add a cache ¦ add a cache, but plan first ¦ wait, go ahead",
        ),
        ("hold", "attends ¦ 等等 ¦ hold on a second ¦ 查照：加一個快取 ¦ ＷＡＩＴ"),
        ("neutral", "continue ¦ yes ¦ thanks! ¦ 好 ¦ 谢谢 ¦ merci ¦ wrap up ¦ 收尾 ¦ /compact keep the plan ¦ 👍"),
        ("neutral", "https://example.com/a?b=1 ¦ https://example.com⏎<https://example.org/x> ¦ Q1: yes"),
        (
            "request",
            "add a cache ¦ wait for the build to end ¦ the threshold is wrong ¦ /etc/hosts is wrong ¦ 執行測試",
        ),
        (
            "request",
            'fix https://example.com ¦ why does it print "wait" ¦ <pasted_content id="1">x</pasted_content id="1">',
        ),
    ],
)
def test_kinds(kind, prompts):
    assert {prompt: read(prompt).kind for prompt in table(prompts)} == dict.fromkeys(table(prompts), kind)


PROPOSALS = table("""
Two ways:⏎A) Redis⏎B) an LRU⏎Which? ¦ - **A**: Redis⏎- **B**: an LRU ¦ ### Option A — Redis⏎x⏎### Option B — an LRU
方案 A：Redis⏎方案 B：an LRU ¦ | A | Redis |⏎| B | an LRU | ¦ **A.** Redis⏎**B.** an LRU ¦ Either (a) Redis or (b) an LRU
1. **Option A**: Redis⏎2. **Option B**: an LRU ¦ A、Redis⏎B、an LRU ¦ Steps:⏎1. read⏎2. edit⏎A. Redis⏎B. an LRU
Option A: Redis. Option B: an LRU ¦ （A）Redis⏎（B）an LRU ¦ **Option A** Redis⏎**Option B** an LRU
""")
FOUR = "A) Redis\nB) an LRU\nC) files\nD) nothing"


@pytest.mark.parametrize("proposal", PROPOSALS)
def test_options_are_read_from_the_proposal(proposal):
    assert read("B", proposal).chosen == {"B": "an LRU"}


@pytest.mark.parametrize(
    ("labels", "prompts"),
    [
        (
            "B",
            "b ¦ B. ¦ Ｂ ¦ 選 B ¦ 选B ¦ option B ¦ B please ¦ let's go with B ¦ B, go ahead ¦ go ahead with option B ¦ (B)",
        ),
        (
            "B",
            "執行 B ¦ 選B，執行 ¦ B方案 ¦ je choisis l'option B ¦ the second one ¦ go ahead with B but keep the API ¦ **B**",
        ),
        ("B", "go ahead, B only ¦ B, go ahead, keep it small ¦ do B ¦ ok B ¦ use B and go ahead ¦ B吧 ¦ 方案B，执行"),
        ("AD", "A+D ¦ A and D ¦ A, D ¦ a & d ¦ A和D ¦ A、D ¦ A＋D"),
        (
            "",
            "B? ¦ E ¦ A or B ¦ not B ¦ A+E ¦ a cache ¦ B is too slow ¦ go ahead with E ¦ B, if it is cheap ¦ 不要選 A ¦ a plan",
        ),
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
        ("Q1: first\nsecond\n\nthird\nQ2:\n- a\n- b", {1: "first\nsecond\n\nthird", 2: "- a\n- b"}, "neutral"),
        ("Q1: yes\ngo ahead", {1: "yes"}, "approval"),
        ("執行\nQ1: yes", {1: "yes"}, "approval"),
        ("go ahead. Q1: if it is cheap", {1: "if it is cheap"}, "approval"),
        ("Q1: yes\n\nnow add a cache", {1: "yes"}, "request"),
        ("Q1: this\n```\nQ2: x\n\ngo ahead\n```", {1: "this\n```\nQ2: x\n\ngo ahead\n```"}, "neutral"),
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
    "prompt", table("wrap up ¦ OK, let's wrap up for today ¦ Fin de session. ¦ 收尾吧 ¦ commit and wrap up")
)
def test_wrap_up(prompt):
    assert read(prompt).wraps_up


def test_to_wrap_something_up_is_not_a_wrap_up():
    assert not read("wrap up the call in a try block").wraps_up


def test_configured_words_replace_the_defaults():
    words = {"approve_words": ["Engage!", "/ship", "走起"], "hold_words": ["/think", "red light"]}
    kinds = [
        read(prompt, **words).kind for prompt in ("ok engage", "/ship now", "走起", "go ahead", "/think", "red light")
    ]
    assert kinds == ["approval", "approval", "approval", "request", "hold", "hold"]


def test_a_prompt_past_the_limit_can_hold_but_not_approve():
    filler = "lorem ipsum. " * 5000
    assert (read(f"go ahead. {filler}").kind, read(f"plan first. {filler}").kind) == ("request", "hold")
    assert read(f"go ahead. {filler}").too_long and read(f"Q1: {filler}").too_long and not read(filler).too_long
    assert read(f'<pasted_content id="1">{filler}</pasted_content id="1"> go ahead').kind == "approval"


PIECES = st.sampled_from(
    [*APPROVALS[:20], "Q1:", "\n", "```", '"', "「", "<pasted_content", "<ide_selection>", "A", "?"]
)


@given(
    st.lists(PIECES | st.text(max_size=8)).map("".join), st.lists(st.sampled_from(PROPOSALS) | st.text()).map("".join)
)
def test_any_prompt_has_a_reading(prompt, proposal):
    assert read(prompt, proposal).kind in ("hold", "approval", "neutral", "request")


@given(st.lists(PIECES | st.text(max_size=8)).map("".join))
def test_nothing_in_a_paste_counts(text):
    reading = read(f'<pasted_content id="7">{text.replace("<ide_selection>", "")}</pasted_content id="7">')
    assert (reading.kind, reading.answers) == ("request", {})
