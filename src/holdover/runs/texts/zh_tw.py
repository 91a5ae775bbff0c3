TEXTS = {
    "api_error": "{detail}",
    "usage_limit": "已達用量上限：{detail}",
    "max_turns": "已達 --max-turns 的上限",
    "interrupted": "在回合進行到一半時結束",
    "unseen": "holdover run 在指令結束前被強制終止",
    "signal": "被 {detail} 訊號中止",
    "exit_code": "指令以結束碼 {detail} 結束",
    "not_started": "無法啟動指令：{detail}",
    "gate": "修改仍在等待你的核准",
    "cap": "已達每日上限（--max-runs {detail}），但仍有工作未完成",
}
