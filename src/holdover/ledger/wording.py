"""What a person reads of claims, in English, French and Traditional Chinese."""

from dataclasses import dataclass

from holdover.ledger.snapshot import CannotTellError
from holdover.ledger.standing import ClaimState

_NAMED_FILES = 5

_ENGLISH = {
    # a claim's state, as a label
    "verified": "Verified",
    "failing": "Failing",
    "stale": "Stale",
    "unchecked": "Not rechecked",
    "unknown": "Unknown",
    "asserted": "Asserted, not run",
    "written": "Written by hand, not run",
    "labelled": "{label}: {text}",
    # and in full
    "why_failing": "FAILING, its last run exited {exit_code}",
    "why_stale": "STALE, its files have changed",
    "why_unchecked": "not rechecked since the code changed",
    "why_unknown": "unknown whether it holds",
    "more_files": "{files} and {number} more",
    "no_fingerprint": "no fingerprint of the code was recorded with it",
    "outside_git": "it was made in a git repository, and this folder is none",
    "git_refuses": "git refuses this repository for its dubious ownership; see safe.directory",
    "git_fails": "git cannot read this repository ({detail})",
    "unreadable": "{detail} cannot be read",
    "too_large": "there are too many files to compare, or they are too large",
    "hidden_status": "its command would exit 0 even if `{detail}` failed",
    # and counted
    "count_failing": "{number} failing",
    "count_unknown": "{number} unknown",
    "count_not_run": "{number} not run",
    # the report for a pull request
    "goal": "Goal",
    "done": "Done",
    "abandoned": "Abandoned",
    "unfinished": "Not finished",
    "next": "Next",
    "conflict": "The ledger has a merge conflict, so this report shows both sides.",
    "gaps_agent": "The agent finished with gaps. That was its own choice, not the user's.",
    "gaps_terminal": "The task was finished with gaps, from a terminal rather than by the agent.",
    "accepted_agent": "{gap} (accepted by the agent, as its own choice)",
    "accepted_terminal": "{gap} (accepted in a terminal)",
    "claims": "Claims",
    "no_claims": "Nothing has been checked yet.",
    "why": "Why",
    "command": "Command",
    "review": "Review",
    "verifier": "Verifier",
    "output": "End of its output",
    "last_run": "Last run",
    "reviewed": "Reviewed",
    "on_commit": "{when}, on commit {commit}",
    "on_uncommitted": "{when}, on commit {commit} plus uncommitted changes",
    "covers": "Covers",
    "gap": "Does not cover",
    "not_stated": "not stated",
    "replaces": "Takes the place of a command that exited {exit_code}",
    "retired": "Withdrawn claims",
    "deferred": "Deferred",
    "reason": "Reason",
    "open": "Still open",
    "waits_for": "Waits for the question",
    "decisions": "The user's decisions",
    "answer": "Answer",
    "relayed": "Answer, on the agent's word",
    "dropped": "Withdrawn by the user",
}
_FRENCH = {
    "verified": "Vérifié",
    "failing": "En échec",
    "stale": "Périmé",
    "unchecked": "Non revérifié",
    "unknown": "Indéterminé",
    "asserted": "Affirmé, sans exécution",
    "written": "Écrit à la main, sans exécution",
    "labelled": "{label} : {text}",
    "why_failing": "la dernière exécution a échoué, avec le code {exit_code}",
    "why_stale": "ses fichiers ont changé depuis",
    "why_unchecked": "le code a changé depuis",
    "why_unknown": "impossible de savoir si cela tient toujours",
    "more_files": "{files} et {number} de plus",
    "no_fingerprint": "aucune empreinte du code n'a été enregistrée",
    "outside_git": "la vérification a eu lieu dans un dépôt git, et ce dossier n'en est pas un",
    "git_refuses": "git refuse ce dépôt, qui appartient à quelqu'un d'autre ; voir safe.directory",
    "git_fails": "git ne peut pas lire ce dépôt ({detail})",
    "unreadable": "impossible de lire {detail}",
    "too_large": "les fichiers à comparer sont trop nombreux ou trop volumineux",
    "hidden_status": "la commande réussirait même si `{detail}` échouait",
    "count_failing": "{number} en échec",
    "count_unknown": "{number} d'état inconnu",
    "count_not_run": "{number} sans exécution",
    "goal": "Objectif",
    "done": "Terminé",
    "abandoned": "Abandonné",
    "unfinished": "En cours",
    "next": "Prochaine étape",
    "conflict": "Le journal contient un conflit de fusion : ce rapport montre les deux versions.",
    "gaps_agent": "L'agent a choisi seul de conclure malgré des lacunes.",
    "gaps_terminal": "Les lacunes ont été acceptées depuis un terminal, et non par l'agent.",
    "accepted_agent": "{gap} (lacune acceptée par l'agent, de son propre chef)",
    "accepted_terminal": "{gap} (lacune acceptée depuis un terminal)",
    "claims": "Vérifications",
    "no_claims": "Rien n'a encore été vérifié.",
    "why": "Motif",
    "command": "Commande",
    "review": "Relecture",
    "verifier": "Moyen de vérification",
    "output": "Fin de la sortie",
    "last_run": "Dernière exécution",
    "reviewed": "Date de la relecture",
    "on_commit": "{when}, sur le commit {commit}",
    "on_uncommitted": "{when}, sur le commit {commit} avec des modifications non commitées",
    "covers": "Couvre",
    "gap": "Ne couvre pas",
    "not_stated": "non précisé",
    "replaces": "Remplace une commande qui avait échoué avec le code {exit_code}",
    "retired": "Vérifications retirées",
    "deferred": "Points reportés",
    "reason": "Raison",
    "open": "Points en suspens",
    "waits_for": "Dépend de la question",
    "decisions": "Décisions de l'utilisateur",
    "answer": "Réponse",
    "relayed": "Réponse, selon l'agent",
    "dropped": "Question retirée par l'utilisateur",
}
_CHINESE = {
    "verified": "已驗證",
    "failing": "驗證失敗",
    "stale": "已過時",
    "unchecked": "未重新驗證",
    "unknown": "無法判斷",
    "asserted": "僅為陳述，未實際執行",
    "written": "手動寫入，未實際執行",
    "labelled": "{label}：{text}",
    "why_failing": "最近一次執行失敗，結束代碼為 {exit_code}",
    "why_stale": "相關檔案已變更",
    "why_unchecked": "程式碼已變更",
    "why_unknown": "無法判斷是否仍然成立",
    "more_files": "{files} 及另外 {number} 個",
    "no_fingerprint": "當時沒有記錄程式碼的指紋",
    "outside_git": "當時是在 git 儲存庫中驗證，但這個資料夾不是儲存庫",
    "git_refuses": "這個儲存庫屬於其他使用者，git 拒絕讀取；請見 safe.directory",
    "git_fails": "git 無法讀取這個儲存庫（{detail}）",
    "unreadable": "無法讀取 {detail}",
    "too_large": "要比對的檔案太多或太大",
    "hidden_status": "即使 `{detail}` 失敗，這個指令仍會回報成功",
    "count_failing": "{number} 項失敗",
    "count_unknown": "{number} 項無法判斷",
    "count_not_run": "{number} 項未實際執行",
    "goal": "目標",
    "done": "已完成",
    "abandoned": "已放棄",
    "unfinished": "尚未完成",
    "next": "下一步",
    "conflict": "任務帳本有合併衝突，這份報告會同時列出雙方的內容。",
    "gaps_agent": "agent 在仍有缺口的情況下結案。這是它自己的決定，不是使用者的決定。",
    "gaps_terminal": "這項任務在仍有缺口的情況下從終端機結案，並非由 agent 決定。",
    "accepted_agent": "{gap}（agent 自行決定接受）",
    "accepted_terminal": "{gap}（已在終端機接受）",
    "claims": "驗證項目",
    "no_claims": "目前還沒有任何驗證。",
    "why": "說明",
    "command": "指令",
    "review": "檢視內容",
    "verifier": "驗證方式",
    "output": "輸出結尾",
    "last_run": "最近一次執行",
    "reviewed": "檢視時間",
    "on_commit": "{when}，提交 {commit}",
    "on_uncommitted": "{when}，提交 {commit}，另有未提交的變更",
    "covers": "涵蓋範圍",
    "gap": "未涵蓋",
    "not_stated": "未說明",
    "replaces": "取代了先前以代碼 {exit_code} 失敗的指令",
    "retired": "已撤回的驗證項目",
    "deferred": "延後處理",
    "reason": "原因",
    "open": "尚未解決",
    "waits_for": "等待此問題結案",
    "decisions": "使用者的決定",
    "answer": "回答",
    "relayed": "回答（由 agent 轉述）",
    "dropped": "使用者已撤回",
}
CATALOGUES = {"en": _ENGLISH, "fr": _FRENCH, "zh-TW": _CHINESE}


@dataclass(frozen=True)
class Wording:
    language: str

    def __call__(self, key: str, **blanks: object) -> str:
        return CATALOGUES[self.language][key].format(**blanks)

    def labelled(self, key: str, text: str) -> str:
        return self("labelled", label=self(key), text=text)

    def cause(self, error: CannotTellError) -> str:
        return self(error.cause, detail=error.detail)

    def doubt(self, state: ClaimState) -> str:
        """Why the claim cannot be taken to hold on this code. Empty if there is no reason."""
        if state.failures:
            return self("why_failing", exit_code=state.failures[0].failed_run.exit_code)
        if state.unknown:
            return self.labelled("why_unknown", self.cause(state.unknown))
        if state.kind not in ("stale", "unchecked"):
            return ""
        if not state.changed:
            return self(f"why_{state.kind}")
        files = ", ".join(state.changed[:_NAMED_FILES])
        if len(state.changed) > _NAMED_FILES:
            files = self("more_files", files=files, number=len(state.changed) - _NAMED_FILES)
        return self.labelled(f"why_{state.kind}", files)


ENGLISH = Wording("en")  # the agent reads English
