"""Instruction files and notes as a source of items, read where they are."""
