"""Options of any learner, each a recipe around another."""
