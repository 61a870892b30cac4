"""How common an English stem is, whatever the workspace.

`common_stems.txt` has the stems of the lower-case words in the `o200k_base` vocabulary, in that
vocabulary's order, which follows frequency. `python -m tests.index.common_stems` makes it.
"""

STEMS_FILE = f"{__file__.rpartition('/')[0]}/common_stems.txt"


def common_stems() -> str:
    """One to a line, the most common first, and a line break before the first."""
    with open(STEMS_FILE, "rb", buffering=0) as stream:
        return "\n" + stream.read().decode()


def is_common(term: str) -> bool:
    return f"\n{term}\n" in common_stems()
