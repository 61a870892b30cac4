"""Picking out the sentences that a person typed, from a prompt that may have pasted text too."""

import re
from dataclasses import dataclass

# People put their own words before or after what they paste, so only a prompt's ends are read.
_HEAD_LENGTH, _TAIL_LENGTH = 1500, 500
_SENTENCES_AT_EACH_END = 4
_FILLERS = frozenset(
    """
    please pls plz but and so also ok okay hey hmm ugh oh wait actually just fyi btw wtf
    seriously porfa pero y oye aqui aca nosotros
    """.split()
)
_ASIDES = ("fyi", "btw")
_PLAIN_CHARACTERS = str.maketrans("áéíóúüñ“”«»¿¡", 'aeiouun""""  ', "'’")
_PAUSES = str.maketrans(dict.fromkeys(",;:()—–…", " , "))
_STOPS = ".!?"
_LOG_LEVELS = ("error", "warn", "warning", "info", "debug", "hint")
_TICKET = re.compile(r"^\[[A-Z]+-\d+\] ")


@dataclass(frozen=True)
class Sentence:
    # Lower-case words with a comma around each clause: " , no , we use pnpm , ".
    text: str
    is_question: bool
    # Whether it has "fyi" or "btw", which `text` may leave out.
    is_aside: bool = False


def all_typed_sentences(prompt: str) -> list[Sentence]:
    """Return the sentences that the person wrote."""
    return [sentence for line in _typed_lines(prompt) for sentence in _sentences_in(line)]


def typed_sentences(prompt: str) -> list[Sentence]:
    """Return the first and last few sentences that the person wrote."""
    found = all_typed_sentences(prompt)
    first, rest = found[:_SENTENCES_AT_EACH_END], found[_SENTENCES_AT_EACH_END:]
    return first + rest[-_SENTENCES_AT_EACH_END:]


def _typed_lines(prompt: str) -> list[str]:
    """Return, in lower case, the lines that are not code, logs, quotations or a client's markup."""
    if prompt.startswith("<") and prompt[-200:].rstrip().endswith(">"):
        return []
    if len(prompt) <= _HEAD_LENGTH + _TAIL_LENGTH:
        prose = _split_at_fences(prompt)[::2]
    else:
        tail = prompt[-_TAIL_LENGTH:]
        # The tail starts at its first whole line, or within one long paragraph at a sentence.
        tail = tail.partition("\n" if "\n" in tail.rstrip() else ". ")[2]
        # An odd number of fences in the tail means that it starts inside one.
        first_prose = tail.count("```") % 2
        prose = _split_at_fences(prompt[:_HEAD_LENGTH])[::2]
        prose += _split_at_fences(tail)[first_prose::2]
    lines = [_TICKET.sub("", line) for text in prose for line in text.split("\n")]
    return [line.lower() for line in lines if _is_typed(line)]


def _split_at_fences(text: str) -> list[str]:
    """Return prose and code in turn. A prompt is no Markdown: a fence may open within a line."""
    return text.replace("~~~", "```").split("```")


def _is_typed(line: str) -> bool:
    if not line.strip() or line.startswith(("    ", "\t")) or line.endswith((";", "{", "}")):
        return False
    first = line.split(maxsplit=1)[0]
    is_markup = first[0] in ">#$/<[{+@|"
    is_timestamp = first[0].isdigit() and len(first) > 4
    # "Debug the import" opens a sentence, where "DEBUG" and "Error:" open a line of a log.
    is_plain_word = first.istitle() and first.isalpha()
    is_log_level = first.lower().rstrip(":").endswith(_LOG_LEVELS) and not is_plain_word
    is_source_location = first.count(":") > 1
    return not (is_markup or is_timestamp or is_log_level or is_source_location)


def _sentences_in(line: str) -> list[Sentence]:
    text = line.replace("por favor", "porfa").translate(_PLAIN_CHARACTERS)
    for quote in '`"':
        text = " it ".join(text.split(quote)[::2])
    sentences = []
    words, is_aside = [","], False
    for token in (*text.translate(_PAUSES).split(), "."):
        word = "," if token == "-" else token.rstrip(_STOPS).strip("*")
        is_padding = words[-1] == "," and (word == "," or word in _FILLERS)
        is_aside = is_aside or word in _ASIDES
        if word == words[-1] == "no":
            words.append(",")
        if word and not is_padding:
            words.append(word)
        if token[-1] in _STOPS and len(words) > 1:
            clauses = f" {' '.join(words).rstrip(' ,')} , "
            sentences.append(Sentence(clauses, "?" in token, is_aside))
            words, is_aside = [","], False
    return sentences
