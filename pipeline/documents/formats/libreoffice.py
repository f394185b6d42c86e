"""Older and open formats, which LibreOffice turns into Word and Excel files."""

import os
import shutil
import signal
import subprocess
import tempfile
from pathlib import Path

from pincite.pipeline.documents.formats.extraction import MAX_BYTES
from pincite.pipeline.errors import UnreadableFile

SECONDS = 120
_ON_A_MAC = "/Applications/LibreOffice.app/Contents/MacOS"
# A profile of its own, in which no macro runs and nothing that a file links to is loaded.
_SETTINGS = {
    "Common/Security/Scripting": {
        "DisableMacrosExecution": "true",
        "MacroSecurityLevel": "3",
        "BlockUntrustedRefererLinks": "true",
        "DisableActiveContent": "true",
    },
    "Writer/Content/Update": {"Link": "0", "Field": "false"},
    "Calc/Content/Update": {"Link": "1"},
}


def program() -> str | None:
    return shutil.which("soffice") or shutil.which("soffice", path=_ON_A_MAC)


def convert(data: bytes, reader: str, to: str) -> bytes:
    """`reader` names LibreOffice's filter, so that it does not take the file for any of its other kinds."""
    if not (soffice := program()):
        raise UnreadableFile(f"reading it needs LibreOffice (soffice); install that, or save the file as .{to}")
    with tempfile.TemporaryDirectory(prefix="pincite-") as name:
        folder = Path(name)
        (folder / "given").write_bytes(data)
        (folder / "profile" / "user").mkdir(parents=True)
        (folder / "profile" / "user" / "registrymodifications.xcu").write_text(_profile())
        arguments = [f"-env:UserInstallation={(folder / 'profile').as_uri()}", "--headless", "--norestore"]
        _run([soffice, *arguments, f"--infilter={reader}", "--convert-to", to, "given"], folder)
        converted = folder / f"given.{to}"
        if not converted.exists():
            raise UnreadableFile("LibreOffice could not open it; it is damaged, or locked with a password")
        if converted.stat().st_size > MAX_BYTES:
            raise UnreadableFile(f"as .{to} it is past the limit of {MAX_BYTES // 2**20} MiB")
        return converted.read_bytes()


def _run(command: list[str], folder: Path) -> None:
    quiet = subprocess.DEVNULL
    environment = os.environ | {"TMPDIR": str(folder)}
    with subprocess.Popen(
        command, cwd=folder, env=environment, stdin=quiet, stdout=quiet, stderr=quiet, start_new_session=True
    ) as process:
        try:
            process.wait(SECONDS)
        except subprocess.TimeoutExpired:
            raise UnreadableFile(f"LibreOffice took more than {SECONDS} seconds over it") from None
        finally:
            if process.poll() is None:
                os.killpg(process.pid, signal.SIGKILL)  # `soffice` only starts the program that does the work.


def _profile() -> str:
    items = (
        f'<item oor:path="/org.openoffice.Office.{path}">'
        f'<prop oor:name="{name}" oor:op="fuse"><value>{value}</value></prop></item>'
        for path, settings in _SETTINGS.items()
        for name, value in settings.items()
    )
    return f'<oor:items xmlns:oor="http://openoffice.org/2001/registry">{"".join(items)}</oor:items>'
