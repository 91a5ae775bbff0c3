TEXTS = {
    "api_error": "{detail}",
    "usage_limit": "limite d'utilisation : {detail}",
    "max_turns": "la limite --max-turns a été atteinte",
    "interrupted": "arrêt au milieu d'un tour",
    "unseen": "holdover run a été tué avant la fin de la commande",
    "signal": "arrêt par le signal {detail}",
    "exit_code": "la commande s'est terminée avec le code {detail}",
    "time_limit": "la durée limite a été atteinte",
    "unexplained": "Claude Code s'est terminé avec le code {detail}, sans en indiquer la cause",
    "no_hooks": "Claude Code a tourné sans les hooks de Holdover (code de sortie {detail})",
    "not_started": "la commande n'a pas pu démarrer : {detail}",
    "gate": "ses modifications demandaient votre accord",
    "cap": "le plafond du jour est atteint (--max-runs {detail}), et il reste du travail",
    "cap_before_answer": (
        "votre réponse attend demain : le plafond du jour est atteint (--max-runs {detail})"
    ),
}
