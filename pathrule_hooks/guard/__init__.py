"""Constraints, applied to tool calls and to diffs."""
