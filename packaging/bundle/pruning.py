"""Leaves out what PyInstaller collects and Marchland never loads."""

import ctypes.util
import re
import sys
from collections.abc import Iterable
from pathlib import Path

from PyInstaller.depend.bindepend import get_imports, resolve_library_path

Entry = tuple[str, str, str]
"""As PyInstaller lists a file: its name in the bundle, its source, and its kind."""

_UNUSED = re.compile(
    r"PySide6/(Qt/)?(translations/|plugins/(egldeviceintegrations|generic|networkinformation|tls)/)"
    r"|.*/plugins/.*/(lib)?q(eglfs|gtk3|linuxfb|minimal|pdf|tvirtualkeyboard|vkkhrdisplay|vnc)"
    r"|pyqtgraph/(colors/maps|icons/peegee)/"
)
# These must match the desktop's own drivers, fonts and services, and every desktop has them.
_LEFT_TO_THE_DESKTOP = ("stdc++", "fontconfig", "gthread-2.0", "dbus-1", "X11-xcb", "GL", "EGL")


def _needs(binaries: Iterable[str]) -> set[str]:
    """Their libraries' names, with those of the libraries' own."""
    return {Path(name).name for binary in binaries for name, _ in get_imports(binary)}


def _unloaded_libraries(entries: list[Entry]) -> set[str]:
    libraries = {Path(name).name for name, _, kind in entries if kind == "BINARY" and "/plugins/" not in name}
    needed = _needs(source for name, source, kind in entries if kind == "EXTENSION" or "/plugins/" in name)
    desktop = set(filter(None, map(ctypes.util.find_library, _LEFT_TO_THE_DESKTOP)))
    needed -= desktop | _needs(filter(None, map(resolve_library_path, desktop)))
    return {name for name in libraries - needed if not name.startswith("libpython")}


def pruned(entries: Iterable[Entry]) -> list[Entry]:
    kept = [entry for entry in entries if not _UNUSED.match(Path(entry[0]).as_posix())]
    unloaded = _unloaded_libraries(kept) if sys.platform == "linux" else set()
    return [entry for entry in kept if Path(entry[0]).name not in unloaded]
