"""Models of an action's numbers: forests with a line in each leaf, and lines through the nearest cases."""
