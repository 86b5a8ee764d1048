"""Models of an action's numbers.

`forest` has trees with a line in each leaf, and `local` fits the nearest cases. `ranges` scales the numbers.
"""
