"""Unattended work: a job's states, running it, the record of runs, and the phone."""
