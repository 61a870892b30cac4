import sys

import click

from pathrule_hooks.commands.common import json_option, print_json
from pathrule_hooks.commands.terminal import echo_styled
from pathrule_hooks.install.diagnosis import FAULT, NOTE, OK, diagnose

_COLOURS = {OK: "green", NOTE: "yellow", FAULT: "red"}


@click.command("doctor")
@json_option
def command(as_json: bool) -> None:
    """Run every registered hook and say how to fix what fails."""
    findings = list(diagnose())
    if as_json:
        print_json(findings)
    for finding in () if as_json else findings:
        echo_styled(f"{finding.level:5}", fg=_COLOURS[finding.level], nl=False)
        click.echo(f" {finding.message}")
        if finding.fix:
            click.echo(f"      {finding.fix}")
    sys.exit(int(any(finding.level == FAULT for finding in findings)))
