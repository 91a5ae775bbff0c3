"""What a person reads from `holdover run`."""
