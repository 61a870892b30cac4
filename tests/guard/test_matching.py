"""A pattern means what it means to `re`, and only its own work counts against its time."""

import hashlib
import re
import threading
import time

import pytest
import regex
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from pathrule_hooks.guard.dialect import translate
from pathrule_hooks.guard.literals import possible_patterns, required_literals
from pathrule_hooks.guard.matching import Revision, Search, new_matches

pytestmark = pytest.mark.filterwarnings("ignore:Possible:FutureWarning")

PIECES = [
    *r"a b e s ß 1 , - : ^ $ . | * + ? ( ) (?: (?= (?<! (?> [ [^ ] { } && || ~~ -- # _".split(),
    *r"{e} {e<=1} {1,2} {,2} {2} {,} [:alpha:] \w \W \s \S \b \B \d \1 \] \x2d \Z".split(),
    *r"(?i: (?x: (?-x: (?a: (?u: (?#[) [^\W\d] [\s\S] \N{DIGIT ONE}".split(" ", 8),
    *" \n\xa0",
]
PATTERNS = st.builds(
    lambda flags, pieces: flags + "".join(pieces),
    st.sampled_from(["", "", "(?i)", "(?x)", "(?a)", "(?s)"]),
    st.lists(st.sampled_from(PIECES), min_size=1, max_size=7),
)
TEXT = "aab a{e} a{e<=1} a{1, 2} {} ss ß A1_b [:] a] &|~-,#\n e\u0301a \ufe0fb a² \x1c\xa0é\n"
RUNAWAY = Search("(a|aa)+$", [Revision([], "a" * 100 + "!")])


def spans(pattern, text):
    return [match.span() for match in pattern.finditer(text) if match.group()]


def assert_same_meaning(pattern):
    ours = regex.compile(translate(pattern), regex.MULTILINE)
    assert spans(ours, TEXT) == spans(re.compile(pattern, re.MULTILINE), TEXT)
    for match in ours.finditer(TEXT):
        assert possible_patterns([pattern], [match[0]])


@pytest.mark.parametrize(
    "pattern",
    [
        *r"a{e} a{e<=1} [[:alpha:]] [a&&b] [a||b] [+--] []a] [^]a] \bb a\b \w+ \s [\W_]".split(),
        *["(?i)ß", "(?x)a{1, 2}", "(?x)a # [ \n b", "(?x)\xa0", r"(?#\))a", r"(a)?(?(1)a|b)"],
    ],
)
def test_a_pattern_that_regex_would_read_differently_keeps_its_meaning(pattern):
    assert_same_meaning(pattern)


@settings(derandomize=True, database=None, deadline=None, max_examples=200)
@given(PATTERNS)
def test_any_pattern_keeps_its_meaning(pattern):
    try:
        re.compile(pattern)
    except re.error:
        assume(False)
    assert_same_meaning(pattern)


@pytest.mark.parametrize(
    ("pattern", "text", "literals"),
    [
        (r"(?i)\bOld_call\(", "OLD_CALL(", ("old_call(",)),
        (r"^make (a|b)|tool\s+x", "tool  x", ("make ", "tool")),
        ("colou?r", "color", ("colo",)),
        ("abc{0}d(efgh)*", "abd", ("ab",)),
        ("[abc|]d(?!efg)", "ad", ("d",)),
        ("(?i)disk", "D\u0130\u017f\u212a", ("disk",)),
        ("(?i)DISK", "d\u0131sk", ("disk",)),
        ("abc|", "abc", ("abc", "")),
        (r"\101", "A", ("",)),
        ("ab(?#c)*", "a", ("",)),
        ("(?x) a b", "ab", ("",)),
    ],
)
def test_a_patterns_literals_hide_no_match(pattern, text, literals):
    assert required_literals(pattern) == literals
    assert new_matches([Search(pattern, [Revision([], text)])], 1)[0]
    assert possible_patterns([pattern], ["", text])
    assert bool(possible_patterns([pattern], ["?"])) == ("" in literals)


def test_literals_rule_nothing_out_past_their_limits():
    assert possible_patterns(["b"], ["a" * 60_000])
    assert possible_patterns(["b" * 200_000], ["a"])


@pytest.mark.parametrize("pattern", ["a{4000000000}", "((a{999}){999})?", "a" * 300_000], ids=len)
def test_a_pattern_that_is_too_long_to_compile_is_not_checked_and_hides_no_other(pattern):
    revisions = [Revision([], "a")]
    unchecked, found = new_matches([Search(pattern, revisions), Search("a", revisions)], 1)
    assert unchecked is None and found


def test_other_threads_work_does_not_count_against_a_pattern():
    def hash_until_done():
        while not done.is_set():
            hashlib.pbkdf2_hmac("sha256", b"", b"", 20_000)

    search = Search("(a|aa)+$", [Revision([], "a" * 22 + "!a")])
    started = time.thread_time()
    (alone,) = new_matches([search], 60)
    seconds = 3 * (time.thread_time() - started)
    done = threading.Event()
    others = [threading.Thread(target=hash_until_done) for _ in range(8)]
    for thread in others:
        thread.start()
    try:
        assert alone and new_matches([search], seconds) == [alone]
        assert new_matches([RUNAWAY], 0.03) == [None]
    finally:
        done.set()
        for thread in others:
            thread.join()


def test_a_slow_pattern_lets_other_threads_run():
    slow = threading.Thread(target=new_matches, args=([RUNAWAY], 0.15))
    started = time.thread_time()
    slow.start()
    while slow.is_alive():
        pass
    # Shut out, this thread would get a few switch intervals of 5 ms.
    assert time.thread_time() - started > 0.04
