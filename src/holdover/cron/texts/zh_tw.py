TEXTS = {
    "would_run": "將會執行指令：{work}。",
    "would_wait": "不會啟動任何指令：{obstacle}。",
    "would_put_off": "不會啟動任何指令：{work}，但{obstacle}。",
    # Why there is work
    "forced": "指定了 --force",
    "first_time": "這個指令還沒在這裡執行過",
    "answered": "你已回覆 {ids}",
    "ledger_changed": "任務帳本有變動",
    "path_changed": "{path} 有變動",
    "goes_on": "上次執行有進展，但任務尚未結束",
    "retry": "上次執行沒有完成",
    "unseen": "上一個 holdover run 被強制終止，它的指令可能還有工作沒做完",
    # Why nothing starts
    "no_work": "沒有工作要做",
    "busy": "這條工作線已有另一次執行正在進行",
    "person_at_work": "你在這個資料夾的工作階段最近 {minutes} 分鐘內仍有活動",
    "gave_up": "失敗次數過多（--force 可再試一次）",
    "pausing": "要到 {time} 才會重試",
    "at_cap": "今天的執行次數已達 --max-runs {cap}",
    # After a run
    "not_started": (
        "holdover run：無法啟動 {cause}\n提示：請提供程式的完整路徑，或在 crontab 中設定 PATH"
    ),
    "tries_later": "holdover run：將於 {time} 重試。",
    "not_forced": "holdover run：這條工作線已有另一次執行正在進行，因此沒有啟動指令。",
    "no_hooks": (
        "holdover run：這個資料夾沒有執行我們的任何 hook。\n"
        "提示：若 `holdover doctor` 找不到 hook，請執行 `holdover install --local`"
    ),
    "gives_up": (
        "holdover run：連續失敗 {number} 次，已停止重試。最後一次：{cause}\n"
        "收到回答、任務帳本或指令有變動，或加上 --force 時，才會再次執行。"
    ),
    "not_for_agents": "`holdover run` 供 cron 或終端機使用，不能在 Claude Code 的 shell 中執行。",
    "not_for_agents_hint": "請直接執行該指令；--dry-run 在這裡仍可使用",
}
