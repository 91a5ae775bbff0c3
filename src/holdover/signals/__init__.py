"""Tells someone who is away what needs them, and takes their answers from a phone."""
