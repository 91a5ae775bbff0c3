TEXTS = {
    "opened": "verrou ouvert.",
    "opened_for": "verrou ouvert, pour l'option {options} seulement.",
    "near_miss": "les modifications restent retenues. Tapez {word} seul pour approuver.",
    "near_miss_with_options": (
        'les modifications restent retenues. Tapez {word} seul pour approuver, ou "option '
        '{label}" pour choisir.'
    ),
    "to_approve": "{why}. Tapez {word} pour approuver.",
    "why_request": "c'est lu comme une nouvelle demande, donc les modifications sont retenues",
    "why_denied": "une écriture a été retenue",
    "why_scheduled": "le travail planifié trouvera ses modifications retenues",
    "why_wrap_up": "vous terminez avec une demande non approuvée",
    "why_cron_text": "le texte d'un prompt planifié ne peut pas approuver",
    "was_scheduled": (
        "ce prompt n'était pas le vôtre et n'approuve rien. Les modifications sont de nouveau "
        "retenues."
    ),
    "forked": ("la session d'origine a une demande que vous n'avez pas approuvée. Celle-ci aussi."),
    "cleared": (
        "après le compactage, les modifications ne sont plus retenues. Votre demande reste "
        "non approuvée."
    ),
    "kept": "les modifications restent retenues après le compactage.",
    "left_over": "{file} était resté, et a été supprimé. Cela n'approuve rien.",
    "too_long": (
        "un prompt aussi long n'est lu ni comme accord ni comme réponse. Envoyez-les à part."
    ),
    "ask_to_run": (
        "les modifications sont retenues, et rien ne dit que `{command}` ne fait que lire. "
        "Oui n'exécute que cet appel."
    ),
    "held_in": "Modifications retenues dans la session {session}.",
    "open_now": "Le verrou est ouvert.",
    "open_in": "Le verrou est ouvert dans la session {session}.",
    "was_open": "Le verrou était déjà ouvert.",
    "only_ended": (
        "Aucune session en cours n'est retenue. Une session terminée le reste pour sa reprise "
        "; pour la dernière :"
    ),
    "cannot_hold": 'Le mode du verrou est "off" : rien ne peut être retenu.',
    "upgrade": (
        "vos hooks viennent d'une version antérieure, et fonctionnent. "
        "`{command}` ajoute les nouveaux."
    ),
}
