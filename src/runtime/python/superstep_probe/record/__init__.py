"""Turns what a run does into events."""
