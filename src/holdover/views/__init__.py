"""One typed picture of a project. Status, digest and the reports only format it."""
