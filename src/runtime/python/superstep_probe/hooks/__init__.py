"""The wrappers through which LangGraph calls the probe."""
