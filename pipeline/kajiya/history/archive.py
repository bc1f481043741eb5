"""The nightly archive: a folder for each night, which appears whole or not at all and is never changed."""

import datetime
import json
import re
import shutil
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from pathlib import Path

from kajiya.output.atomic import PART, write_durably

FORMAT = 1
_RECORD = "night.json"
_NAME = re.compile(r"(\d{4}-\d\d-\d\d)(?:_(\d+))?")


@dataclass(frozen=True)
class Night:
    folder: Path
    number: int
    """Counts the runs, so that their order does not rest on a clock that may have been wrong."""
    record: "Record"


@dataclass(frozen=True)
class Record:
    """What tells one night from the next."""

    sound: bool
    """Whether the campaign had no errors."""
    digest: str
    """Of the workbooks' cells, and of the errors if there were any."""
    handouts: dict[str, str]
    """The digest of each handout, by its path."""


def nights(archive: Path) -> list[Night]:
    """From the first to the last. A folder without a readable record is not Kajiya's to judge."""
    found = []
    for folder in archive.iterdir() if archive.is_dir() else ():
        try:
            record = json.loads((folder / _RECORD).read_bytes())
            kept = Record(bool(record["sound"]), str(record["digest"]), dict(record["handouts"]))
            night = Night(folder, int(record["number"]), kept)
        except (OSError, ValueError, KeyError, TypeError):
            continue
        if _NAME.fullmatch(folder.name):
            found.append(night)
    return sorted(found, key=lambda night: (night.number, night.folder.name))


def add_night(archive: Path, date: datetime.date, files: Mapping[str, bytes], record: Record) -> Path:
    """A later run on one date gets a folder of its own: 2026-03-01_2."""
    number = 1 + max((night.number for night in nights(archive)), default=0)
    stored = {"format": FORMAT, "number": number, **asdict(record)}
    folder, run = archive / date.isoformat(), 1
    while folder.exists():
        run += 1
        folder = archive / f"{date.isoformat()}_{run}"
    part = archive / PART
    shutil.rmtree(part, ignore_errors=True)
    part.mkdir(parents=True)
    try:
        for name, data in {**files, _RECORD: json.dumps(stored, indent=1).encode()}.items():
            write_durably(part / name, data)
        part.rename(folder)
    finally:
        shutil.rmtree(part, ignore_errors=True)
    return folder
