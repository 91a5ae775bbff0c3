"""What joins the features: one read-only picture of a project, and the views of it."""
