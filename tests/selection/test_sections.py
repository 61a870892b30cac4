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


def test_an_edit_to_a_section_that_went_is_told_and_so_is_a_deletion(shop):
    session = shop.session()
    session.prompt(RENEWAL)
    file = shop.know("memories/runbook", runbook(note="CHANGED "), title="Platform runbook")
    block = session.prompt(RENEWAL)
    assert "CHANGED" in block and "(updated)" in block
    shop.know("memories/runbook", runbook(note="AGAIN "), title="Platform runbook")
    assert "(updated)" in session.prompt("add a footer")
    assert session.prompt("add a footer") == ""
    file.unlink()
    assert "No longer applies: Platform runbook" in session.prompt("add a footer")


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
    assert block.count("\n## ") == 3 and block.count("\n- memory/") == 3 and "14 are not" in block


def test_copies_of_one_body_go_once_and_leave_room_for_the_next_match(repo):
    for number in range(30):
        repo.know(f"memories/copy{number}", f"COPY {FILLER}", title="Refund approval window")
    repo.know("memories/other", f"OTHER {FILLER}", title="Refund approval window")
    block = repo.session().submit("refund approval window")
    assert block.count("COPY") == 1 and "OTHER" in block
