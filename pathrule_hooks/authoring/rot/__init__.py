"""Paths that knowledge names, and that have since moved or gone."""
