"""Turns the program's values into nodes of the protocol, and back."""
