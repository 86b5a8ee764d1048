"""What alike means."""
