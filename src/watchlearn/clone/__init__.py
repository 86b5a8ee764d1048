"""What users hold: `Learner`, `Clone`, `Player`, the policy and the clone file."""
