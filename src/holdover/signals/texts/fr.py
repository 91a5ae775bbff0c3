TEXTS = {
    "questions": "{project} : {number} nouvelles questions vous attendent. Lancez "
    "`holdover inbox`, ou consultez {registry}",
    "questions_one": "{project} : une nouvelle question vous attend. Lancez `holdover inbox`, ou "
    "consultez {registry}",
    "task_done": "{project} : une tâche est terminée. `holdover digest` en dit plus.",
    "gave_up": "{project} : `holdover run` s'est arrêté et a besoin de vous. `holdover digest` "
    "dit pourquoi.",
    "task_done_title": "{project} : la tâche {task} est terminée",
    "gave_up_title": "{project} : holdover run s'est arrêté",
    "see_digest": "`holdover digest` en dit plus.",
    "expected": "Ce qui est attendu de vous : {expected}",
    "recommended": "Recommandation : {recommendation}",
    "if_unanswered": "Sans réponse de votre part : {consequence}",
    "accept": "Suivre la recommandation",
    "no_buttons": "Pour répondre, lancez `holdover inbox` sur votre ordinateur.",
    "other_answers": "Pour toute autre réponse, lancez `holdover inbox` sur votre ordinateur.",
    "sent_again": "Nouvel envoi : aucune réponse n'a été relevée pendant plus de {hours} heures. "
    "Si vous aviez répondu, appuyez de nouveau sur le bouton.",
    "test": "Ceci est un test. Les nouvelles questions, les tâches terminées et les exécutions "
    "arrêtées vous seront signalées ici.",
    "listening": "En attente des réponses de votre téléphone, pour tous les projets. Ctrl-C pour "
    "arrêter.",
    "reconnecting": "Écoute impossible : {cause}. Nouvel essai en cours.",
    "recorded": "{project} : {id} {question} → {answer}",
    "not_collected": "les réponses de votre téléphone n'ont pas pu être relevées : {cause}",
}
