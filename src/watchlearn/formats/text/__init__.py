"""Bytes into cells."""
