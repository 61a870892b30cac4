"""Putting the hooks in place, and checking that they work."""
