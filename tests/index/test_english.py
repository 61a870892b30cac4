import re

from snowballstemmer.english_stemmer import EnglishStemmer

from pathrule_hooks.index.text.common_words import common_stems
from pathrule_hooks.index.text.english import stem_english
from tests.sandbox import CHECKOUT

ENDINGS = (
    "s es ed ing ly ness ation ational izer fulness ement ies eed ical ative ogist y e".split()
)


def test_the_stems_are_snowballs():
    docs = " ".join(page.read_text() for page in (CHECKOUT / "docs").glob("*.md"))
    words = set(re.findall("[a-z0-9]+", docs.lower()))
    words |= {stem + ending for stem in common_stems().split()[:1000] for ending in ENDINGS}
    reference = EnglishStemmer().stemWord
    assert [word for word in sorted(words) if stem_english(word) != reference(word)] == []
