"""Finding a client's program, for the commands that ask it a question."""

import shutil

from pathrule_hooks.clients.settings import Setup
from pathrule_hooks.install.registration import installable


def setups_named(names: list[str]) -> dict[str, Setup]:
    """Return the setups of these clients by name, or of every client if none is named."""
    return {name: setup for name, setup in installable().items() if name in names or not names}


def first_on_path(setups: dict[str, Setup]) -> str | None:
    """Return the name of the first client whose program is on PATH."""
    return next((name for name, setup in setups.items() if shutil.which(setup.PROGRAM)), None)


def not_on_path(setups: dict[str, Setup]) -> str:
    """Return a clause that says that none of these clients' programs was found."""
    programs = " or ".join(f"`{setup.PROGRAM}`" for setup in setups.values())
    return f"the agent's program ({programs}) is not on PATH"
