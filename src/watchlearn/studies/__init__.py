"""The demo and the two papers' experiments. They reach runs, learners and clones by public names only."""
