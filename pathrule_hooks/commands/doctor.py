"""`pathrule doctor`."""

import sys

import click

from pathrule_hooks.commands.common import json_option, print_json
from pathrule_hooks.commands.terminal import echo, echo_labelled
from pathrule_hooks.install.diagnosis import Level, diagnose

_MARGIN = 6
_COLOURS = {Level.OK: "green", Level.NOTE: "yellow", Level.FAULT: "red"}


@click.command("doctor")
@json_option
def command(as_json: bool) -> None:
    """Test the installation, and say how to fix what fails."""
    findings = list(diagnose())
    if as_json:
        print_json(findings)
    else:
        for finding in findings:
            label = finding.level.ljust(_MARGIN)
            echo_labelled(label, finding.message, _MARGIN, fg=_COLOURS[finding.level])
            if finding.fix:
                echo(" " * _MARGIN + finding.fix)
    if any(finding.level == Level.FAULT for finding in findings):
        sys.exit(1)
