"""Runs, actions, their schema, and their encoding as arrays. Names and strings stop here."""
