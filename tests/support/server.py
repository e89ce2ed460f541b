"""Runs the real freeciv-server on loopback, in a folder of its own."""

import os
import re
import shutil
import socket
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

from marchland.formats.export.writer import export_text
from marchland.formats.files import open_world
from marchland.world.world import World
from tests.support.places import FREECIV_DATA, FREECIV_SERVER

NOBODY_UID = 65534
_UNATTENDED = ("set minplayers 0", "set timeout -1", 'set autosaves "GAMEOVER"')


@dataclass(frozen=True)
class Outcome:
    log: str
    text: bytes | None
    """The save that the server wrote. It writes none if it crashed."""
    world: World | None

    @property
    def errors(self):
        """The exit status says nothing; these lines do."""
        return re.findall(r"(?m)^(?:> )*[01]: (.*)", self.log)

    def errors_beyond(self, other):
        """Those of a kind that the other run did not have."""
        familiar = {re.sub(r"\d+", "", error) for error in other.errors}
        return [error for error in self.errors if re.sub(r"\d+", "", error) not in familiar]


def load(source):
    """Load a world's export or a file's bytes, and save at once."""
    return _serve(source, ["save loaded"], "quit\n")


def play(source, turns_until, *commands):
    """Let the AI play to the end of that turn. Without a source, the server makes the map."""
    return _serve(source, [*_UNATTENDED, f"set endturn {turns_until}", *commands, "start"], "")


def _free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def _serve(source, commands, typed):
    # pytest's own folders are closed to the user that the server runs as.
    folder = Path(tempfile.mkdtemp(prefix="marchland-server-"))
    try:
        (folder / "saves").mkdir()
        (folder / "commands.serv").write_text("".join(f"{line}\n" for line in commands))
        words = [
            str(FREECIV_SERVER),
            "--bind",
            "127.0.0.1",
            "--port",
            str(_free_port()),
            "--Announce",
            "none",
        ]
        words += ["--exit-on-end", "--saves", "saves", "--scenarios", "saves", "--read", "commands.serv"]
        if source is not None:
            (folder / "given.sav").write_bytes(
                source if isinstance(source, bytes) else export_text(source).text
            )
            words += ["--file", str(folder / "given.sav")]
        if os.geteuid() == 0:
            # The server refuses to run as root.
            for path in (folder, *folder.iterdir()):
                os.chown(path, NOBODY_UID, NOBODY_UID)
            words = ["setpriv", f"--reuid={NOBODY_UID}", f"--regid={NOBODY_UID}", "--clear-groups", *words]
        environment = {
            "HOME": str(folder),
            "PATH": os.environ["PATH"],
            "LANG": "C.UTF-8",
            "FREECIV_DATA_PATH": f"{folder}:{FREECIV_DATA}",
        }
        done = subprocess.run(
            words,
            cwd=folder,
            env=environment,
            input=typed.encode(),
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            timeout=300,
            check=False,
        )
        saves = sorted((folder / "saves").iterdir(), key=lambda path: path.stat().st_mtime_ns)
        world = open_world(saves[-1]) if saves and done.returncode == 0 else None
        return Outcome(done.stdout.decode(errors="replace"), world and world.origin.text, world)
    finally:
        shutil.rmtree(folder)
