"""All that the probe knows of LangGraph's private parts. `hooks` checks their shape and is the only way in."""
