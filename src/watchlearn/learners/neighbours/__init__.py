"""The papers' learner: retrieve the most similar cases, and let them vote."""
