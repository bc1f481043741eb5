"""What Kajiya has written into a folder, and for which campaign."""

import json
import os
import re
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Self

from kajiya.output.atomic import replace_file

_UNREADABLE = (FileNotFoundError, ValueError, KeyError, TypeError, AttributeError)
_OURS = re.compile(r"(gm|handouts|handouts/characters|handouts/shops)/[^/\\:]+\.\w+")


@dataclass(frozen=True)
class Identity:
    """Enough to know a campaign again after it has been renamed, retitled or moved."""

    source: str
    """The workbook or its folder, from the output folder."""
    title: str | None = None
    characters: list[str] = field(default_factory=list)
    """The players' characters."""

    @classmethod
    def of(cls, path: Path, out: Path, title: str | None, characters: Iterable[str]) -> Self:
        try:
            source = Path(os.path.relpath(path.resolve(), out.resolve()))
        except ValueError:  # on another drive
            source = path.resolve()
        return cls(source.as_posix(), title, sorted(characters))

    def continues(self, earlier: "Identity", out: Path) -> bool:
        now, then = ((out.resolve() / identity.source).resolve() for identity in (self, earlier))
        same_title = self.title is not None and self.title == earlier.title
        shared = len(set(self.characters) & set(earlier.characters))
        if now == then:
            nobody_to_go_by = not (self.characters and earlier.characters)
            return self.title == earlier.title or shared > 0 or nobody_to_go_by
        if then.exists() and now != then.parent and then != now.parent:
            return False
        return same_title or 2 * shared > max(len(self.characters), len(earlier.characters))

    @classmethod
    def read(cls, path: Path) -> Self | None:
        try:
            return cls(**json.loads(path.read_bytes()))
        except _UNREADABLE:
            return None

    def write(self, path: Path) -> None:
        replace_file(path, json.dumps(asdict(self), indent=1).encode())


Manifest = dict[str, str | None]
"""Each file's SHA-256, or None while it is being replaced."""


def read_manifest(path: Path) -> Manifest:
    """One that is missing or damaged lists nothing, so nothing is removed."""
    try:
        return {
            name: digest
            for name, digest in json.loads(path.read_bytes())["files"].items()
            if _OURS.fullmatch(name)
        }
    except _UNREADABLE:
        return {}


def write_manifest(path: Path, files: Manifest) -> None:
    replace_file(path, json.dumps({"format": 1, "files": files}, indent=1, sort_keys=True).encode())
