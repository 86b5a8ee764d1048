"""Runs, actions, their schema, and their encoding as arrays."""
