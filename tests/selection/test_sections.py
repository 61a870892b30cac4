"""A large memory arrives by section, and titles earn their place."""

import json

import pytest

TOPICS = ["walnut pebble", "certificate renewal", "saddle tulip", "database failover", "violin"]
FILLER = "Keep each change small and easy to read, so that a review takes very little time. " * 9
RENEWAL = "how does certificate renewal work in the platform runbook"
FAILOVER = "database failover in the platform runbook"


def runbook(topics=TOPICS * 3, note=""):
    return "\n\n".join(
        f"## Part {n}\n\nPART{n} {topic if n < 5 else 'anchor'}. {note * (n == 1)}{FILLER}"
        for n, topic in enumerate(topics)
    )


@pytest.fixture
def shop(repo):
    repo.know("memories/runbook", runbook(), title="Platform runbook")
    return repo


def test_the_best_section_goes_under_the_title_with_the_name_to_read(shop, client):
    block = shop.session(client).submit(RENEWAL)
    assert "<pathrule-memories>" in block and "## Platform runbook (extract)\n## Part 1\n" in block
    assert FILLER.strip() in block and block.count("PART") == 1
    assert "read memory/runbook" in block


def test_each_section_goes_once_and_again_after_a_compaction(shop):
    session = shop.session()
    assert "PART1" in session.prompt(RENEWAL)
    assert session.prompt(RENEWAL) == ""
    second = session.prompt(FAILOVER)
    assert "PART3" in second and "PART1" not in second
    session.compact()
    assert "PART1" in session.prompt(RENEWAL)


def test_an_edited_section_that_went_goes_again_and_any_other_edit_is_silent(shop):
    session = shop.session()
    session.prompt(RENEWAL)
    for note in ("CHANGED ", "", "CHANGED "):
        shop.know("memories/runbook", runbook(note=note), title="Platform runbook")
        block = session.prompt("add a footer")
        assert f"renewal. {note}Keep" in block and "(extract, updated)" in block
        assert session.prompt(RENEWAL) == ""
    shop.know("memories/runbook", runbook(note="CHANGED ") + " MORE", title="Platform runbook")
    assert session.prompt("add a footer") == session.prompt(RENEWAL) == ""


def test_a_section_that_is_taken_out_is_withdrawn_and_so_is_the_item(shop):
    session = shop.session()
    session.prompt(FAILOVER)
    session.prompt(RENEWAL)
    file = shop.know("memories/runbook", runbook(TOPICS[:3]), title="Platform runbook")
    block = session.prompt("add a footer")
    assert "Do not rely on it" in block and "PART" not in block
    assert session.prompt("add a footer") == ""
    file.unlink()
    assert "No longer applies: Platform runbook" in session.prompt("add a footer")


def test_a_renamed_memorys_sections_do_not_go_again(shop):
    session = shop.session()
    session.prompt(RENEWAL)
    folder = shop.root / ".pathrule/memories"
    (folder / "runbook.md").rename(folder / "operations.md")
    assert session.prompt(RENEWAL) == ""


def test_a_short_memory_with_one_of_the_words_does_not_hide_a_large_one_with_all(repo):
    text = f"{runbook()}\n\n## Queues\n\nANSWER: a consumer rebalance storm means a short timeout."
    repo.know("memories/runbook", text, title="Operations")
    for number in range(30):
        repo.know(f"memories/m{number}", f"Fact{number} is so.")
    repo.know("memories/app", "The consumer app is teal.", title="Consumer app")
    assert "ANSWER" in repo.session().submit("why does the consumer rebalance storm hit a timeout")


def test_a_huge_listing_is_left_out_and_no_unrelated_section_stands_in_for_it(repo):
    listing = "```\n" + "partition lag offset\n" * 800 + "```"
    text = f"{runbook()}\n\n## Rebalance storms\n\nANSWER is the timeout.\n\n{listing}"
    repo.know("memories/runbook", text, title="Platform runbook")
    block = repo.session().submit("rebalance storms in the platform runbook")
    assert "ANSWER" in block and "PART0" not in block
    block = repo.session().submit("partition lag offset in the platform runbook")
    assert "Too long to show" in block and "PART" not in block


def test_a_match_of_middling_size_that_does_not_fit_goes_by_section_too(repo):
    for name in "abc":
        repo.know(
            f"memories/{name}", runbook(TOPICS + TOPICS[:1], f"{name}_FACT "), title="Runbook"
        )
    block = repo.session().submit(RENEWAL)
    assert all(f"{name}_FACT" in block for name in "abc")


def test_every_client_and_explain_agree_on_what_goes_by_section(repo):
    repo.configure("[budget]\nprompt_tokens = 5000\nrule_tokens = 6000")
    repo.know("memories/runbook", runbook(), title="Platform runbook")
    assert repo.session("codex").submit(RENEWAL) == repo.session().submit(RENEWAL)
    assert json.loads(repo.pathrule("explain", RENEWAL, "--json").stdout)["items"][0]["sections"]


def test_a_large_memory_goes_whole_where_there_is_room_and_gives_way_where_not(repo):
    repo.know("memories/runbook", runbook((TOPICS * 2)[:7]), title="Platform runbook")
    assert repo.session().submit(RENEWAL).count("PART") == 7
    repo.know("corrections/other", f"OTHER {FILLER * 4}", title="Certificate renewal platform")
    block = repo.session().submit(RENEWAL)
    assert "OTHER" in block and "PART1" in block and "PART0" not in block


def test_a_row_of_a_long_table_comes_with_its_head(repo):
    rows = "\n".join(f"| service{n} | team{n} keeps it running all year |" for n in range(400))
    repo.know("memories/owners", f"| Name | Owner |\n|---|---|\n{rows}", title="Service owners")
    block = repo.session().submit("who are the service owners of service300")
    assert "| Name | Owner |" in block and "| service300 |" in block and "service100 " not in block


def test_explain_shows_the_words_and_the_section_that_won(shop):
    (item,) = json.loads(shop.pathrule("explain", RENEWAL, "--json").stdout)["items"]
    assert set(item["words"]) == {"platform", "runbook", "certificate", "renewal"}
    assert item["sections"] == ["Part 1 (2 of 15)"]
    assert "sections: Part 1" in " ".join(shop.pathrule("explain", RENEWAL).stdout.split())


def test_three_near_misses_at_most_are_titles(repo):
    for number in range(20):
        repo.know(f"memories/m{number}", f"Fact{number}", title="Refund approval window")
    block = repo.session().submit("refund approval window")
    assert block.count("\n## ") == 3 and block.count("\n- memory/") == 3 and "listed: 14" in block


def test_copies_of_one_body_go_once_and_leave_room_for_the_next_match(repo):
    for number in range(30):
        repo.know(f"memories/copy{number}", f"COPY {FILLER}", title="Refund approval window")
    repo.know("memories/other", f"OTHER {FILLER}", title="Refund approval window")
    block = repo.session().submit("refund approval window")
    assert block.count("COPY") == 1 and "OTHER" in block
