import random
import re

import pytest

from pathrule_hooks.knowledge.front_matter.values import clean_paths
from pathrule_hooks.knowledge.scope import Scope, segments_of


def scope(*patterns):
    return Scope.of(clean_paths(list(patterns)))


@pytest.mark.parametrize(
    ("patterns", "inside", "outside"),
    [
        (["api/billing"], "api/billing/tax/rates.py", "api/other.py"),
        (["/api/billing/"], "api/billing", "web/api/billing"),
        (["./api"], "API/cart.py", "api-v2/cart.py"),
        (["*.sql"], "db/deep/a.sql", "db/a.sqlite"),
        (["/*.sql"], "a.sql", "db/a.sql"),
        (["**.ts"], "src/a.ts", "src/a.tsx"),
        (["src/*.ts"], "src/a.ts", "src/deep/a.ts"),
        (["web/**/checkout/*.{ts,tsx}"], "web/checkout/a.tsx", "web/a/checkout/a.js"),
        (["{api,web/{a,b}}"], "web/b/x", "web/c"),
        (["api", "!api/vendor"], "api/cart.py", "api/vendor/lib.py"),
        (["!*.md"], "a.py", "docs/a.md"),
        (["app/(shop)/[id]"], "app/(shop)/[id]/page.tsx", "app/(shop)/i/page.tsx"),
        (["café"], "cafe\u0301/menu", "cafe/menu"),
    ],
)
def test_what_patterns_cover(patterns, inside, outside):
    assert scope(*patterns).covers(segments_of(inside))
    assert not scope(*patterns).covers(segments_of(outside))


@pytest.mark.parametrize("patterns", [[], ["/"], ["."], ["**"], ["**/*"], ["*"]])
def test_ways_to_say_everywhere(patterns):
    assert scope(*patterns).covers(()) and scope(*patterns).covers(("a", "b"))


def test_matching_agrees_with_a_regular_expression():
    chance = random.Random(3)
    parts, names = ["a", "b", "ab", "a*", "*b", "?", "a*b*", "**"], ["a", "b", "ab", "ba", "abb"]
    for _ in range(5000):
        pattern = chance.choices(parts, k=chance.randint(2, 4))
        path = tuple(chance.choices(names, k=chance.randint(1, 4)))
        expression = "".join(
            "(?:[^/]+/)*" if part == "**" else part.replace("*", "[^/]*").replace("?", "[^/]") + "/"
            for part in pattern
        )
        found = scope("/".join(pattern))
        assert found.covers(path) == bool(re.match(expression, "/".join(path) + "/")), (
            pattern,
            path,
        )
        if found.covers(path):
            assert found.covers((*path, "deeper"))
            assert all(found.reaches_below(path[:depth]) for depth in range(len(path)))
            assert any(f"{'/'.join(path)}/".startswith(f"{a}/") or not a for a in found.anchors())
