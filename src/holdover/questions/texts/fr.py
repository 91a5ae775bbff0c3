"""What a person reads of the questions, in French."""

TEXTS = {
    # What the registry stores. See FORMER_TEXTS before changing one.
    "title": "Questions pour l'utilisateur",
    "intro": (
        "Une question reste ouverte tant qu'elle n'a pas de réponse et que son critère n'est pas "
        "prouvé. Aucune n'expire."
    ),
    "count": "{number} en attente",
    "colon": " : ",
    "none": "_(aucune)_",
    "chat": "tapée dans le chat",
    "terminal": "donnée dans un terminal",
    "phone": "donnée sur un téléphone",
    "relayed": "relayée par l'agent",
    "dialog": "donnée dans la boîte de dialogue",
    "prompt": "donnée dans le prompt d'une exécution sans surveillance",
    "asserted": "affirmée, non exécutée",
    # A question
    "recommended": "recommandée",
    "overdue": "EN RETARD",
    "claims_settled": "son texte indique qu'elle est résolue",
    "also": "aussi posée sous {twins}",
    "today": "aujourd'hui",
    "yesterday": "hier",
    "days": "il y a {number} jours",
    "years": "il y a {number} ans",
    "main": "principale",
    "ambiguous": "jour ou mois en premier ? Écrivez AAAA-MM-JJ",
    "incomplete": "Incomplète (ligne {line}), il manque : {fields}",
    "is_waiting": "Ouverte : elle attend la réponse de l'utilisateur.",
    "is_answered": "Réponse reçue : il reste à l'appliquer, puis à fermer la question.",
    "is_proved": "Fermée.",
    "is_withdrawn": "Retirée par l'utilisateur.",
    # The block
    "heading": "Questions pour vous ({number})",
    "how": (
        "Pour répondre, tapez « {id}: un numéro ou votre réponse » dans le chat, ou lancez "
        "`holdover inbox` dans un terminal."
    ),
    "earlier_ones": "Toujours ouvertes, déjà affichées : {number} ({ids}).",
    "agents_word": "Réglées sur la parole de l'agent",
    "reopen": "En cas d'erreur, rouvrez la question : holdover ask --id {id}",
    "unproved": "Réponses en attente de la preuve de l'agent : {number}.",
    "other_lanes": "Dans les autres voies : {number}.",
    "other_projects": (
        "Pour d'autres projets qui partagent ce dossier de mémoire : {number}. `holdover inbox` "
        "les affiche."
    ),
    "shortened": "Des détails sont omis ; `holdover questions` les affiche tous.",
    "cut": "Les détails sont omis, ainsi que d'autres questions ({number}) ; voir {path}",
    "waiting": (
        "Holdover: des questions de sessions précédentes vous attendent : {number}. Elles seront "
        "affichées après ce travail."
    ),
    "no_questions": "Aucune question ouverte.",
    "none_in_sight": "Aucune question ouverte ne peut être affichée.",
    "no_answered": "Aucune question n'a reçu de réponse.",
    "not_proved": "pas encore",
    # Answering
    "recorded": "Holdover: réponse à {id} « {question} » : {answer}",
    "answered_as": "Réponse à {id} : {answer}",
    "dropped": "{id} est retirée.",
    "until_proved": "Elle reste ouverte jusqu'à ce que ceci soit prouvé : {criterion}",
    "not_recorded": "rien n'a été enregistré pour {id}. {why}",
    "not_as_shown": (
        "Elle a changé depuis que vous l'avez vue. Répondez à sa version actuelle :\n{question}"
    ),
    "not_an_answer": (
        "Holdover : rien n'a été enregistré pour {id} « {question} ». Pour y répondre, envoyez "
        "« {id}: … » dans un message à part."
    ),
    "no_approval": (
        "Holdover : cela ne répond pas à {id} et n'approuve rien. Pour répondre, tapez « {id}: "
        "… » ; pour approuver, ne citez pas {id}."
    ),
    "not_yet": "votre réponse à {ids} n'est pas encore enregistrée.",
    "no_such": "Il n'y a pas de question {id}.",
    "see_list": "`holdover questions` liste les questions ouvertes",
    "is_closed": "{id} est déjà fermée.",
    "has_changed": "{id} a été modifiée ou supprimée entre-temps.",
    "reopens": "`holdover ask --id {id}` la rouvre",
    "belongs_to": "{id} appartient à {project}.",
    "answer_there": "répondez depuis ce projet, ou avec `holdover inbox`",
    "no_advice": "{id} n'a pas de recommandation.",
    "own_words": "donnez un numéro, ou répondez avec vos propres mots",
    "later": "Plus tard",
    "you_decide": "Laisser l'agent décider",
    # The inbox
    "inbox_keys": (
        "Questions : {number}. Tapez un numéro ou votre réponse. Entrée pour passer ; /back, "
        "/withdraw RAISON, /quit."
    ),
    "your_answer": "Votre réponse",
    "arrows": "↑↓ pour choisir, ou tapez",
    "accept": "Accepter la recommandation",
    "read_plan": "Lire le plan",
    "skip": "Passer",
    "back": "Revenir",
    "drop": "Retirer cette question sans y répondre (ajoutez la raison)",
    "quit": "Quitter",
    "needs_reason": (
        "Pour retirer une question, donnez la raison : /withdraw la fonctionnalité est annulée"
    ),
    "no_command": (
        "{typed} n'est pas une commande, et rien n'a été enregistré. Les commandes sont : "
        "{commands}."
    ),
    "if_an_answer": "Si c'était votre réponse, mettez-la entre guillemets.",
    "no_plan": "{id} n'a pas de plan.",
    "tally": "Questions réglées : {settled}. Encore ouvertes : {left}.",
    # Why a question may be out of sight, and the cure
    "stray": "{path}, ligne {line}, ne se lit pas comme une entrée : « {text} ».",
    "make_entry": (
        "Si c'est une question, faites-en un titre ou une puce sous « Ouvertes » ; sinon, "
        "déplacez ce texte."
    ),
    "more_strays": "Autres lignes qui ne se lisent pas comme des entrées : {number}.",
    "see_all": "`holdover questions` les affiche toutes.",
    "no_open_section": (
        "{path} contient du texte, mais aucune section « Ouvertes ». Ligne {line} : « {text} »."
    ),
    "add_heading": "Mettez « ## Ouvertes » au-dessus de ses questions.",
    "conflict": "{path} contient un conflit de fusion, ligne {line}.",
    "conflict_copy": "{path} est une copie du registre, issue d'un conflit de synchronisation.",
    "stale": "{path} n'est pas à jour : son archive a déjà fermé {ids}.",
    "ambiguous_id": "Deux questions ouvertes portent le numéro {id}.",
    "left_behind": "{folder} a disparu, et laisse des questions ouvertes ({number}) dans {path}.",
    "run_repair": "Lancez `holdover repair`.",
    "repair_from": (
        "Si c'était ce projet, lancez `holdover repair --from {folder}`. Sinon, réglez-les dans "
        "`holdover inbox`, ou supprimez ce fichier."
    ),
    "other_file": "{path} ressemble à un registre, et n'est pas lu.",
    "merge_it": (
        "Si c'est une copie de celui-ci, lancez `holdover repair --from {path}`. Sinon, "
        "renommez-le."
    ),
    "name_it": 'Pour l\'utiliser, mettez questions.file = "{name}" dans .claude/holdover.toml.',
    "deleted": (
        "{path} a disparu ou est vide, mais MEMORY.md compte encore des questions ouvertes : "
        "{number}."
    ),
    "restore_it": "Restaurez-le depuis une sauvegarde, ou supprimez sa ligne dans MEMORY.md.",
}
