"""Comparing learners and diagnosing experts."""
