"""Finding a program that explains the recorded actions."""
