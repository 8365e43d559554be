"""All that the probe knows of LangGraph's private parts. `hooks.install` checks their shape first."""
