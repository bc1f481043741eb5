"""Writing so that, whenever the run is killed, a file is either the old one or the new one."""

import contextlib
import os
from pathlib import Path

PART = ".kajiya-part"
"""One name serves a whole folder, because only the run that holds the lock writes to it."""


def write_durably(path: Path, data: bytes) -> None:
    with path.open("wb") as file:
        file.write(data)
        file.flush()
        os.fsync(file.fileno())


def replace_file(path: Path, data: bytes) -> None:
    part = path.with_name(PART)
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        write_durably(part, data)
        part.replace(path)
    finally:
        with contextlib.suppress(OSError):
            part.unlink(missing_ok=True)
