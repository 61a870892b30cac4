"""Telling that a prompt corrects the agent or states a lasting preference.

It runs on every prompt. Each word and pair of words has a weight in `correction_weights.txt`, which
`python -m tests.index.correction_weights` learns from labelled prompts.
"""

WEIGHTS_FILE = f"{__file__.rpartition('/')[0]}/correction_weights.txt"
# Every prompt has this feature, whatever its length.
ALWAYS = "*"
_THRESHOLD = 0.5
# In features: about forty words.
_LONG = 75
_FOR_A_FORM = 1.5
_QUESTION_WORDS = ("why", "which", "what", "how")
_SEARCHED = 2000
_LETTERS, _END_SENTENCES = 6, 4
# People put their own words before or after what they paste.
_HEAD, _TAIL = 1500, 500
_FILLERS = (
    " please pls plz but and so also ok okay hey hmm ugh oh wait actually just fyi btw wtf"
    " seriously porfa pero y oye aqui aca nosotros "
)
_PAUSES, _STOPS = ",;:()—–…", ".!?"


def is_correction(prompt: str) -> bool:
    sentences = sentences_of(prompt)
    if not sentences:
        return False
    with open(WEIGHTS_FILE, "rb", buffering=0) as stream:
        table = stream.read()
    weights = {feature: _weight(table, feature) for feature in (ALWAYS, *features_of(sentences))}

    def lacking(part: list[tuple[str, bool]]) -> float:
        features = features_of(part)
        total = sum(weights.get(feature, 0.0) for feature in features) * scale_for(len(features))
        return _THRESHOLD - weights[ALWAYS] - total

    # In a long request or a question, words alone mislead, and there has to be a form too.
    is_long = len(weights) >= _LONG
    if not is_long and (missing := lacking(sentences)) < _FOR_A_FORM:
        return (missing < 0 and not _asks_about_the_code(sentences)) or _has_a_form(sentences)
    alone = [[sentence] for sentence in sentences if is_long or sentences[1:]]
    return any(lacking(part) < 0 and _has_a_form(part) for part in alone)


def sentences_of(prompt: str) -> list[tuple[str, bool]]:
    """The first and last few that the person wrote, each with whether it is a question."""
    found = _sentences(_own_words(prompt))
    return found[:_END_SENTENCES] + found[_END_SENTENCES:][-_END_SENTENCES:]


def features_of(sentences: list[tuple[str, bool]]) -> set[str]:
    features = {f"^{words.split()[1][:_LETTERS]}" for words, _ in sentences[:1]}
    for words, is_question in sentences:
        cut = [word[:_LETTERS] for word in words.split()]
        features.update(cut, map(" ".join, zip(cut, cut[1:], strict=False)), "?" * is_question)  # noqa: RUF007
    return features - {",", ALWAYS}


def scale_for(feature_count: int) -> float:
    return float((12 / max(feature_count, 12)) ** 0.5)


def _weight(table: bytes, feature: str) -> float:
    """The lines are sorted. Each has a feature, a tab and a weight of four characters."""
    label = f"\n{feature}\t".encode("utf-8", "replace")
    low, high = 0, len(table)
    while high - low > _SEARCHED:
        middle = table.find(b"\n", (low + high) // 2)
        low, high = (
            (middle, high) if table[middle : middle + len(label)] <= label else (low, middle)
        )
    at = table.find(label, low, high + len(label))
    return float(table[at + len(label) : at + len(label) + 4]) if at >= 0 else 0.0


def _asks_about_the_code(sentences: list[tuple[str, bool]]) -> bool:
    said = "".join(words for words, _ in sentences)
    return " you" not in said and any(f" , {word} " in said for word in _QUESTION_WORDS)


def _has_a_form(sentences: list[tuple[str, bool]]) -> bool:
    from pathrule_hooks.index.text.correction_forms import has_a_form

    return has_a_form(sentences)


def _own_words(prompt: str) -> list[str]:
    """The lines that were typed: not code, logs, quotations or a client's own markup."""
    if prompt[:1] == "<" and prompt[-200:].rstrip().endswith(">"):
        return []
    parts = [(prompt, False)]
    if len(prompt) > _HEAD + _TAIL:
        head, tail = prompt[:_HEAD], prompt[-_TAIL:].partition("\n")[2]
        # An odd number of fences in the tail means that it starts inside one.
        parts = [(head, False), (tail, tail.count("```") % 2 == 1)]
    lines = []
    for text, starts_fenced in parts:
        for prose in text.replace("~~~", "```").split("```")[starts_fenced::2]:
            lines += [line for line in prose.lower().split("\n") if line and _is_typed(line)]
    return lines


def _is_typed(line: str) -> bool:
    if line.startswith(("    ", "\t")) or line.lstrip()[:1] in ">#$/<[{+@|":
        return False
    first = line.split(None, 1)[0]
    is_stamped = first[0].isdigit() and len(first) > 4
    is_level = first.rstrip(":").endswith(("error", "warn", "warning", "info", "debug", "hint"))
    is_place = first.count(":") > 1
    return not (is_stamped or is_level or is_place or line.endswith((";", "{", "}")))


def _sentences(lines: list[str]) -> list[tuple[str, bool]]:
    """Each as ` , clause , clause , `, with whether it is a question."""
    sentences = []
    for line in lines:
        text = line.replace("'", "").replace("por favor", "porfa")
        if not text.isascii():
            text = text.translate(str.maketrans("áéíóúüñ“”«»¿¡", 'aeiouun""""  ', "’"))
        for mark in '`"':
            text = " it ".join(text.split(mark)[::2])
        for mark in _PAUSES:
            text = text.replace(mark, " , ")
        words = [","]
        for token in (*text.split(), "."):
            word = token.rstrip(_STOPS).strip("*") if token != "-" else ","
            if word and not (words[-1] == "," and (word == "," or f" {word} " in _FILLERS)):
                words += [",", word] if word == "no" == words[-1] else [word]
            if token[-1] in _STOPS and len(words) > 1:
                sentences.append((f" {' '.join(words).rstrip(' ,')} , ", "?" in token))
                words = [","]
    return sentences
