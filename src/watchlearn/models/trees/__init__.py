"""Decision trees as arrays, and how they are grown."""
