"""Text as terms and as tokens."""
