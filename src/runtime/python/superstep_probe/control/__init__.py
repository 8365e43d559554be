"""Stops, edits and rewinds a run for the debugger."""
