"""The commands of the service: serve, matter, key and backup."""

import logging
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from pincite.service.cli import options
from pincite.service.cli.options import print_json

if TYPE_CHECKING:
    from pincite.service.matters.keys import Keys, Role
    from pincite.service.matters.registry import MatterRegistry


@click.command()
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option("--port", default=8400, type=click.IntRange(0, 65_535), show_default=True)
@click.option(
    "--allow-host", "hosts", multiple=True, metavar="NAME", help="A host name to accept, such as a proxy's. Repeatable."
)
@click.option("--queue", default=8, type=click.IntRange(1), show_default=True, help="Questions that may wait at once.")
@click.option("--upload-mib", default=100, type=click.IntRange(1, 500), show_default=True, help="The largest upload.")
@options.library
@options.models
def serve(
    host: str, port: int, hosts: tuple[str, ...], queue: int, upload_mib: int, library: Path, **settings: Any
) -> None:
    """Start the HTTP API and the review page."""
    import socket

    import uvicorn

    from pincite.pipeline import Models, Settings
    from pincite.pipeline.files import KEY_FILE
    from pincite.service.api import create_app
    from pincite.service.api.guard import ANY_ADDRESS, is_loopback
    from pincite.service.matters.backend import Backend

    backend = Backend(library, Models(Settings.load(**settings)), queue)
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise click.ClickException(f"cannot listen on {host}, port {port}: {error.strerror}") from None
    logging.basicConfig(format="%(asctime)s %(message)s", level=logging.ERROR)
    logging.getLogger("pincite").setLevel(logging.INFO)
    logging.getLogger("pypdf").setLevel(logging.CRITICAL)  # It quotes the files that it complains of.
    app = create_app(backend, (*hosts, *(() if is_loopback(host) else (host, ANY_ADDRESS))), upload_mib * 2**20)
    address = f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}/"
    click.echo(f"Pincite is at {address}")
    if backend.first_key:
        click.echo(f"This link signs you in as its admin: {address}#key={backend.first_key}")
        if not backend.database.read_only:
            click.echo(f"Scripts can read that key from {library / KEY_FILE}")
    config = uvicorn.Config(app, log_config=None, access_log=False, ws="none", timeout_graceful_shutdown=5)
    uvicorn.Server(config).run([listener])


@click.group()
def matter() -> None:
    """List, make and remove the service's matters."""


def _registry(library: Path, create: bool = True) -> "MatterRegistry":
    from pincite.pipeline.files import LIBRARY_FILE, SERVICE_FILE
    from pincite.service.matters.database import Database
    from pincite.service.matters.registry import MatterRegistry

    if not create and not any((library / name).exists() for name in (LIBRARY_FILE, SERVICE_FILE, "matters")):
        raise click.ClickException(f"there is no library in {library}; `pincite matter add NAME` makes one")
    return MatterRegistry(library, Database(library))


@matter.command("list")
@options.library
@options.as_json
def list_matters(library: Path, as_json: bool) -> None:
    """List the matters. The one named default is the library itself."""
    names = _registry(library, create=False).names()
    if as_json:
        print_json([{"name": name} for name in names])
    else:
        click.echo("\n".join(names))


@matter.command("add")
@click.argument("name")
@options.library
@options.as_json
def add_matter(name: str, library: Path, as_json: bool) -> None:
    """Make a matter: a library of its own, below this one."""
    from pincite.pipeline.storage.store import Store
    from pincite.service.matters.matter import matter_folder

    folder = matter_folder(library, name)
    _registry(library).add(name)
    Store(folder).close()
    if as_json:
        print_json({"name": name, "library": str(folder)})
    else:
        click.echo(f"The matter {name} is there. Other commands open it with --library {folder}")


@matter.command("remove")
@click.argument("name")
@options.force
@options.library
@options.as_json
def remove_matter(name: str, force: bool, library: Path, as_json: bool) -> None:
    """Remove a matter with its documents, decisions, playbooks, jobs and grants."""
    registry = _registry(library, create=False)
    options.report_removal(name, options.confirmed(lambda forced: registry.remove(name, forced), force), as_json)


@click.command()
@click.option(
    "--playbook",
    "playbooks",
    multiple=True,
    metavar="FILE",
    help="Also offer this playbook's review table. Repeatable.",
)
@options.library
@options.models
def mcp(playbooks: tuple[str, ...], library: Path, **settings: Any) -> None:
    """Let an assistant read the library, by the Model Context Protocol on standard input and output.

    The assistant starts this command itself. What it reads goes to wherever its model runs.
    """
    from importlib.util import find_spec

    from pincite.pipeline import Playbook

    if not find_spec("mcp"):
        raise click.ClickException('this needs the MCP SDK: install Pincite with its extra, as pip install ".[mcp]"')
    from pincite.service.mcp import create_server

    opened, _ = options.open_library(library, **settings)
    create_server(opened, [Playbook.load(each) for each in playbooks]).run("stdio")


@click.group()
def key() -> None:
    """Make, list and revoke the service's API keys."""


def _keys(library: Path) -> "Keys":
    from pincite.service.matters.database import Database
    from pincite.service.matters.keys import Keys

    return Keys(Database(library))


@key.command("add")
@click.argument("name")
@click.option("--role", type=click.Choice(["reader", "reviewer", "admin"]), default="reviewer", show_default=True)
@click.option("--matter", "matters", multiple=True, required=True, help="A matter to grant, or '*'. Repeatable.")
@options.library
@options.as_json
def add_key(name: str, role: "Role", matters: tuple[str, ...], library: Path, as_json: bool) -> None:
    """Print a new key for NAME, once. The library and its matters must exist: see `pincite matter add`."""
    _registry(library, create=False).require(matters)
    made = _keys(library).add(name, role, matters)
    if as_json:
        print_json({"name": name, "key": made})
    else:
        click.echo(made)


@key.command("list")
@options.library
@options.as_json
def list_keys(library: Path, as_json: bool) -> None:
    """List the keys in force."""
    _registry(library, create=False).names()  # The grants of deleted matters go.
    grants = _keys(library).grants()
    if as_json:
        print_json([asdict(grant) for grant in grants])
    else:
        lines = (f"{grant.name}  {grant.role}  {', '.join(grant.matters) or '(no matter)'}" for grant in grants)
        click.echo("\n".join(lines) or "There are no keys.")


@key.command("revoke")
@click.argument("name")
@options.library
def revoke_key(name: str, library: Path) -> None:
    """End a key, at once."""
    _registry(library, create=False)
    _keys(library).revoke(name)
    click.echo(f"Revoked {name}.")


@click.command()
@click.argument("destination", type=click.Path(path_type=Path))
@options.library
def backup(destination: Path, library: Path) -> None:
    """Copy a library to a new folder, with its matters, playbooks, keys and jobs. It may be in use."""
    from pincite.service.matters.backup import back_up

    back_up(library, destination)
    click.echo(f"Copied to {destination}. To restore, name that folder with --library.")


COMMANDS = (serve, mcp, matter, key, backup)
