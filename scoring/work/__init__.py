"""What workers do for runs."""
