"""What explains an action's numbers: linear laws, and forests with a line in each leaf."""
