"""The learner `program`: a person's cues and rules, with the runs as their cases."""
