"""Changing knowledge: writing, approval, import, compile and upkeep."""
