"""Snowball's English stemmer. For a prompt's few words, loading the library takes far longer."""

_VOWELS = "aeiouy"
_IRREGULAR = {"skis": "ski", "skies": "sky", "idly": "idl", "gently": "gentl", "ugly": "ugli"}
_IRREGULAR |= {"early": "earli", "only": "onli", "singly": "singl"}
_UNCHANGED = ("sky", "news", "howe", "atlas", "cosmos", "bias", "andes")
_PREFIXES = ("gener", "commun", "arsen", "past", "univers", "later", "emerg", "organ", "inter")
_DOUBLES = ("bb", "dd", "ff", "gg", "mm", "nn", "pp", "rr", "tt")
# Each step takes the longest ending that it has, and no other.
_DERIVED = {
    "ational": "ate",
    "ization": "ize",
    "fulness": "ful",
    "ousness": "ous",
    "iveness": "ive",
    "tional": "tion",
    "biliti": "ble",
    "lessli": "less",
    "entli": "ent",
    "ation": "ate",
    "alism": "al",
    "aliti": "al",
    "ousli": "ous",
    "iviti": "ive",
    "fulli": "ful",
    "ogist": "og",
    "enci": "ence",
    "anci": "ance",
    "abli": "able",
    "izer": "ize",
    "ator": "ate",
    "alli": "al",
    "bli": "ble",
    "ogi": "og",
    "li": "",
}
_ADJECTIVAL = {
    "ational": "ate",
    "tional": "tion",
    "alize": "al",
    "icate": "ic",
    "iciti": "ic",
    "ative": "",
    "ical": "ic",
    "ness": "",
    "ful": "",
}
_RESIDUAL = (
    *("ement", "ance", "ence", "able", "ible", "ment", "ant", "ent", "ism"),
    *("ate", "iti", "ous", "ive", "ize", "ion", "al", "er", "ic"),
)
# The letters of which one must come just before an ending.
_AFTER = {"ogi": "l", "li": "cdeghkmnrt", "ion": "st"}


def stem_english(word: str) -> str:
    if len(word) < 3 or word in _UNCHANGED or word in _IRREGULAR:
        return _IRREGULAR.get(word, word)
    if "y" in word:
        word = _with_consonant_ys(word)
    # Most endings only come off within the first region, and the rest within the second.
    first = next((len(p) for p in _PREFIXES if word.startswith(p)), 0) or _region(word, 0)
    second = _region(word, first)
    word = _without_tense(_singular(word), first)
    if word[-1] in "yY" and len(word) > 2 and word[-2] not in _VOWELS:
        word = word[:-1] + "i"
    if ending := _ending(word, tuple(_DERIVED), first):
        word = word[: -len(ending)] + _DERIVED[ending]
    if ending := _ending(word, tuple(_ADJECTIVAL), second if word.endswith("ative") else first):
        word = word[: -len(ending)] + _ADJECTIVAL[ending]
    word = word.removesuffix(_ending(word, _RESIDUAL, second))
    last = len(word) - 1
    is_silent = word[-1] == "e" and (last >= second or (last >= first and not _is_short(word[:-1])))
    return (word[:-1] if is_silent or (word[-2:] == "ll" and last >= second) else word).lower()


def _with_consonant_ys(word: str) -> str:
    marked = ""
    for letter in word:
        marked += "Y" if letter == "y" and marked[-1:] in _VOWELS else letter
    return marked


def _region(word: str, start: int) -> int:
    """Just past the first consonant that follows a vowel."""
    for at in range(start + 1, len(word)):
        if word[at] not in _VOWELS and word[at - 1] in _VOWELS:
            return at + 1
    return len(word)


def _singular(word: str) -> str:
    if word.endswith("sses"):
        return word[:-2]
    if word.endswith(("ied", "ies")):
        return word[: -2 if len(word) > 4 else -1]
    is_plural = word[-1] == "s" and word[-2] not in "us" and _has_vowel(word[:-2])
    return word[:-1] if is_plural else word


def _without_tense(word: str, region: int) -> str:
    ending = _ending(word, ("eedly", "ingly", "edly", "eed", "ing", "ed"), 0)
    base = word.removesuffix(ending)
    if ending.startswith("eed"):
        return f"{base}ee" if len(base) >= region and base not in ("proc", "exc", "succ") else word
    if ending == "ing" and base[1:] == "y" and base[0] not in _VOWELS:
        return f"{base[0]}ie"
    is_noun = ending == "ing" and base in ("inn", "out", "cann", "herr", "earr", "even")
    if not ending or is_noun or not _has_vowel(base):
        return word
    if base.endswith(_DOUBLES):
        return base if base[:-2] in ("a", "e", "o") else base[:-1]
    lost_an_e = base.endswith(("at", "bl", "iz")) or (len(base) == region and _is_short(base))
    return base + "e" * lost_an_e


def _ending(word: str, endings: tuple[str, ...], region: int) -> str:
    if not word.endswith(endings):
        return ""
    ending = next(filter(word.endswith, endings))
    start = len(word) - len(ending)
    is_allowed = ending not in _AFTER or word[start - 1] in _AFTER[ending]
    return ending if start >= region and is_allowed else ""


def _is_short(word: str) -> bool:
    """Whether it ends in a short syllable."""
    if len(word) < 2 or word[-1] in _VOWELS or word[-2] not in _VOWELS:
        return word.endswith("past")
    return len(word) == 2 or (word[-3] not in _VOWELS and word[-1] not in "wxY")


def _has_vowel(text: str) -> bool:
    return any(letter in _VOWELS for letter in text)
