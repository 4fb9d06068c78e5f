"""``doctor``: check an installation."""

import click

from community_memory.cli.options import json_option
from community_memory.cli.output import print_json, say
from community_memory.wording import count


@click.command()
@json_option
def doctor(as_json: bool) -> None:
    """Check this installation, and say how to mend what is wrong.

    Starts the embedded server if that is the database, and changes no schema or knowledge. Exits
    with status 1 if a check fails; a warning doesn't count.
    """
    from community_memory.cli.checks import examine

    findings = []
    for finding in examine():
        findings.append(finding)
        if not as_json:
            first, *rest = finding.message.splitlines()
            say(f"{finding.status:<8} {finding.check:<11} {first}", bold=finding.status != "ok")
            for line in rest:
                say(f"{'':<20} {line}")
    failures = sum(finding.status == "failed" for finding in findings)
    if as_json:
        print_json({"ok": not failures, "checks": findings})
    else:
        say()
        say(f"{count(failures, 'check')} failed." if failures else "Community Memory can run here.")
    if failures:
        click.get_current_context().exit(1)


COMMANDS = [doctor]
