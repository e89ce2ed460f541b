"""Telling whether a file has changed since it was read."""

import os
from os import PathLike

Stamp = tuple[int, ...]


def stamp(path: str | PathLike[str]) -> Stamp:
    """Empty for a file that is not there. A file saved by renaming another onto it has a new inode."""
    try:
        status = os.stat(path)  # noqa: PTH116 (polled for hundreds of files, by their names as text)
    except (OSError, ValueError):
        return ()
    return status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino
