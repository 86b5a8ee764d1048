"""Logs into runs, and runs into logs."""
