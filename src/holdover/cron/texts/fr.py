TEXTS = {
    "would_run": "La commande serait lancée : {work}.",
    "would_wait": "Rien ne serait lancé : {obstacle}.",
    "would_put_off": "Rien ne serait lancé : {work}, mais {obstacle}.",
    # Why there is work
    "forced": "--force a été donné",
    "first_time": "cette commande n'a jamais tourné ici",
    "answered": "vous avez tranché {ids}",
    "ledger_changed": "un journal a changé",
    "path_changed": "{path} a changé",
    "goes_on": "la dernière exécution a changé quelque chose sans terminer la tâche",
    "retry": "la dernière exécution n'a pas abouti",
    "unseen": "le dernier holdover run a été tué, et sa commande a pu laisser du travail",
    # Why nothing starts
    "no_work": "il n'y a rien à faire",
    "busy": "une autre exécution de cette voie est en cours",
    "person_at_work": "votre session dans ce dossier a été active ces {minutes} dernières minutes",
    "gave_up": "il y a eu trop d'échecs (--force réessaie)",
    "pausing": "le prochain essai est à {time}",
    "at_cap": "les exécutions du jour ont atteint --max-runs {cap}",
    # After a run
    "not_started": (
        "holdover run : impossible de lancer {cause}\n"
        "conseil : donnez le chemin complet du programme, ou définissez PATH dans la crontab"
    ),
    "tries_later": "holdover run : le prochain essai est à {time}.",
    "not_forced": (
        "holdover run : rien n'a été lancé, car une exécution de cette voie est en cours."
    ),
    "no_hooks": (
        "holdover run : aucun de nos hooks n'a tourné dans ce dossier.\n"
        "conseil : si `holdover doctor` n'en trouve pas, lancez `holdover install --local`"
    ),
    "gives_up": (
        "holdover run : abandon après {number} échecs de suite. Le dernier : {cause}\n"
        "Reprise après une réponse, un changement du journal ou de la commande, ou avec --force."
    ),
    "not_for_agents": (
        "`holdover run` se lance depuis cron ou votre terminal, pas depuis le shell de Claude Code."
    ),
    "not_for_agents_hint": "lancez la commande elle-même ; --dry-run fonctionne ici",
}
