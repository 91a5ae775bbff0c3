"""Plain consent: what a prompt means after a given reply. The tables are model-labelled."""

import json

import pytest

from tests.gate import test_prompt
from tests.gate.test_prompt import table
from tests.machine import CLONE

CASES = [
    json.loads(line)
    for line in (CLONE / "tests/cases/consent.jsonl").read_text("utf-8").splitlines()
]
OFFER = (
    "The lookup runs once per row. Caching it in repo.py would fix that.\n\n"
    "Want me to add the cache?"
)
CHOICE = (
    "Two ways:\n\nA. Redis, shared between workers\nB. An in-process LRU\nC. Leave it as is\n\n"
    "Which do you prefer?"
)
FINDINGS = "I found:\n1. A race in save()\n2. A leak in load()\n3. A typo\n\nWant me to fix these?"
EITHER = "Both would do. Should I use Redis, or an in-process LRU?"


def read(prompt, reply):
    return test_prompt.read(prompt, reply, consent="plain")


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["prompt"])
def test_labelled_exchanges(case):
    assert (read(case["prompt"], case["reply"]).kind == "approval") == case["approves"]


APPROVALS = table("""
yes, no need for tests ¦ yes, fix the low priority ones too ¦ got it, do that
ye ¦ fine ¦ fine, do that ¦ do all 3 ¦ fix all five
y ¦ Yes! ¦ YES ¦ yes pls ¦ yea ¦ yup, thanks ¦ yeah, fix both ¦ yes do that ¦ Yes, let's do that.
sure thing
yes and commit ¦ yes, and can you also add a test? ¦ yes add it after the header
yes, but keep the API
yes, but don't touch the tests ¦ Yes. Also rename the helper. ¦ yes, and let me know when it's done
yes, add a test for when the list is empty ¦ yes, update the docs if needed
yeah that makes sense, implement it
yes please, the page is painfully slow ¦ yes, fix the ones that don't pass
sure, go with your suggestion
yes⏎⏎use a TTL of 60s ¦ yes, important for the launch ¦ yes I want that
yes, with a max size of 100 ¦ yes continue
sure why not ¦ absolutely ¦ agreed ¦ makes sense ¦ that sounds good ¦ sounds good to me, thanks
good idea
looks good to me ¦ LGTM 🚀 ¦ that would be great ¦ let's go ¦ go ¦ okay ¦ Ok. ¦ perfect ¦ keep going
👍🏽
do that ¦ let's do that ¦ ok do that ¦ fix it ¦ please fix ¦ implement ¦ implement the plan
make the changes
apply the fix ¦ ok, make those changes ¦ good catch, fix it ¦ let's try that ¦ try it ¦ add it
ok add the cache
fix them all ¦ please implement this ¦ fix it and run the tests ¦ go with that
do what you suggested ¦ ok go
great, implement it please ¦ ok let's start with the cache ¦ continue with the implementation
do both ¦ do so
ouais ¦ oui stp ¦ ça marche ¦ ok corrige ça ¦ oui, et ajoute un test ¦ 好的 ¦ 要 ¦ 可以，顺便加测试
對，改吧 ¦ 继续
""")
OTHERS = table("""
yes, go ahead when I say so ¦ yes please do it after lunch ¦ yes go ahead but only when it is safe
sure, when I am back
no thanks ¦ nope ¦ nah ¦ yeah no ¦ yeah, no, leave it ¦ yes, don't ¦ yeah I don't think so
yeah let's not
yes, but why? ¦ yes but what about eviction ¦ yes, but that is not the slow part
yeah that won't work
yes, I know ¦ yes, but first explain it ¦ sure, show me the diff ¦ yes, later
yes, once CI is green
yes, but only if it is safe ¦ yes. But only if CI is green. ¦ yes do it tomorrow
yes, after the release
yes, add it if the tests pass ¦ sure, but don't change anything ¦ yes. Don't write any code though.
yes? no?
yeah, I'll do it myself ¦ yeah skip it ¦ ok leave it ¦ sure, add a todo instead ¦ yeah right
yeah maybe
yes, it's slow, but I don't want a cache ¦ yes. Actually, no. ¦ Yes. Never mind. ¦ yes and no
yes or no
sounds good in theory ¦ sounds good but it's overkill ¦ makes sense, but let's hold off
good idea, for another day
fine tune the model ¦ fine, I'll do it myself ¦ fine as is ¦ fine, leave it
ok got it ¦ makes sense, no need ¦ yeah we can live with that ¦ good idea, put it in the backlog
yeah ignore it
yes, it's intentional ¦ yes that's by design ¦ yeah, open an issue for it ¦ that works already
looks good as is ¦ ok as-is ¦ yeah, it's good enough ¦ looks fine the way it is
sure, but it's fine without
looks good, now add a logout button ¦ ok thanks ¦ great, thanks! ¦ it's fine ¦ that's ok ¦ I'm good
all good
ok, let me think ¦ ok but why ¦ ok no ¦ ok, I pushed a fix ¦ ok what else
okay so the next bug is in login
continue the audit of the other files ¦ perfect, now the README ¦ got it ¦ I see ¦ hmm ¦ right
correct the typo
don't fix it ¦ can you fix it? ¦ should we apply it ¦ fix it later ¦ the login is broken, fix it
also rename it
fix this: TypeError in a.py ¦ fix this bug in login ¦ add this to the README ¦ delete it
do you think so
fix this⏎```⏎Traceback⏎``` ¦ start the server ¦ go to the settings page ¦ make it blue
yesterday it worked
"yes" is what he said ¦ > yes ¦ `yes` ¦ he said yes ¦ say yes ¦ 👎 ¦ do not ¦ do nothing
eyes on the logs
oui mais non ¦ oui, plus tard ¦ ouais, laisse tomber ¦ oui si les tests passent
d'accord, mais explique d'abord
好，但先不要改 ¦ 好奇怪 ¦ 好，算了
可以不要嗎 ¦ 要多久 ¦ 是不是太慢 ¦ 好，不用了 ¦ 對不起 ¦ 好，我自己來 ¦ 需要多少記憶體
""")


@pytest.mark.parametrize("prompt", APPROVALS + test_prompt.APPROVALS)
def test_approves_an_offer(prompt):
    assert read(prompt, OFFER).kind == "approval"


ASSENT = table("ok ¦ 好 ¦ oui ¦ lgtm ¦ continue ¦ 👍 ¦ sounds good ¦ go")


@pytest.mark.parametrize(
    "prompt", OTHERS + [prompt for prompt in test_prompt.NOT_APPROVALS if prompt not in ASSENT]
)
def test_does_not(prompt):
    assert read(prompt, OFFER).kind != "approval"


@pytest.mark.parametrize(
    ("counts", "replies"),
    [
        (
            True,
            "I would add made.txt. ¦ The fix is to drop the slice. ¦ "
            "Add the cache? ¦ I'd use a dict. Sound good?",
        ),
        (
            True,
            "Done. Should I also update the docs? ¦ "
            "Is it Postgres? If so I can add the index. ¦ 要我修正嗎？",
        ),
        (
            True,
            "Would you like me to:⏎⏎1. fix it⏎2. add a test ¦ "
            "I can add retries - just say the word.",
        ),
        (
            True,
            "## Plan⏎⏎1. Add x⏎2. Add y⏎⏎Does this look right? ¦ "
            "Why is it slow?⏎⏎I'd cache the lookup in repo.py.",
        ),
        (
            False,
            "Is this on Postgres? ¦ "
            "I would add an index. Are you on Postgres? ¦ Did the tests pass for you?",
        ),
        (
            False,
            "Want me to add it? Also, is production on Postgres? ¦ "
            "Could you share the log? Let me know.",
        ),
        (
            False,
            "The cache is in, and the tests pass. ¦ "
            "Done. Anything else? ¦ I can see that it works now.",
        ),
        (
            False,
            "That is how it works. Want me to explain more? ¦ "
            "A) Redis⏎B) an LRU⏎Which? ¦ 你用的是 Postgres 嗎？",
        ),
    ],
)
def test_yes_counts_after_an_offer_only(counts, replies):
    assert [
        reply for reply in table(replies) if (read("yes", reply).kind == "approval") != counts
    ] == []


@pytest.mark.parametrize(
    ("reply", "labels", "prompts"),
    [
        (
            CHOICE,
            "B",
            "option B seems best ¦ I think B ¦ "
            "I prefer B because it is simple ¦ LRU ¦ the LRU one, please",
        ),
        (
            CHOICE,
            "B",
            "let's do the in-process LRU ¦ B sounds good. Keep it small. ¦ "
            "the second ¦ ok, B it is",
        ),
        (CHOICE, "B", "go with B and add a test ¦ B 比較好 ¦ je préfère B ¦ yeah I like option b"),
        (
            CHOICE,
            "A",
            "A is fine, but log it ¦ Redis ¦ use redis ¦ the former ¦ I'd go with the first option",
        ),
        (
            CHOICE,
            "",
            "C ¦ leave it ¦ B is too slow ¦ "
            "B is not good ¦ Redis is down ¦ is B faster ¦ a test first",
        ),
        (
            CHOICE,
            "",
            "B, but explain it ¦ B if it is cheap ¦ "
            "anything but B ¦ first, a question ¦ neither A nor B",
        ),
        (FINDINGS, "13", "1 and 3 ¦ fix 1 and 3 ¦ yes, 1, 3 ¦ just do #1 and #3 please"),
        (FINDINGS, "123", "all of them ¦ all three"),
        (FINDINGS, "", "1. it is intended 2. no idea ¦ 2 is intended ¦ 1: why?"),
        (EITHER, "2", "the latter ¦ LRU ¦ in-process is fine"),
        ("Which database do you use?\n1. Postgres\n2. MySQL", "", "1 ¦ Postgres ¦ option 2"),
        (
            "1. Login\n2. Export\n\nWhich one would you like to see in detail?",
            "",
            "2 ¦ the second one",
        ),
    ],
)
def test_a_choice_in_the_users_own_words(reply, labels, prompts):
    readings = {prompt: read(prompt, reply) for prompt in table(prompts)}
    found = {prompt: ("".join(r.chosen), r.kind == "approval") for prompt, r in readings.items()}
    assert {
        prompt: result for prompt, result in found.items() if result != (labels, bool(labels))
    } == {}


@pytest.mark.parametrize(
    "prompt", table("yes, later ¦ ok thanks ¦ ok, now rename the module ¦ fix it later ¦ yes?")
)
def test_what_looks_like_assent_is_a_near_miss(prompt):
    assert read(prompt, OFFER).near_miss


@pytest.mark.parametrize(
    ("errands", "prompts"),
    [
        (
            "commit",
            "commit ¦ now commit ¦ Commit this. ¦ "
            "ok commit it ¦ looks good, commit ¦ can you commit this?",
        ),
        (
            "commit",
            "commit with a good message ¦ commit the auth changes ¦ "
            "commit but don't push ¦ make a commit",
        ),
        (
            "commit",
            'git commit -m "fix it" ¦ commit with message fix the typo ¦ '
            "fais un commit ¦ 提交 ¦ commit the fix",
        ),
        ("commit,push", "commit this and push ¦ commit & push to main ¦ commit, push ¦ 提交并推送"),
        ("push", "push ¦ push it up ¦ push the commit to origin/feature-x ¦ pousse ça"),
        ("pull request", "open a PR ¦ create a pull request against main ¦ ouvre une PR ¦ 開 PR"),
        ("merge", "merge the PR ¦ merge it"),
        (
            "",
            "don't commit ¦ did you commit? ¦ commit? ¦ "
            "fix the tests and commit ¦ force push ¦ push --force",
        ),
        (
            "",
            "commit if the tests pass ¦ revert the last commit ¦ "
            "fix the PR ¦ write a commit message ¦ commit later",
        ),
        (
            "",
            "add a push notification ¦ fix and commit ¦ review the PR ¦ "
            "add a tag ¦ add the push code ¦ no commit",
        ),
    ],
)
def test_errands(errands, prompts):
    found = {prompt: ",".join(read(prompt, "Done.").errands) for prompt in table(prompts)}
    assert {prompt: result for prompt, result in found.items() if result != errands} == {}


@pytest.mark.parametrize("unit", ["ok ", "the ", "now ", "a and "])
def test_a_wall_of_little_words_is_a_request(unit):
    assert read(f"{unit * 5000}x", CHOICE).kind == "request"


@pytest.mark.parametrize("prompt", ["makes more sense", "lean towards"])
def test_praise_is_no_name_even_where_an_option_has_its_words(prompt):
    reply = f"A. The one that {prompt} here\nB. Redis\n\nWhich do you prefer?"
    assert read(prompt, reply).chosen == {}
