"""The default learner. It searches for what the expert remembers, and answers by a program or by trees."""
