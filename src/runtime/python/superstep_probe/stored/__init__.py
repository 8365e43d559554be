"""Reads a stored thread through the user's own graph and saver, as src/runtime/stored-protocol.ts describes."""
