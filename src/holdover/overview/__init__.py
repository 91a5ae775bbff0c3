"""What joins the features."""
