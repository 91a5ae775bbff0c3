"""What the prompt reader knows of English, French and Chinese.

Phrases are written as `clauses` folds them: lower case, with no accents, apostrophes or hyphens, in Traditional script.
The approval words and hold words themselves are in the config.
"""

from holdover.gate.prompt.clauses import URL, Phrases

_YES = """yes, yeah, yep, yup, y, ok, okay, k, kk, sure, alright, all right, right, fine, good, great, perfect,
    cool, nice, excellent, awesome, agreed, i agree, absolutely, definitely, of course, lgtm, sgtm, + 1,
    looks good, looks great, looks fine, looks right, looks ok, sounds good, sounds great, sounds fine,
    sounds right, all good, sounds like a plan, makes sense, that works, works for me, to me, by me, by all means,
    no problem, no worries, no objection, no objections, why not, confirmed, correct, exactly, i like it, love it,
    continue, carry on, go on, keep going, got it, understood, very good, good plan, great plan, nice plan,
    good idea, go, oui, ouais, daccord, ca marche, ca me va, ca roule, parfait, super, nickel, bien, tres bien,
    bon, cest bon, entendu, bien sur, pas de probleme, pas de souci, pour moi, continuez, ca me convient,
    好, 好的, 好啊, 好了, 是, 是的, 對, 行, 嗯, 可以, 沒問題, 沒錯, 同意, 確認, 確定, 了解, 收到, 明白, 不錯, 很好,
    繼續, 就這樣, 看起來不錯, 看起來沒問題, 好啦, 好喔"""
_POLITE = """please, pls, plz, thanks, thank you, thx, ty, cheers, stp, svp, sil te plait, sil vous plait, merci,
    謝謝, 感謝, 麻煩"""
_BEFORE = """just, now, then, so, and, well, oh, ah, hey, claude, lets, let us, you can, you may, feel free to,
    kindly, that, this, it, thats, its, the plan, plan, all, as i said, like i said, in that case, alors, donc,
    allez, et, maintenant, cest, tu peux, vous pouvez, hmm,
    請, 那, 那就, 那麼, 就, 直接, 開始, 現在, 馬上, 立即, 立刻, 你, 您, 幫我, 去, 全部, 都, 照這樣, 照這個, 照做,
    請你, 快, 放心, 按計劃, 按照計劃, 照計畫, 依照計畫, 照你說的, 按你說的"""
_AFTER = """now, then, right now, right away, already, claude, mate, as planned, as proposed, as is, a lot, very much,
    so much, alors, donc, maintenant, beaucoup,
    吧, 啦, 囉, 咯, 喔, 哦, 唷, 啊, 呀, 哈, 一下, 即可, 就好, 就行, 你, 唄"""

YES = Phrases(_YES)
LEAD = Phrases(_YES, _POLITE, _BEFORE)  # may stand before an approval word, in its clause
TRAIL = Phrases(_POLITE, _AFTER)  # and after it. Not 了: 執行了 reports that something ran
FILLER = Phrases(_YES, _POLITE, _BEFORE, _AFTER, "hi, hello, hm, salut, bonjour, 辛苦, 了", phrases=[(URL,)])
AND = Phrases("and, &, then, with, but, et, puis, avec, mais, 並, 並且, 然後")
TAKES_NO_TAIL = Phrases("approved, feu vert, 批准")  # "approved and merged" is a report

HOLD_LEAD = Phrases(_YES, _POLITE, _BEFORE, "but, no, actually, hmm, mais, non, 先, 但, 不")
HOLD_TRAIL = Phrases(_POLITE, _AFTER, "a moment, a minute, a second, a sec, a bit, for now, up, un peu, wait, stop")

STOP = Phrases("""stop, stop it, stop that, stop there, stop here, stop everything, stop editing, stop working, halt,
    stop what youre doing, stop making changes, stop changing things, stop changing anything, stop writing code,
    abort, cancel, pause, freeze, hang on, no changes, no more changes, no edits, no more edits, no code changes,
    make no changes, change nothing, touch nothing, read only,
    arrete, arretez, arrete tout, arretez tout, arrete toi, arrete ca, stoppe, stoppe tout, annule, ne change rien,
    ne changez rien, ne modifie rien, ne modifiez rien, ne touche a rien, ne touchez a rien, touche a rien,
    ne fais rien, ne faites rien, ne change plus rien, ne touche plus a rien,
    停, 停止, 停下, 停下來, 停手, 暫停, 住手, 慢著, 取消""")
DO_NOT = Phrases("dont, do not, 不要, 別, 不准, 不許, 暫時不要, 暫時別")  # and then one of CHANGE_ANYTHING
CHANGE_ANYTHING = Phrases(
    "改, 動, 動手, 修改, 再改, 改了, 再改了, 動了",
    phrases=[
        (verb, *thing.split())
        for verb in "change edit modify touch write do make implement".split()
        for thing in "anything,any files,any file,any code,any changes,any edits,changes,edits,code,a thing".split(",")
    ],
).plus("任何東西, 任何檔案, 任何文件, 任何代碼, 任何程式碼, 東西, 檔案, 文件, 代碼, 程式碼")
STOP_LEAD = HOLD_LEAD.plus("whoa, woah, nope, wait, sorry, oops")
STOP_TRAIL = HOLD_TRAIL.plus("yet, just yet, right there, immediately, 了, la, pour linstant, tout de suite")

WRAP_UP = Phrases(
    "wrap up, wrap it up, wrap things up, wrapping up, end of session, fin de session, fin de la session, 收尾"
)
WRAP_LEAD = Phrases(_YES, _POLITE, _BEFORE, "time to, we can, can we, can you, 今天, 先, 來, 我們, 準備")
WRAP_TRAIL = Phrases(
    _POLITE, _AFTER, "here, for today, for now, for the day, for tonight, the session, pour aujourdhui"
)

_LATER = """later, tomorrow, tonight, next week, next time, in an hour, in a bit, in a minute, in a while,
    in the morning, this evening, this weekend, on monday, on tuesday, on wednesday, on thursday, on friday,
    on saturday, on sunday, demain, plus tard, ce soir, lundi, la semaine prochaine,
    明天, 明早, 稍後, 待會, 晚點, 下週, 下周, 下次, 今晚"""
LATER = Phrases(_LATER)
CONDITION = Phrases(
    _LATER,
    """if, unless, once, when, whenever, after, afterwards, until, till, as soon as, as long as, provided,
    providing, assuming, suppose, supposing, on condition, subject to, pending, in case, maybe, perhaps,
    hypothetically, in theory, before you, before that, before doing, but first, otherwise, si, sil, sils, quand,
    lorsque, une fois, des que, apres, a condition, sauf si, seulement, peut etre, mais dabord, avant de, avant ca,
    如果, 若, 假如, 假設, 要是, 除非, 只要, 只有, 一旦, 前提, 的話, 之後, 以後, 等我, 等到, 等測, 也許, 或許, 但先,
    但是先, 不過先, 之前""",
)
IF = Phrases("if, when, while, si, quand, 如果, 若")
OPENS_CONDITION = Phrases("first, should, dabord, 等, 當")  # of a clause that stands before the approval
ENDS_CONDITION = Phrases("first, dabord, 後, 時")  # 測試通過後，執行
REPORT_BACK = Phrases("""let me know, tell me, ping me, notify me, ask me, report back, youre done, when done,
    once done, dis moi, previens moi, tiens moi,
    告訴我, 通知我, 跟我說, 問我, 回報""")
NOT = Phrases(
    "dont, do not, never, not, cannot, cant, wont, shouldnt, mustnt, ne, pas, jamais, 不, 別, 勿, 不要, 不能, 不准"
)
NOTHING_YET = Phrases(
    _POLITE,
    _BEFORE,
    """no, nope, nah, yet, but, actually, today, really, quite, anything, any, files, changes, code, edits, do,
    make, change, edit, write, touch, start, implement, apply, run, you, i, must, should, ever, for,
    under any circumstances, non, mais, encore, rien, fais, le, touche, a, modifie, tout de suite, surtout, right,
    先, 還, 要, 用, 了, 是, 但, 暫時, 急, 改, 動, 做, 行, 對, 可以, 千萬, 絕對, 好, 過, 吧""",
)
NO = Phrases("no, nope, nah, non, 不")
RETRACTION = Phrases("""never mind, nevermind, nvm, scratch that, cancel that, forget it, forget that, ignore that,
    disregard, just kidding, kidding, jk, second thought, second thoughts, take that back, changed my mind,
    not yet, not now, not sure, dont yet, oops, wrong window, wrong chat, hold off, hang on, let me think,
    let me check, let me review, let me see, show me first, plan first, first show, first explain, explain first,
    pas encore, pas maintenant, laisse tomber, oublie ca, je plaisante, finalement non, en fait non, strike that,
    take it back, i meant, enfin non, ah non,
    算了, 還是不要, 還是別, 還是先, 先不要, 先別, 先不, 先等, 等等, 開玩笑, 打錯, 再想想, 才怪""")
SECOND_THOUGHT = Phrases("""actually, or, wait, stop, cancel, abort, undo, hmm, en fait, finalement, ou, annule,
    attends,
    或, 還是, 取消, 停, 慢著""")
BUT = Phrases("but, only, just, and, well, no, mais, seulement, 但, 但是, 不過, 可是")
# What makes a "but …" after the approval more than a limit on its scope
NOT_YET = Phrases("""first, before, yet, ask, confirm, wait, plan, review, dabord, avant, encore, demande,
    先, 等, 前, 問""")
HOWEVER = Phrases("but, though, mais, 但, 不過, 可是")
YET = Phrases("yet, for now, encore, 暫時")
WH = Phrases("why, which, how, what is, whats, what does, is, does, would, pourquoi, lequel, quelle, 為什麼, 哪")
ASKS = Phrases("嗎, 呢, 麼, 好不好, 行不行, 對吧")
ONLY_LOOKS = Phrases("""and explain, and tell me what, and tell me how, and propose, and plan, and describe,
    and investigate, and look, and wait, et explique, et propose,
    並說明, 並解釋""")
LOOKS = Phrases("""explain, show me, tell me, describe, plan, outline, walk me, propose, elaborate, clarify, think,
    listen, answer, summarize, summarise, draft a plan, write a plan, make a plan, give me, explique, montre,
    dis moi, decris, 說明, 解釋, 給我看, 告訴我, 規劃""")
SAYS = Phrases("""say, says, said, saying, type, typed, types, wrote, writes, write, reads, printed, prints,
    replied, reply, told me, asked, quote, example, e.g, dit, dis, dire, ecrit, tape,
    說, 寫, 寫著, 輸入, 顯示, 例如""")
SAID = Phrases("says, said, wrote, id say, ill say, would say, will say, a dit, dit il, dit elle, 他說, 她說")

PICK = Phrases("""go with, go for, with, do, use, take, pick, choose, select, prefer, want, i, id, ill, we,
    implement, apply, both, only, the, je, choisis, prends, prefere, on prend, on part sur, va pour, avec, fais,
    le, la,
    選, 選擇, 用, 採用, 我, 要, 做, 走, 按, 照, 只""")
OPTION = Phrases("option, options, choice, approach, plan, number, #, loption, choix, solution, 方案, 選項, 做法")
JOIN = Phrases("+, &, and, plus, then, et, puis, 和, 跟, 與, 及, 加")
AFTER_LABEL = Phrases(_POLITE, _AFTER, "only, it is, is fine, is good, looks good, sounds good, 方案, 案, 好了, 都要")
OFFERS_CHOICE = Phrases("""option, options, choose, choice, choices, which, pick, prefer, either, alternatives,
    approaches, ways, choix, choisis, quelle, laquelle, lequel, preferes, preferez,
    選, 哪, 方案, 做法""")
NUMERALS = dict(zip("一二三四五六七八九", "123456789", strict=True))
ORDINALS = [
    Phrases(names)
    for names in ("first, premiere, 第一", "second, deuxieme, seconde, 第二", "third, troisieme, 第三", "fourth, 第四")
]
AFTER_ORDINAL = Phrases("one, option, approach, choice, solution, 個, 項, 種")
