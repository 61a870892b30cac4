"""Which items go first, and which of them go whole, when there is room for all."""

import re
import uuid

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pathrule_hooks.index.cache import IndexCache
from pathrule_hooks.index.query import make_query
from pathrule_hooks.selection import ranking
from pathrule_hooks.selection.block import render
from pathrule_hooks.selection.delivered import Delivered
from pathrule_hooks.selection.model import Budget, Trigger
from pathrule_hooks.selection.select import select
from pathrule_hooks.task.tasks import make_task

ASKED = "refund coupon webhook invoice schema ledger".split()
UNASKED = "walnut pebble saddle tulip violin anchor".split()
REFUNDS = "refund approval window"
NESTED = ["/", "api", "api/billing", "api/billing/tax", "api/billing/tax/rates.py"]


def block_for(repo, prompt="", *, cwd="", touched=(), recent=()):
    root = str(repo.root)
    index = IndexCache().current(root, rescan=True)
    task = make_task(
        index,
        Trigger.PROMPT if prompt else Trigger.TOOL,
        root,
        f"{root}/{cwd}",
        prompt=prompt,
        touched=[f"{root}/{path}" for path in touched],
        recent=recent,
    )
    return render(select(index, task, Delivered(), Budget(2000)))


def whole(block):
    return re.findall(r"(?m)^## (.*?)(?: \(.*\))?$", block)


def in_order(block):
    """Every title, with a body or without."""
    return re.findall(r"(?m)^(?:## |- \w+/\S+: )(.*?)(?: \(.*\))?$", block)


def remember(repo, **bodies):
    """Among equals the file's name decides, so tests give the loser the name that sorts first."""
    for name, body in bodies.items():
        repo.know(f"memories/{name}", body, title=name)


@pytest.mark.parametrize("kind", ["memories", "corrections", "rules"])
@settings(max_examples=8)
@given(st.lists(st.integers(3, 6), min_size=2, unique=True), st.permutations(ASKED))
def test_the_item_with_more_of_the_prompts_words_goes_first(in_process, kind, counts, words):
    repo = in_process.sandbox.repo(uuid.uuid4().hex)
    for number, count in enumerate(counts):
        repo.know(f"{kind}/{number}", " ".join(words[:count] + UNASKED[count:]), title=f"N{count}")
    best_first = [f"N{count}" for count in sorted(counts, reverse=True)]
    assert in_order(block_for(repo, " ".join(ASKED))) == best_first


def test_a_rare_word_counts_for_more_than_a_common_one(in_process):
    remember(in_process, common="refund walnut", frequent="refund pebble", rare="coupon saddle")
    assert in_order(block_for(in_process, "refund coupon"))[0] == "rare"


def test_a_word_in_the_title_counts_for_more_than_one_in_the_body(in_process):
    in_process.know("memories/a", "refund walnut", title="Pebble")
    in_process.know("memories/b", "saddle walnut", title="Refund")
    assert in_order(block_for(in_process, "refund")) == ["Refund", "Pebble"]


def test_a_short_item_goes_before_a_long_one_with_the_same_words(in_process):
    remember(in_process, long=f"refund coupon {' '.join(UNASKED)}", short="refund coupon")
    assert in_order(block_for(in_process, "refund coupon")) == ["short", "long"]


def test_two_of_the_prompts_words_beat_one_said_four_times(in_process):
    remember(in_process, repeats="refund " * 4, varies="refund coupon walnut pebble")
    assert in_order(block_for(in_process, "refund coupon")) == ["varies", "repeats"]


@pytest.mark.parametrize(("commoner", "best"), [("plan", "twofold"), ("plane", "single")])
def test_a_word_counts_once_by_its_best_stem_in_any_language(in_process, commoner, best):
    # "planes" is "plane" in English and "plan" in Spanish.
    remember(in_process, single="The plane and the plan.", twofold="The plane and the plane.")
    remember(in_process, **dict.fromkeys("bcefghjklmnp", f"The {commoner} and the walnut."))
    in_process.know("memories/z", "Una factura se reintenta por la noche.", title="Las facturas")
    scores = {
        name: score_of(in_process, "planes", f"memory/{name}") for name in ("single", "twofold")
    }
    assert max(scores, key=scores.get) == best


def test_a_word_that_every_rule_uses_still_finds_the_one_memory(in_process):
    for number in range(30):
        in_process.know(f"rules/r{number}", "Refund coupon.")
    remember(in_process, wanted="refund coupon")
    assert "wanted" in whole(block_for(in_process, "refund coupon"))


def test_priority_decides_between_equal_matches_only(in_process):
    for priority in ("low", "medium", "high"):
        in_process.know(f"memories/{priority}", "refund walnut", title=priority, priority=priority)
    in_process.know("memories/z", "refund coupon", title="better", priority="low")
    assert in_order(block_for(in_process, "refund coupon")) == ["better", "high", "medium", "low"]


def test_three_good_matches_of_each_kind_go_whole_and_the_fourth_by_title(in_process):
    for kind in ("corrections", "memories"):
        for name in "abcd":
            in_process.know(f"{kind}/{name}", f"BODY_{kind}_{name}", title=REFUNDS)
    block = block_for(in_process, REFUNDS)
    assert re.findall(r"BODY_(\w+)", block) == [
        f"{kind}_{name}" for kind in ("corrections", "memories") for name in "abc"
    ]
    assert "- correction/d: " in block and "- memory/d: " in block


@pytest.mark.usefixtures("full_price")
def test_a_good_match_is_only_a_title_beside_a_far_better_one_of_its_kind(in_process):
    prompt = " ".join(ASKED)
    remember(in_process, good=" ".join(ASKED[:3] + UNASKED[3:]))
    in_process.know("corrections/best", prompt, title="other")
    assert whole(block_for(in_process, prompt)) == ["other", "good"]
    remember(in_process, superb=prompt)
    block = block_for(in_process, prompt)
    assert whole(block) == ["other", "superb"] and "- memory/good: " in block


@pytest.mark.usefixtures("full_price")
def test_a_weak_match_is_a_title_ahead_of_what_matches_nothing(in_process):
    remember(in_process, unrelated="walnut pebble", weak="refund saddle")
    block = block_for(in_process, "refund coupon webhook")
    assert not whole(block) and in_order(block) == ["weak", "unrelated"]


@pytest.mark.usefixtures("full_price")
def test_one_sentence_beside_pasted_text_is_enough_but_its_words_scattered_are_not(in_process):
    remember(in_process, wanted="refund coupon")
    chatter = (
        "Yesterday our designer sketched a purple banner for the spring {} campaign. "
        "Marketing prefers rounded corners, larger photos and playful {} headlines. "
        "Legal reviewed the footer wording during lunch and seemed happy. "
    )
    assert not whole(block_for(in_process, chatter.format("refund", "coupon")))
    asking = chatter.format("poster", "weekly") + "Can we refund a coupon?\n$ make banner"
    assert whole(block_for(in_process, asking)) == ["wanted"]


@pytest.mark.parametrize(
    ("follow_up", "expected"),
    [("and what about annual discounts?", "earlier"), ("and annual invoice totals?", "Invoice")],
)
@pytest.mark.usefixtures("full_price")
def test_a_follow_up_leans_on_the_prompt_before_only_if_nothing_matches(repo, follow_up, expected):
    remember(repo, earlier="annual subscription email")
    repo.know("corrections/new", "Totals are rounded.", title="Invoice")
    session = repo.session()
    assert not whole(session.prompt("write the subscription email for support staff"))
    assert whole(session.submit(follow_up)) == [expected]


@settings(max_examples=10)
@given(st.lists(st.sampled_from(NESTED), min_size=2, unique=True))
def test_nearer_rules_go_first_whatever_their_files_are_called(in_process, paths):
    repo = in_process.sandbox.repo(uuid.uuid4().hex)
    for number, path in enumerate(paths):
        repo.know(f"rules/{number}", "Text.", title=path, paths=[path])
    nearest_first = [path for path in reversed(NESTED) if path in paths]
    assert whole(block_for(repo, touched=[NESTED[-1]])) == nearest_first


def test_rules_go_by_plain_match_then_nearness_weak_match_strictness_and_priority(in_process):
    worst_first = [
        ("Low", "Text.", {"priority": "low"}),
        ("Medium", "Text.", {}),
        ("High", "Text.", {"priority": "high"}),
        ("Strict", "Text.", {"enforcement": "strict", "priority": "low"}),
        ("Weak", "Refund.", {"priority": "low"}),
        ("Near", "Text.", {"paths": ["api"], "priority": "low"}),
        (REFUNDS, "Text.", {"priority": "low"}),
    ]
    for number, (title, body, fields) in enumerate(worst_first):
        in_process.know(f"rules/{number}", body, title=title, **fields)
    block = block_for(in_process, REFUNDS, cwd="api")
    assert whole(block) == [title for title, *_ in reversed(worst_first)]


def test_rules_for_a_touched_path_lead_those_for_a_recent_one_and_the_working_folder(in_process):
    for title, path in {"cwd": "docs/en/guide", "recent": "api/billing", "touched": "web"}.items():
        in_process.know(f"rules/{title}", "Text.", title=title, paths=[path])
    block = block_for(
        in_process, cwd="docs/en/guide", touched=["web/cart.js"], recent=["api/billing/tax.py"]
    )
    assert whole(block) == ["touched", "recent", "cwd"]


def test_a_perfect_match_stays_out_of_a_folder_that_it_excludes(in_process):
    in_process.know("memories/a", "Text.", title=REFUNDS, paths=["api", "!api/vendor"])
    assert whole(block_for(in_process, REFUNDS, cwd="api/billing")) == [REFUNDS]
    assert block_for(in_process, REFUNDS, cwd="api/vendor") == ""


@pytest.mark.parametrize(
    ("attached_at", "touched", "is_close"),
    [
        ("api", "api", True),
        ("api", "api/a.py", True),
        ("api", "api/billing", False),
        ("api", "api/billing/a.py", False),
        ("api/billing", "api/billing/tax", True),
        ("api/billing", "api/billing/tax/a.py", True),
        ("api/billing", "api/billing/tax/eu", False),
        ("api/billing", "api/billing/tax/eu/a.py", False),
        ("/", "a.py", False),
    ],
)
def test_a_memory_goes_whole_only_close_to_a_touch(in_process, attached_at, touched, is_close):
    in_process.write("api/billing/tax/eu/a.py")
    in_process.know("memories/a", "BODY", title="Zebra", paths=[attached_at])
    assert ("BODY" in block_for(in_process, touched=[touched])) == is_close


def test_the_five_nearest_memories_go_whole_and_the_sixth_by_title(in_process):
    for name in "abcde":
        in_process.know(f"memories/{name}", "Text.", title=name, paths=["api"])
    in_process.know("memories/z", "Text.", title="z", paths=["api/cart.py"])
    block = block_for(in_process, touched=["api/cart.py"])
    assert whole(block) == list("zabcd") and "- memory/e: " in block


def score_of(repo, prompt, key="memory/a"):
    index = IndexCache().current(str(repo.root), rescan=True)
    number = index.entries_by_key([key])[key].id
    return ranking.score(index, make_query(index, prompt), {}).get(number, 0.0)


def test_words_that_stand_together_as_in_the_prompt_count_for_more(in_process):
    remember(in_process, a="refund walnut coupon pebble", b="walnut refund coupon pebble")
    assert in_order(block_for(in_process, "refund coupon")) == ["b", "a"]


def test_words_in_one_paragraph_count_for_more_than_in_two(in_process):
    remember(in_process, a="refund walnut\n\ncoupon pebble", b="refund walnut coupon\n\npebble")
    assert in_order(block_for(in_process, "refund coupon")) == ["b", "a"]


def test_an_everyday_word_counts_for_less_than_a_technical_one(in_process):
    remember(in_process, a="file walnut", b="webhook walnut")
    assert in_order(block_for(in_process, "file webhook")) == ["b", "a"]


def test_the_files_name_is_searched_too(in_process):
    in_process.know("memories/refund-approval", "BODY", title="Thirty days")
    assert "BODY" in block_for(in_process, "who gives refund approval?")


def test_a_slip_is_repaired_but_a_real_word_is_not(in_process):
    in_process.know("memories/a", "Text.", title="Tracing")
    assert score_of(in_process, "tracnig") > 0 == score_of(in_process, "trading")


def test_triggers_change_nothing_for_a_prompt_that_resembles_none(in_process):
    in_process.know("memories/a", "refund coupon walnut")
    plain = score_of(in_process, "refund coupon for a user")
    in_process.know("memories/a", "refund coupon walnut", triggers=["user saddle tulip violin"])
    assert score_of(in_process, "refund coupon for a user") == plain
    assert score_of(in_process, "saddle tulip") > ranking.THRESHOLD


def test_a_score_means_the_same_in_a_workspace_ten_times_the_size(in_process):
    scores = []
    for size in (200, 2000):
        repo = in_process.sandbox.repo(f"size-{size}")
        repo.know("memories/a", "refund coupon walnut")
        for number in range(1, size):
            repo.know(f"memories/{number}", f"{'pebble' if number % 20 else 'refund'} saddle tulip")
        scores.append(score_of(repo, "refund coupon"))
    assert scores[1] == pytest.approx(scores[0], rel=0.03)


def test_the_best_match_arrives_from_among_more_than_the_first_pass_keeps(in_process):
    for number in range(600):
        in_process.know(f"memories/{number}", f"refund saddle tulip n{number}")
    remember(in_process, z=REFUNDS)
    assert whole(block_for(in_process, REFUNDS)) == ["z"]


def test_a_quoted_title_goes_whole_however_common_its_words(in_process):
    for number in range(60):
        in_process.know(f"memories/{number}", "Text.", title=f"Error file test{number} code")
    in_process.know("memories/z", "BODY", title="Code file error")
    assert "BODY" in block_for(in_process, "code file error")
