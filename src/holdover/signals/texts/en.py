TEXTS = {
    "questions": "{project}: {number} new questions wait for you. Run `holdover inbox`, or see "
    "{registry}",
    "questions_one": "{project}: a new question waits for you. Run `holdover inbox`, or see "
    "{registry}",
    "task_done": "{project}: a task is done. `holdover digest` tells more.",
    "gave_up": "{project}: `holdover run` has stopped, and needs you. `holdover digest` tells why.",
    "task_done_title": "{project}: {task} is done",
    "gave_up_title": "{project}: holdover run has stopped",
    "see_digest": "`holdover digest` tells more.",
    "expected": "Needed from you: {expected}",
    "recommended": "Recommended: {recommendation}",
    "if_unanswered": "If you do not answer: {consequence}",
    "accept": "As recommended",
    "no_buttons": "To answer, run `holdover inbox` on your computer.",
    "other_answers": "For any other answer, run `holdover inbox` on your computer.",
    "sent_again": "Sent again: no taps were collected for over {hours} hours. If you have "
    "answered, please tap once more.",
    "test": "This is a test. You will hear here of new questions, finished tasks, and runs that "
    "have stopped.",
    "listening": "Waiting for answers from your phone, for all projects. Ctrl-C stops.",
    "reconnecting": "Cannot listen: {cause}. Trying again.",
    "recorded": "{project}: {id} {question} → {answer}",
    "not_collected": "taps from your phone could not be collected: {cause}",
}
