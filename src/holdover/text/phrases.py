"""All that a person reads in daily use, in English, French and Traditional Chinese. The agent reads English."""

LANGUAGES = ("en", "fr", "zh-TW")

PHRASES = {
    "title": ("Questions for the user", "Questions pour l'utilisateur", "給使用者的問題"),
    "intro": (
        "An entry leaves Open only once it has an answer and proof of its criterion. None expires.",
        "Une entrée ne quitte les ouvertes qu'avec une réponse et la preuve de son critère. Aucune n'expire.",
        "問題要有回答、也證明結案條件成立，才會移出待回覆。問題不會過期。",
    ),
    "count": ("{} open", "{} ouverte(s)", "{} 題未結案"),
    "colon": (": ", " : ", "："),
    "none": ("_(none)_", "_(aucune)_", "（無）"),
    "chat": ("typed in the chat", "tapée dans le chat", "在對話中輸入"),
    "terminal": ("given in a terminal", "donnée dans un terminal", "在終端機輸入"),
    "relayed": ("relayed by the agent", "relayée par l'agent", "由 agent 轉述"),
    "dialog": (
        "given in Claude Code's dialog",
        "donnée dans la boîte de dialogue",
        "在對話框中回答",
    ),
    "prompt": (
        "given in the prompt of an unattended run",
        "donnée dans le prompt d'un run",
        "寫在無人值守的提示中",
    ),
    "asserted": ("asserted, not run", "affirmée, non exécutée", "僅為陳述，未實際執行"),
    "heading": ("Questions for you ({})", "Questions pour vous ({})", "等你回答的問題（{}）"),
    "recommended": ("recommended", "recommandée", "建議"),
    "overdue": ("OVERDUE", "EN RETARD", "已逾期"),
    "claims_settled": (
        "its text claims that it is resolved",
        "son texte la dit résolue",
        "內文自稱已解決",
    ),
    "also": ("also asked as {}", "aussi posée comme {}", "與 {} 相同"),
    "earlier_ones": (
        "Still open, as shown before: {}.",
        "Toujours ouvertes, déjà affichées : {}.",
        "先前列出、仍待回答：{}。",
    ),
    "agents_word": (
        "Settled on the agent's word",
        "Réglées sur la parole de l'agent",
        "僅憑 agent 說法而了結的問題",
    ),
    "reopen": (
        "If that is wrong, reopen it: holdover ask --id {}",
        "Si c'est faux, rouvrez-la : holdover ask --id {}",
        "若不正確，可重新開啟：holdover ask --id {}",
    ),
    "later": ("Ask me later", "Plus tard", "稍後再說"),
    "you_decide": ("You decide", "À toi de décider", "由你決定"),
    "notify": (
        "{}: new questions wait for you: {}. Run `holdover inbox`, or see {}",
        "{} : de nouvelles questions vous attendent : {}. Lancez `holdover inbox`, ou voyez {}",
        "{}：有 {} 個新問題等你回答。請執行 `holdover inbox`，或查看 {}",
    ),
    # the gate
    "opened": ("gate open.", "verrou ouvert.", "閘門已開。"),
    "opened_for": (
        "gate open, for option {} only.",
        "verrou ouvert, pour l'option {} seulement.",
        "閘門已開，僅限選項 {}。",
    ),
    "near_miss": (
        "edits are still held. Type {} on its own to approve{}.",
        "les modifications restent retenues. Tapez {} seul pour approuver{}.",
        "修改仍暫停中。單獨輸入 {} 即可核准{}。",
    ),
    "or_choose": (
        ', or "option {}" to choose',
        ', ou "option {}" pour choisir',
        "，或輸入「選 {}」來選擇",
    ),
    "to_approve": (
        "{}. Type {} to approve.",
        "{}. Tapez {} pour approuver.",
        "{}。輸入 {} 即可核准。",
    ),
    "why_request": (
        "that reads as a new request, so edits are held",
        "c'est lu comme une nouvelle demande, donc les modifications sont retenues",
        "這被視為新的請求，因此修改暫停",
    ),
    "why_denied": (
        "a write was held in this turn",
        "une écriture a été retenue",
        "這一輪有一次寫入被擋下",
    ),
    "why_scheduled": (
        "scheduled work will find its edits held",
        "le travail planifié trouvera ses modifications retenues",
        "排程工作的修改也會被擋下",
    ),
    "why_wrap_up": (
        "you are wrapping up with a request still unapproved",
        "vous terminez avec une demande non approuvée",
        "收尾時仍有請求未核准",
    ),
    "why_cron_text": (
        "the text of a scheduled prompt cannot approve",
        "le texte d'un prompt planifié ne peut pas approuver",
        "排程提示的文字不能核准",
    ),
    "was_scheduled": (
        "that prompt was not yours, so it approves nothing. Edits are held again.",
        "ce prompt, planifié ou envoyé par un plugin, n'approuve rien. Les modifications sont de nouveau retenues.",
        "剛才是排程或外掛的提示，不算核准。修改再次暫停。",
    ),
    "forked": (
        "the session that this one is forked from has a request that you have not approved. So has this one.",
        "la session d'origine a une demande que vous n'avez pas approuvée. Celle-ci aussi.",
        "原工作階段有尚未核准的請求，這個分支也一樣。",
    ),
    "cleared": (
        "edits are no longer held after compaction. Your request is still unapproved.",
        "après le compactage, les modifications ne sont plus retenues. Votre demande reste non approuvée.",
        "壓縮後不再暫停修改，但你的請求仍未核准。",
    ),
    "kept": (
        "edits are still held after compaction.",
        "les modifications restent retenues après le compactage.",
        "壓縮後修改仍暫停中。",
    ),
    "left_over": (
        "removed the left-over {}. That approves nothing.",
        "{} était resté, et a été supprimé. Cela n'approuve rien.",
        "已移除殘留的 {}，這不代表核准。",
    ),
    "too_long": (
        "a prompt this long is not read for approvals or answers. Send them in a message of their own.",
        "un prompt aussi long n'est lu ni comme accord ni comme réponse. Envoyez-les à part.",
        "提示太長，不會當作核准或回答。請另外傳送。",
    ),
    "held_now": ("Edits are held.", "Les modifications sont retenues.", "修改已暫停。"),
    "held_in": (
        "Edits are held in session {}.",
        "Modifications retenues dans la session {}.",
        "工作階段 {} 的修改已暫停。",
    ),
    "open_now": ("The gate is open.", "Le verrou est ouvert.", "閘門已開。"),
    "open_in": (
        "The gate is open in session {}.",
        "Le verrou est ouvert dans la session {}.",
        "工作階段 {} 的閘門已開。",
    ),
    "was_open": (
        "The gate was open already.",
        "Le verrou était déjà ouvert.",
        "閘門本來就是開的。",
    ),
    "only_ended": (
        "No running session is held. One that has ended stays held for a resume; for the latest:",
        "Aucune session en cours n'est retenue. Une session terminée le reste pour sa reprise ; pour la dernière :",
        "沒有執行中的工作階段被暫停。已結束的會保留到恢復時；最近的一個：",
    ),
    "cannot_hold": (
        'The gate\'s mode is "off", so nothing can be held.',
        'Le mode du verrou est "off" : rien ne peut être retenu.',
        '閘門模式是 "off"，無法暫停修改。',
    ),
    "mode_set": (
        "mode {}, for this session.",
        "mode {}, pour cette session.",
        "此工作階段改用模式 {}。",
    ),
    "usage": (
        "type /holdover, alone or with: questions, digest, hold, go, mode {}",
        "tapez /holdover, seul ou avec : questions, digest, hold, go, mode {}",
        "請輸入 /holdover，可加上：questions、digest、hold、go、mode {}",
    ),
    "upgrade": (
        "your hooks are from an earlier release, and still work. `holdover install{}` adds the new ones.",
        "vos hooks viennent d'une version antérieure, et fonctionnent. `holdover install{}` ajoute les nouveaux.",
        "你的 hooks 來自舊版，仍可使用。`holdover install{}` 會加上新的 hooks。",
    ),
    # answering
    "not_recorded": (
        "nothing recorded for {}. {}",
        "rien d'enregistré pour {}. {}",
        "{} 沒有記錄任何回答。{}",
    ),
    "not_yet": (
        "your answer to {} is not recorded yet.",
        "votre réponse à {} n'est pas encore enregistrée.",
        "你對 {} 的回答尚未記錄。",
    ),
    "no_such": ("There is no question {}.", "Il n'y a pas de question {}.", "沒有 {} 這個問題。"),
    "see_list": (
        "`holdover questions` lists the open ones",
        "`holdover questions` donne celles qui sont ouvertes",
        "`holdover questions` 會列出待回答的問題",
    ),
    "is_closed": ("{} is closed already.", "{} est déjà fermée.", "{} 已經結案。"),
    "has_changed": (
        "{} has been changed or removed in the meantime.",
        "{} a été modifiée ou supprimée entre-temps.",
        "{} 已被修改或移除。",
    ),
    "reopens": (
        "`holdover ask --id {}` opens it again",
        "`holdover ask --id {}` la rouvre",
        "`holdover ask --id {}` 可重新開啟",
    ),
    "belongs_to": ("{} belongs to {}.", "{} appartient à {}.", "{} 屬於 {}。"),
    "answer_there": (
        "answer it there, or with `holdover inbox`",
        "répondez-y là-bas, ou avec `holdover inbox`",
        "請在該專案回答，或使用 `holdover inbox`",
    ),
    "no_advice": ("{} has no recommendation.", "{} n'a pas de recommandation.", "{} 沒有建議。"),
    "own_words": (
        "give a number, or your own words",
        "donnez un numéro, ou vos propres mots",
        "請輸入編號或你的回答",
    ),
    "until_proved": (
        "It stays open until this is proved: {}",
        "Elle reste ouverte jusqu'à cette preuve : {}",
        "證明以下條件後才會結案：{}",
    ),
    "no_answered": ("No answered questions.", "Aucune question répondue.", "沒有已回答的問題。"),
    "not_proved": ("not yet", "pas encore", "尚未"),
    "is_waiting": (
        "Open: it waits for the user.",
        "Ouverte : elle attend l'utilisateur.",
        "待回答。",
    ),
    "is_answered": (
        "Answered: it waits to be acted on, and closed.",
        "Répondue : reste à agir, et à la fermer.",
        "已回答，尚待處理與結案。",
    ),
    "is_proved": ("Closed.", "Fermée.", "已結案。"),
    "is_withdrawn": ("Withdrawn by the user.", "Retirée par l'utilisateur.", "使用者已撤回。"),
    "warning": ("warning: {}", "attention : {}", "警告：{}"),
    "one_question": ("{} question", "{} question", "{} 個問題"),
    "many_questions": ("{} questions", "{} questions", "{} 個問題"),
    # status
    "project": ("Project", "Projet", "專案"),
    "gate": ("Gate", "Verrou", "閘門"),
    "session": ("Session", "Session", "工作階段"),
    "questions": ("Questions", "Questions", "問題"),
    "ledger": ("Ledger", "Journal", "任務帳本"),
    "mode": ("mode {}", "mode {}", "模式 {}"),
    "mode_no_session": (
        "mode {}; no session is running",
        "mode {} ; aucune session en cours",
        "模式 {}；沒有執行中的工作階段",
    ),
    "workspace_flag": ("workspace flag up: {}", "drapeau du projet levé : {}", "專案旗標存在：{}"),
    "flag_up": ("edits held", "modifications retenues", "修改已暫停"),
    "flag_down": ("gate open", "verrou ouvert", "閘門已開"),
    "flag_off": ("gate off", "verrou désactivé", "閘門已停用"),
    "flag_cleared": (
        "edits pass since compaction; request not approved",
        "les modifications passent depuis le compactage ; demande non approuvée",
        "壓縮後可修改；請求仍未核准",
    ),
    "raised_by": (" (raised by {})", " (à cause de : {})", "（原因：{}）"),
    "went_up": ("up: {}", "retenu : {}", "暫停：{}"),
    "went_down": ("down: {}", "ouvert : {}", "開啟：{}"),
    "went_cleared": ("cleared: {}", "levé : {}", "解除：{}"),
    "cause_request": ("a request", "une demande", "請求"),
    "cause_question": ("a question", "une question", "提問"),
    "cause_stop_word": ("a stop word", "un ordre d'arrêt", "停止詞"),
    "cause_hold_command": ("`holdover gate hold`",) * 3,
    "cause_open_command": ("`holdover gate open`",) * 3,
    "cause_left_over": ("a left-over flag", "un drapeau oublié", "殘留的旗標"),
    "ask_to_run": (
        "edits are held, and `{}` is not known to only read. Yes runs just this call.",
        "les modifications sont retenues, et rien ne dit que `{}` ne fait que lire. Oui n'exécute que cet appel.",
        "修改暫停中，無法判斷 `{}` 是否會變更檔案。選「是」只會執行這一次。",
    ),
    "cause_hold_word": ("a hold word", "un mot d'attente", "暫停詞"),
    "cause_approval": ("an approval", "un accord", "核准"),
    "cause_plan": ("an accepted plan", "un plan accepté", "已接受的計畫"),
    "cause_beyond_errand": (
        "a change beyond the errand",
        "une modification hors de l'ordre donné",
        "超出指示的修改",
    ),
    "cause_new_request": (
        "a new request, which needs no approval",
        "une nouvelle demande",
        "新的請求",
    ),
    "cause_compaction": (
        "compaction; the request is still not approved",
        "compactage, sans accord",
        "壓縮，請求仍未核准",
    ),
    "cause_undone": (
        "the last prompt was not yours, and is undone",
        "prompt automatique, annulé",
        "自動提示，已還原",
    ),
    "cause_fork": (
        "forked from a session with a request pending",
        "hérité de la session d'origine",
        "承自原工作階段",
    ),
    "awaiting_proof": (
        "{} answered and awaiting proof",
        "{} répondue(s), en attente de preuve",
        "{} 題已回答、待驗證",
    ),
    "in_ledger_only": (
        "{} more for you in a ledger, never filed",
        "{} autre(s) pour vous dans un journal, jamais posée(s)",
        "另有 {} 項只記在帳本中、等你處理",
    ),
    "ledger_counts": (
        "{} verified{}, {} open",
        "vérifications : {}{}, {} point(s) ouvert(s)",
        "已驗證 {} 項{}，未決 {} 項",
    ),
    "stale": ("{} stale", "{} périmée(s)", "{} 項已過時"),
    "unchecked": ("{} not rechecked", "{} non revérifiée(s)", "{} 項未重新驗證"),
    "goal": ("Goal: {}", "Objectif : {}", "目標：{}"),
    "next": ("Next: {}", "Suivant : {}", "下一步：{}"),
    "none_unfinished": ("none unfinished", "aucun en cours", "沒有進行中的任務"),
    # digest
    "since": ("Since {}", "Depuis le {}", "自 {} 起"),
    "needs_you": ("Needs you", "Pour vous", "需要你處理"),
    "nothing_new": (
        "Nothing needs you, and nothing is new.",
        "Rien ne vous attend, rien de neuf.",
        "沒有待辦，也沒有新進展。",
    ),
    "unapproved": (
        "Not approved: {} (claude --resume {})",
        "Non approuvé : {} (claude --resume {})",
        "未核准：{}（claude --resume {}）",
    ),
    "failing": ("Failing in {}: {}", "En échec dans {} : {}", "{} 驗證失敗：{}"),
    "yours": ("Yours in {}: {}", "À vous dans {} : {}", "{} 等你處理：{}"),
    "on_agents_word": (
        "On the agent's word: {}",
        "Sur la parole de l'agent : {}",
        "僅憑 agent 說法：{}",
    ),
    "verified": ("Verified: {}", "Vérifié : {}", "已驗證：{}"),
    "touched": ("Files: {}", "Fichiers : {}", "檔案：{}"),
    "more": ("… and {} more", "… et {} de plus", "……另有 {} 項"),
    "to_answer": (
        "To answer: holdover inbox",
        "Pour répondre : holdover inbox",
        "要回答：holdover inbox",
    ),
    # the inbox
    "no_questions": ("No open questions.", "Aucune question ouverte.", "沒有待回答的問題。"),
    "inbox_keys": (
        'Questions: {}. Type a number or your answer. Enter skips; "/back", "/withdraw REASON", "/quit".',
        'Questions : {}. Tapez un numéro ou votre réponse. Entrée passe ; "/back", "/withdraw RAISON", "/quit".',
        "共 {} 題。請輸入編號或你的回答。Enter 略過；「/back」、「/withdraw 原因」、「/quit」。",
    ),
    "your_answer": ("Your answer", "Votre réponse", "你的回答"),
    "arrows": ("↑↓ to pick, or type", "↑↓ pour choisir, ou tapez", "↑↓ 選擇，或直接輸入"),
    "accept": ("Accept the recommendation", "Accepter la recommandation", "採用建議"),
    "read_plan": ("Read the plan", "Lire le plan", "閱讀計畫"),
    "skip": ("Skip", "Passer", "略過"),
    "back": ("Back", "Revenir", "上一題"),
    "drop": (
        "Withdraw this question without answering (add your reason)",
        "Retirer cette question sans y répondre (ajoutez la raison)",
        "撤回這個問題，不作回答（請加上原因）",
    ),
    "quit": ("Quit", "Quitter", "離開"),
    "needs_reason": (
        "Withdrawing a question needs its reason, as in: /withdraw the feature was cancelled",
        "Pour retirer une question, donnez la raison : /withdraw la fonction est annulée",
        "撤回需要原因，例如：/withdraw 功能已取消",
    ),
    "no_command": (
        "{} is no command, and was not recorded. The commands are: {}.",
        "{} n'est pas une commande, et n'a pas été enregistré. Les commandes sont : {}.",
        "{} 不是指令，也沒有記錄為回答。可用的指令：{}。",
    ),
    "if_an_answer": (
        "If it was your answer, put it in quotes.",
        "Si c'était votre réponse, mettez-la entre guillemets.",
        "若這是你的回答，請加上引號。",
    ),
    "no_plan": ("{} has no plan.", "{} n'a pas de plan.", "{} 沒有計畫。"),
    "answered_as": ("{} answered: {}", "{} répondue : {}", "{} 已回答：{}"),
    "dropped": ("{} is withdrawn.", "{} est retirée.", "{} 已撤回。"),
    "tally": (
        "{} settled, {} still open.",
        "{} réglée(s), {} encore ouverte(s).",
        "已處理 {} 題，尚有 {} 題。",
    ),
    "today": ("today", "aujourd'hui", "今天"),
    "yesterday": ("yesterday", "hier", "昨天"),
    "days": ("{} days ago", "il y a {} jours", "{} 天前"),
    "years": ("{} years ago", "il y a {} ans", "{} 年前"),
    "main": ("main", "principale", "主線"),
    "how": (
        'To answer, type "{}: a number or your words" in the chat, or run `holdover inbox` in a terminal.',
        'Pour répondre, tapez "{}: un numéro ou vos mots" ici, ou lancez `holdover inbox` dans un terminal.',
        "要回答，請在對話中輸入「{}：編號或你的回答」，或在終端機執行 `holdover inbox`。",
    ),
    "incomplete": (
        "Incomplete (line {}), missing: {}",
        "Incomplète (ligne {}), il manque : {}",
        "不完整（第 {} 行），缺少：{}",
    ),
    "ambiguous": (
        "day or month first? Write it as YYYY-MM-DD",
        "jour ou mois d'abord ? Écrivez AAAA-MM-JJ",
        "日月順序不明，請寫成 YYYY-MM-DD",
    ),
    "unproved": (
        "Answered, and waiting for the agent's proof: {}.",
        "Répondues, en attente de la preuve de l'agent : {}.",
        "已回答、等待 agent 驗證：{} 題。",
    ),
    "other_lanes": ("In other lanes: {}.", "Dans les autres lanes : {}.", "其他工作線：{} 題。"),
    "other_projects": (
        "For other projects that share this memory folder: {}. `holdover inbox` has them.",
        "Pour d'autres projets qui partagent ce dossier mémoire : {}. `holdover inbox` les montre.",
        "共用此記憶資料夾的其他專案：{} 題，可用 `holdover inbox` 查看。",
    ),
    "stray": (
        '{}, line {}, is not readable as an entry: "{}".',
        "{}, ligne {}, est illisible comme entrée : « {} ».",
        "{} 第 {} 行無法解讀為問題：「{}」。",
    ),
    "make_entry": (
        "If it is a question, make it a heading or a bullet under Open; if not, move it out.",
        "Si c'est une question, faites-en un titre ou une puce sous Ouvertes ; sinon, déplacez-la.",
        "若是問題，請寫成「待回覆」下的標題或項目；否則請移走。",
    ),
    "more_strays": (
        "Other lines that are not readable as entries: {}.",
        "Autres lignes illisibles comme entrées : {}.",
        "另有 {} 行無法解讀為問題。",
    ),
    "see_all": (
        "`holdover questions` lists them.",
        "`holdover questions` les donne toutes.",
        "`holdover questions` 會全部列出。",
    ),
    "no_open_section": (
        '{} has text but no Open section. Line {}: "{}".',
        "{} a du texte mais aucune section Ouvertes. Ligne {} : « {} ».",
        "{} 有內容，但沒有「待回覆」區段。第 {} 行：「{}」。",
    ),
    "add_heading": (
        'Put "## Open" above its questions.',
        "Mettez « ## Ouvertes » au-dessus de ses questions.",
        "請在問題上方加上「## 待回覆」。",
    ),
    "conflict": (
        "{} has a merge conflict at line {}.",
        "{} a un conflit de fusion, ligne {}.",
        "{} 第 {} 行有合併衝突。",
    ),
    "conflict_copy": (
        "{} is a conflicting copy of the registry.",
        "{} est une copie en conflit du registre.",
        "{} 是問題清單的衝突副本。",
    ),
    "ambiguous_id": (
        "Two open questions are called {}.",
        "Deux questions ouvertes s'appellent {}.",
        "有兩個問題都叫 {}。",
    ),
    "left_behind": (
        "{} is gone, and has left open questions behind ({}), in {}.",
        "{} a disparu, et laisse des questions ouvertes ({}) dans {}.",
        "{} 已不存在，留下 {} 個未結案問題，位於 {}。",
    ),
    "run_repair": (
        "Run `holdover repair`.",
        "Lancez `holdover repair`.",
        "請執行 `holdover repair`。",
    ),
    "repair_from": (
        "If that was this project, run `holdover repair --from {}`. "
        "If not, settle them in `holdover inbox`, or delete that file.",
        "Si c'était ce projet, lancez `holdover repair --from {}`. "
        "Sinon, réglez-les dans `holdover inbox`, ou supprimez ce fichier.",
        "若那就是這個專案，請執行 `holdover repair --from {}`；否則請在 `holdover inbox` 處理，或刪除該檔案。",
    ),
    "other_file": (
        "{} looks like a registry, and is not read.",
        "{} ressemble à un registre, et n'est pas lu.",
        "{} 看起來是問題清單，但不會被讀取。",
    ),
    "merge_it": (
        "If it is a copy of this one, run `holdover repair --from {}`. If not, rename it.",
        "Si c'est une copie de celui-ci, lancez `holdover repair --from {}`. Sinon, renommez-le.",
        "若是這份清單的副本，請執行 `holdover repair --from {}`；否則請改名。",
    ),
    "name_it": (
        'To use it, set questions.file = "{}" in .claude/holdover.toml.',
        'Pour l\'utiliser, mettez questions.file = "{}" dans .claude/holdover.toml.',
        '要使用它，請在 .claude/holdover.toml 設定 questions.file = "{}"。',
    ),
    "deleted": (
        "{} is gone or empty, but MEMORY.md still counts open questions: {}.",
        "{} a disparu ou est vide, mais MEMORY.md compte encore des questions ouvertes : {}.",
        "{} 已消失或是空的，但 MEMORY.md 仍記有 {} 個未結案問題。",
    ),
    "restore_it": (
        "Restore it from a backup, or delete its line in MEMORY.md.",
        "Restaurez-le, ou supprimez sa ligne de MEMORY.md.",
        "請從備份還原，或刪除 MEMORY.md 中的那一行。",
    ),
    "none_in_sight": (
        "No open questions that can be shown.",
        "Aucune question ouverte qui puisse être affichée.",
        "沒有可顯示的問題。",
    ),
    "shortened": (
        "Details were left out; `holdover questions` has them all.",
        "Des détails sont omis ; `holdover questions` les donne tous.",
        "已省略細節，`holdover questions` 可看全文。",
    ),
    "cut": (
        "{} more, and the details, were left out; they are in {}",
        "{} autres, et les détails, sont omis ; voir {}",
        "另有 {} 題與細節未列出，請見 {}",
    ),
    "waiting": (
        "Holdover: questions from earlier sessions still wait for you: {}. They will follow this work.",
        "Holdover: des questions de sessions précédentes vous attendent : {}. Elles suivront ce travail.",
        "Holdover: 先前留下 {} 題等你回答，這項工作結束後會列出。",
    ),
    "recorded": (
        'Holdover: {} "{}" answered: {}',
        'Holdover: {} "{}" répondue : {}',
        "Holdover: {}「{}」已記錄回答：{}",
    ),
}


def phrase(key: str, language: str, *values: object) -> str:
    return PHRASES[key][LANGUAGES.index(language)].format(*values)


def phrase_in(language: str, key: str, *values: object) -> str:
    return phrase(key, language, *values)


def begins_with(text: str, key: str) -> bool:
    """Whether a stored value opens with that phrase, in any language."""
    return text.startswith(PHRASES[key])
