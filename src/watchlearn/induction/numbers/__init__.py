"""Rules for an action's numbers: linear laws, and conditions for each of a few levels."""
