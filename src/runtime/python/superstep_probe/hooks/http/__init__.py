"""Wrappers for the HTTP libraries, each at the place where one request goes to the network."""
