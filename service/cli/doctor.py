"""`pincite doctor`."""

from dataclasses import asdict
from typing import Any

import click

from pincite.service.cli import options

_STYLES = {"ok": "", "advice": "yellow", "fault": "bold red"}


@click.command()
@options.models
@options.as_json
def doctor(as_json: bool, **settings: Any) -> None:
    """Show what is installed, what fits this machine, and whether the reader and its server work.

    It downloads nothing, and contacts only the server that you name. After a fault the exit status is 1.
    """
    from pincite.evals.doctor import examine
    from pincite.pipeline import Models, Settings
    from pincite.service.cli.terminal import Terminal

    terminal, checks = Terminal(), []
    click.get_current_context().call_on_close(terminal.close)
    for check in examine(Models(Settings.load(**settings), terminal)):
        checks.append(check)
        if not as_json:
            terminal.line(f"{check.state:<8}{check.subject:<16}{check.found}", _STYLES[check.state])
            if check.mend:
                terminal.line(f"{'':<24}To mend: {check.mend}")
    faults = sum(check.state == "fault" for check in checks)
    if as_json:
        options.print_json(list(map(asdict, checks)))
    else:
        terminal.line(f"\n{faults or 'No'} fault{'' if faults == 1 else 's'}.")
    if faults:
        raise click.exceptions.Exit(1)


COMMANDS = (doctor,)
