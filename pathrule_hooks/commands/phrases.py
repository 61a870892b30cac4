"""Figures in words, for the commands that must give them alike."""

from collections.abc import Mapping

from pathrule_hooks.plurals import counted
from pathrule_hooks.reports.missed import SourceCounts


def counts_in_words(numbers: Mapping[str, int]) -> str:
    """Return the counts that are not 0 as a list, such as "2 rules, 1 skill and 3 docs"."""
    phrases = [counted(number, noun) for noun, number in numbers.items() if number]
    return " and ".join(filter(None, [", ".join(phrases[:-1]), *phrases[-1:]]))


def sources_in_words(counts: SourceCounts) -> str:
    numbers = {
        "instruction file": counts.instruction_files,
        "optional rule": counts.on_request_rules,
        "skill": counts.skills,
        "note": counts.notes,
        "doc": counts.docs,
    }
    active = counts_in_words(numbers) or "nothing to send"
    if counts.inactive:
        return f"{active}, apart from {counts.inactive:,} empty, unfinished or retired"
    return active


def missed_in_words(client_title: str, tokens: int, files: int) -> str:
    if not files:
        return f"{client_title} would miss no rules"
    rules = f"{counted(tokens, 'token')} of rules in {counted(files, 'file')}"
    return f"{client_title} would miss {rules}"
