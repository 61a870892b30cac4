"""What each context has, and every transition of that."""
