"""`holdover run`: starts the user's command when there is work, and keeps it in bounds."""
