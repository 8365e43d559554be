"""Superstep's probe. It runs inside the user's process and needs only the standard library."""
