"""One bad entry in a list of config.toml costs only itself."""

import json

import pytest

BAD_PATHS = ["3", '"../outside"', '"docs/{a"', '["nested"]', "{a = 1}"]


def names(repo):
    return {item["name"] for item in json.loads(repo.pathrule("list", "--json").stdout)}


def errors(repo):
    problems = json.loads(repo.pathrule("check", "--json", check=False).stdout)
    return [(problem["line"], problem["message"]) for problem in problems if problem["is_error"]]


@pytest.fixture
def shop(project):
    project.write("AGENTS.md", "# Rules\n\nKeep it small.\n\n## Guide\n\nA long story.")
    project.write("adr/queue.md", "# Use a queue\n\nText.")
    return project


@pytest.mark.parametrize("bad", [*BAD_PATHS, '"AGENTS.md#"'])
def test_the_other_notes_hold(shop, bad):
    shop.read_in_place(f'notes = ["adr", {bad}, "AGENTS.md#Guide"]')
    assert names(shop) == {"AGENTS.md", "queue", "AGENTS.md#guide"}
    ((_, message),) = errors(shop)
    assert message.startswith("in `sources.notes`, ")


def test_each_bad_entry_is_reported_on_its_own_line(shop):
    shop.read_in_place('notes = [\n  "../one",\n  "adr, ../two",\n]')
    assert "queue" in names(shop)
    (first, one), (second, two) = errors(shop)
    assert (first, second) == (4, 5) and "`../one`" in one and "`../two`" in two


@pytest.mark.parametrize("bad", ["3", "true", '["a"]'])
def test_an_entry_that_is_no_text_is_found_on_its_line(shop, bad):
    shop.read_in_place(f'notes = [\n  "adr",\n  {bad},\n]')
    ((line, message),) = errors(shop)
    assert line == 5 and bad in message.replace("'", '"')


@pytest.mark.parametrize("bad", BAD_PATHS)
def test_the_other_inclusions_hold(shop, bad):
    shop.write(".gitignore", "made/")
    shop.write("made/AGENTS.md", "Generated.")
    shop.read_in_place(f'include = [{bad}, "made/AGENTS.md"]')
    assert names(shop) == {"AGENTS.md", "made/AGENTS.md"} and len(errors(shop)) == 1


def test_a_misspelt_kind_is_named_and_approval_is_still_required(shop):
    shop.configure('[approval]\nrequire = ["memroy", "skill"]')
    assert "Proposed" in shop.mcp("pathrule_write", kind="skill", title="T", body="B")
    ((_, message),) = errors(shop)
    assert "'memroy' is not a kind" in message


def test_a_bad_exclusion_stops_all_reading_and_says_so(shop):
    shop.read_in_place('exclude = ["../secret", "AGENTS.md"]\nnotes = ["adr"]')
    assert names(shop) == set()
    ((_, message),) = errors(shop)
    assert "`../secret`" in message and "no instruction files, docs or notes are read" in message
    assert "AGENTS.md" not in shop.pathrule("import", "--dry-run").stdout


@pytest.mark.parametrize("bad", ['"!adr/{queue.md"', ", ".join(map(str, range(21)))])
def test_a_list_that_cannot_be_trusted_is_dropped_with_one_error(shop, bad):
    shop.read_in_place(f'notes = ["adr", {bad}]')
    assert names(shop) == {"AGENTS.md"}
    ((_, message),) = errors(shop)
    assert "none of the list counts" in message
