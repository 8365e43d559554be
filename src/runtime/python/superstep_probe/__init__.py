"""Superstep's probe, which runs inside the user's process and needs only the standard library."""
