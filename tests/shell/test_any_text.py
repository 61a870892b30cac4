"""Whatever the text, reading it raises nothing, and the work grows only with its length."""

import shlex
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pathrule_hooks.shell.allowance import Allowance
from pathrule_hooks.shell.looks import folders_of, split_paths
from pathrule_hooks.shell.machine import Machine
from pathrule_hooks.shell.paths import paths_in
from pathrule_hooks.shell.script import parse
from pathrule_hooks.shell.spellings import Spellings
from pathrule_hooks.shell.writes import changes_in

MACHINE = Machine("/home", lambda _: False, lambda _: False, lambda _: False, lambda _: ["a"])
SIGNS = (
    "' \" ` \\ $ $( $(( ${ $' $[ ( ) (( )) { } [ ] [[ ]] < > << <<- <<< >> >& &> <( | || & && ; ;; "
    "# = , * % ! ~ / - -- @' '@ @\" \"@ @( <# #> 2> a= $a {} \0 é \ud800"
).split()
WORDS = (
    "a E if then fi for in do done case esac function time sh -c eval xargs -I find -exec -name "
    "-delete git -C rm mv cp -t ln sed -i s/a/b/ perl awk tee cat echo -e printf cd popd sudo env "
    "su ssh docker uv run apply checkout commit -m grep gh python pwsh source tar flock "
    "trap export Set-Content -Path Rename-Item New-Item iex sls ls rg -g -r fd ls-files"
).split()
PIECES = st.sampled_from([*SIGNS, *(f" {word} " for word in WORDS), " ", "\n", "\t", "\r", "E"])
SCRIPTS = st.lists(PIECES, max_size=25).map("".join)


def read(text, is_powershell):
    script = parse(text, "/work", MACHINE, is_powershell=is_powershell)
    spellings = Spellings(script)
    for command in script.commands:
        spellings.of_pipeline(command)
    spellings.of_sequence(script.commands)
    opened, looks = split_paths(script)
    looked = [look.path for look in looks + folders_of(looks, MACHINE)]
    changed = [change.path for change in changes_in(script, Allowance(50_000))]
    return paths_in(script) + opened + looked + changed


def calls_made(text, is_powershell):
    """Work, counted in a way that load cannot change."""
    count = 0

    def note(*_event):
        nonlocal count
        count += 1

    sys.setprofile(note)
    try:
        read(text, is_powershell)
    finally:
        sys.setprofile(None)
    return count


@settings(derandomize=True, database=None, deadline=None, max_examples=1000)
@given(SCRIPTS | st.text(), st.booleans())
def test_any_text_gives_only_paths_that_the_file_system_takes(text, is_powershell):
    assert all(b"\0" not in path.encode() for path in read(text, is_powershell))


@settings(derandomize=True, database=None, deadline=None, max_examples=100)
@given(st.lists(PIECES, min_size=1, max_size=5).map("".join), st.booleans())
def test_twice_the_text_is_about_twice_the_work(unit, is_powershell):
    read(unit * 100, is_powershell)
    short, long = (calls_made(unit * times, is_powershell) for times in (100, 200))
    assert long < 2.5 * short


@settings(derandomize=True, database=None, deadline=None, max_examples=200)
@given(st.lists(SCRIPTS.map(lambda text: text.replace("\0", "")), max_size=4))
def test_quoted_words_come_back_as_they_were(words):
    (command,) = parse(shlex.join(["program", *words]), "/work", MACHINE).commands
    assert command.words == ["program", *words]


@pytest.mark.parametrize(
    "text",
    [
        "a=xx;" + "a=$a$a;" * 60,
        "for a in 1 2 3 4; do " * 30 + "ls",
        "echo x > f;" + "cat f f >> f;" * 60,
        "echo ./f > f; ./f",
    ],
    ids=["variables", "loops", "files", "recursion"],
)
def test_a_short_script_that_grows_without_end_is_given_up(text):
    assert not parse(text, "/work", MACHINE).is_complete


def test_a_device_is_no_file_but_shared_memory_holds_files():
    text = "echo > /dev/null > /dev/shm/a; tee /dev/tty /dev/shm/b"
    changes = changes_in(parse(text, "/work", MACHINE), Allowance(1000))
    assert [change.path for change in changes] == ["/dev/shm/a", "/dev/shm/b"]
