"""Clones and experts in an environment: recording, trials and teaching."""
