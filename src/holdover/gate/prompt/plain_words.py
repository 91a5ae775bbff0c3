"""What plain consent knows of English, French and Chinese, written as in `words`."""

from holdover.gate.prompt import words
from holdover.gate.prompt.clauses import Phrases

# The user's assent, from the strongest to the weakest

YES = Phrases("yes, yeah, yea, yep, yup, yess, oui, ouais")  # counts whatever follows it in its clause
_AGREES = """y, ya, ye, yah, sure, sure thing, for sure, absolutely, definitely, of course, certainly, by all means,
    agreed, i agree, agree, lgtm, sgtm, + 1, looks good, looks great, looks fine, looks right, looks ok, look good,
    looks perfect, sounds good, sounds great, sounds fine, sounds right, sounds perfect, sounds reasonable,
    sound good, sounds like a plan, seems good, seems fine, seems reasonable, makes sense, that works, works for me,
    i like it, i like that, i like the plan, love it, good plan, great plan, nice plan, good idea, great idea,
    good call, why not, confirm, confirmed, approve, do, please do, that would be great, thatd be great,
    that would be good, that would help, plan looks good, plan is good, lets go, lets start, go for that,
    daccord, ca marche, ca me va, ca me convient, ca roule, bien sur, volontiers, bonne idee, je valide, cest parti,
    好啊, 好呀, 好喔, 好啦, 可以, 是的, 是, 對, 要, 需要, 沒問題, 同意, 贊成, 確認, 確定, 就這樣,
    看起來不錯, 看起來沒問題"""
_OKAYS = """ok, okay, okey, k, kk, alright, all right, continue, carry on, go on, keep going, go, start, begin, great,
    fine, perfect, excellent, awesome, continuez, parfait, super, entendu, 好, 好的, 好吧, 行, 嗯, 繼續, 開始"""
AGREES, OKAYS = Phrases(_AGREES), Phrases(_OKAYS)
THANKS = Phrases("thanks, thank you, thx, ty, cheers, got it, understood, merci, 謝謝, 感謝")
# What may stand before an order or a choice
OPENERS = words.FILLER.plus(
    _AGREES,
    _OKAYS,
    """yea, yess, good catch, good point, nice catch, good find, youre right, you are right, true, fair enough, i see,
    i think, i guess, we should, you should, we can, id say, i want you to, id like you to, that all, those, these,
    je pense, bien vu, 我覺得, 有道理""",
)

# Orders

_DOES = """do, fix, apply, implement, make, execute, try, build, address, handle, tackle, go with, go for, follow,
    proceed with, continue with, move forward with, take care of, sort out, start on, work on,
    fais, corrige, corrigez, applique, appliquez, implemente, essaie,
    做, 修, 修正, 修復, 改, 修改, 實作, 實現, 套用, 處理"""
DOES = Phrases(_DOES)  # these point back at any proposal; the other verbs only at one that uses them
ORDERS = Phrases(
    _DOES,
    """add, remove, delete, drop, change, update, create, write, rename, move, use, switch, replace, refactor, run, set,
    keep, put, log, include, start, clean, revert, install, split, extract, wire, migrate, bump, test, call, name,
    generate, convert, enable, disable, merge, finish, get, give, go, save, patch, rewrite, simplify, only, also,
    ajoute, ajouter, supprime, garde, utilise, mets, lance, aussi,
    加, 新增, 刪, 移除, 用, 更新, 補, 順便, 記得, 保留""",
)
TAKES_UP = Phrases("implement, apply, do, go with, go for, proceed with, continue with, start on, applique, 實作")
THAT = Phrases("""it, that, this, them, those, these, both, all, everything, so, of, the, your, up, out, now,
    change, changes, fix, fixes, plan, edit, edits, patch, suggestion, suggestions, recommendation, recommendations,
    proposal, idea, approach, above, implementation, improvements, issue, issues, rest, two, three, four, proposed,
    suggested, recommended, as, you, what, said, suggest, recommend, described, way, for me, then, please,
    five, all 3, all 4, all 5, all 6,
    le, la, les, ca, cela, tout, comme, ton, 它, 吧, 這個, 一下, 掉, 好, 全部""")
BARE_ORDERS = Phrases("""implement, apply, fix, execute, start implementing, start coding, start building, get started,
    start with, begin with, start on, corrige, applique, commence par, 照做, 修正, 修復, 修改, 實作, 實現, 改, 修""")
STARTS_WITH = Phrases("start with, begin with, start on, commence par")
LITTLE = Phrases("the, a, an, it, to, of, one, version, le, la, les, un, une, 的")

# Choices

PICKS = words.PICK.plus(
    """fix, try, like, think, say, lets, let us, go, would, lean towards, lean toward, vote for, vote, im, going with,
    stick with, start with, proceed with, a la, on, pense, 就, 覺得"""
)
FAVOURS = words.AFTER_LABEL.plus(
    """is, are, seems, seem, sounds, sound, looks, look, feels, would be, will do, makes sense, makes more sense,
    makes the most sense, works, for me, to me, for now, for sure, probably, definitely, the, much, more, most, fine,
    good, great, best, better, safer, safest, simpler, simplest, cleaner, cleanest, easier, easiest, right, ok, okay,
    perfect, reasonable, like, way to go, option, approach, one, choice, first, i think, i guess, then,
    me va, me semble, me parait, est, mieux, bien, 比較好, 好, 可以, 就好, 不錯"""
)
BECAUSE = words.AND.plus("because, since, as, so, for, car, parce que, 因為")
ALL = Phrases("""both, both of them, both options, all of them, all three, all four, all of the above, all of those,
    les deux, tous, 都要, 都做, 兩個都要, 兩個都做, 全部都要""")
FORMER, LATTER = Phrases("former, 前者"), Phrases("latter, last one, last option, derniere, dernier, 後者")

# What makes an assent none

DECLINES = Phrases("""leave it, leave that, leave them, leave this, leave things, leave everything, leave as is, skip,
    do nothing, nothing, no change, no changes, keep it as is, keep as is, keep it as it is, keep things as,
    as it is, forget about, ill do it, ill fix it, ill handle, ill take it, i can do it, myself, instead, rather not,
    no thanks, im good, we are good, were good, its ok, its okay, thats ok, thats okay, its fine, not worth, pass on,
    drop it, overkill, unnecessary, too risky, bad idea, thats wrong, cancel, stop, postpone, defer, for another day,
    another time, thats all, thats enough, yeah right, ill think, need to think, let me, not needed, not necessary,
    fine as is, good as is, ok as is, okay as is, great as is, perfect as is, the way it is, good enough, fine without,
    no need, can live with, its low priority, in the backlog, issue for it, its intentional, thats intentional,
    its on purpose, thats on purpose, its by design, thats by design, ignore it, works already, good already,
    laisse, rien, pas la peine, non merci, plutot, je men occupe, inutile,
    不用, 不必, 不需要, 維持, 保持原, 先放, 跳過, 我自己, 再說, 不改, 不做""")
NEGATION = words.NOT.plus("no, nope, nah, non, isnt, wasnt, arent, doesnt, didnt, wouldnt, couldnt, hasnt, havent, 沒")
NOT_DECLINING = Phrases("let me know, no need to, no need for, skip the, skip tests, instead of, 不用問")
REFUSES = Phrases(
    """dont want, do not want, dont need, do not need, dont think, dont like, lets not, dont bother, dont implement,
    do not implement, dont do, do not do, dont apply, dont start, dont code, dont write, do not write, dont edit,
    dont make, do not make, dont change anything, do not change anything, dont touch anything, dont modify anything,
    without changing, without editing, without making, no code, no edits, not what, veux pas, ne fais pas,
    不想, 不要改, 不要動, 別改, 別動, 不要做, 不對"""
)
STATES = Phrases("""i know, i saw, i noticed, i did, i have, i already, ive, it is, it does, it did, it was, it works,
    it worked, that worked, that fixed, its working, still, same, je sais, jai, 我知道""")
ONLY_IF = Phrases("""if, unless, as long as, as soon as, provided, providing, assuming, on condition, subject to,
    maybe, perhaps, in theory, eventually, someday, si, a condition, peut etre,
    如果, 若, 除非, 只要, 前提, 的話, 也許""")
NO_CONDITION = Phrases("""if needed, if necessary, if possible, if you can, if you want, if you need, if you could,
    si besoin, si possible, si necessaire""")
LIMITS = Phrases("""dont touch, do not touch, dont forget, dont worry, dont break, dont commit, dont push, dont remove,
    dont delete, dont change the, dont add, dont use, no need to, no rush, without, make sure, be careful, noublie,
    ne touche pas,
    記得, 不要動到""")
POLITE_ORDER = Phrases("can you, could you, can we, could we, would you, will you, peux tu, tu peux")
NEXT = Phrases("now, next, moving on, maintenant, ensuite, 接下來, 現在")

# The agent's reply

INVITES = Phrases("""want me, like me to, should i, should we, shall i, shall we, can i, may i, would you like,
    do you want, want to, want that, want this, want it, want the, would you prefer, do you prefer, would you rather,
    you prefer, your call, say the word, say so, just say, ready to, ready for me, ready when, happy to, if you want,
    if you like, if youd like, if you agree, if you approve, if so, if yes, let me know which, tell me which, pick one,
    choose, let me know if youd, let me know if you want, let me know if this, let me know if that, let me know when,
    let me know how, let me know and, proceed, go ahead, your approval, approve, once you confirm, please confirm,
    confirm and, green light, good to go, ok to, okay to, sound good, sounds good, work for you,
    veux tu, voulez vous, tu veux, vous voulez, souhaites tu, souhaitez vous, dois je, je peux, on y va, preferes,
    preferez, si tu veux, ca te va, je le fais, je lance,
    要我, 需要我, 要不要, 是否要, 是否需要, 我可以, 要繼續, 請確認, 你想, 您想, 請選, 可以嗎, 好嗎""")
CHECKS = Phrases("""ok, okay, right, good, agree, agreed, thoughts, what do you think, make sense, makes sense, sound,
    look, match, happy with, on board, objections, interested, worth, which, prefer, daccord, quen penses, lequel,
    laquelle, 如何, 哪, 同意""")  # in a question, these ask about a proposal if there is one
PROPOSES = Phrases("""i would, id, ill, i will, i can, i could, i propose, i suggest, i recommend, i plan, i need to,
    im going to, we could, we can, we should, we need, wed, you could, you should, lets, proposal, proposed, plan,
    recommend, recommended, recommendation, recommendations, suggest, suggested, suggestion, suggestions, the fix is,
    the fix would, fix would, to fix, fix is to, a fix, would fix, would be, solution, next step, next steps, option,
    options, approach, needs to, need to, should be, two ways, changes needed,
    je propose, je peux, je vais, je suggere, je recommande, il faut, il faudrait, il suffit, on peut, on pourrait,
    建議, 我會, 可以, 打算, 計畫, 計劃, 方案, 做法, 需要""")
NO_OFFER = Phrases("""i can see, i can confirm, i can tell, anything else, any other, any changes, any adjustments,
    any questions, me to explain, me to elaborate, me to clarify, me to walk, i explain, more detail, more details,
    no need, nothing needs, ready to use, ready to merge, ready to go, 可以看到, 不需要""")
ONLY_SHOWS = Phrases("""to see, to view, details, to read, to learn, to know, more about, explain, explained, to show,
    do you use, are you using, are you on, are you running, are you seeing, do you see, do you have, do you run,
    did you, do you mean, describes, happened, happens, voir, utilises tu, utilisez vous, 查看, 詳細, 了解""")
WHICH = Phrases("which, lequel, laquelle, quelle, 哪")
PREFERS = Phrases("recommend, recommended, id pick, id go, i would, i suggest, my pick, i lean, recommande, 建議")
OR = Phrases("or, ou, 還是")
