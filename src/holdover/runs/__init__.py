"""The record of how each session ended, and of each lane's `holdover run`."""
