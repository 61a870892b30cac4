"""A number with its noun, for messages to people."""

import re


def plural(number: int, noun: str) -> str:
    """Return a regular noun in the form that goes with this number."""
    return noun if number == 1 else re.sub(r"(?<![aeiou])y$", "ie", noun) + "s"


def counted(number: int, noun: str) -> str:
    """Return a number with its noun, such as "1 item" or "1,200 memories"."""
    return f"{number:,} {plural(number, noun)}"
