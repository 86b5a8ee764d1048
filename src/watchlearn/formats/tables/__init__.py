"""Cells into runs: the roles and kinds of columns, and which rows make up a run."""
