"""Reads a prompt: who sent it, which questions it answers, and what it means for the flag."""
