"""Writing a file whole or not at all."""

import os
import shutil
import uuid
from contextlib import suppress
from pathlib import Path

from marchland.errors import MarchlandError


def write_atomically(path: Path, content: bytes) -> None:
    """Whatever goes wrong, and whenever the process dies, `path` holds either the old bytes or the new."""
    # Through a link, so that the link itself stays.
    target = Path(os.path.realpath(path))
    partial = target.parent / f".marchland-{uuid.uuid4().hex[:12]}.part"
    try:
        if target.exists() and not target.is_file():
            raise MarchlandError("cannot write it: it is not an ordinary file", path)
        if target.exists() and not os.access(target, os.W_OK):
            raise MarchlandError("cannot write it: the file is read-only", path)
        with partial.open("xb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        if target.exists():
            shutil.copymode(target, partial)
        partial.replace(target)
    except FileNotFoundError:
        raise MarchlandError("cannot write it: its folder does not exist", path) from None
    except OSError as error:
        raise MarchlandError(f"cannot write it: {error.strerror}", path) from None
    finally:
        with suppress(OSError):
            partial.unlink()
