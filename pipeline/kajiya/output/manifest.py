"""What Kajiya has written into a folder, and for which campaign."""

import json
import os
import re
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Self

from kajiya.output.atomic import replace_file

_OURS = re.compile(r"(gm|handouts|handouts/characters|handouts/shops)/[^/\\:]+\.\w+")


@dataclass(frozen=True)
class Identity:
    """Enough to know a campaign again after it has been renamed, retitled or moved."""

    source: str
    """The workbook or its folder, from the output folder."""
    title: str | None = None
    characters: list[str] = field(default_factory=list)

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
        same_people = not set(self.characters).isdisjoint(earlier.characters)
        if now == then:
            nobody_to_go_by = not (self.characters and earlier.characters)
            return self.title == earlier.title or same_people or nobody_to_go_by
        if then.exists() and now != then.parent and then != now.parent:
            return False
        return same_title or same_people


@dataclass
class Manifest:
    campaign: Identity | None = None
    files: dict[str, str | None] = field(default_factory=dict)
    """Each file's SHA-256, or None while it is being replaced."""

    @classmethod
    def read(cls, path: Path) -> Self:
        """A manifest that is missing or damaged lists nothing, so nothing is removed."""
        try:
            stored = json.loads(path.read_bytes())
            files = {name: digest for name, digest in stored["files"].items() if _OURS.fullmatch(name)}
            return cls(Identity(**stored["campaign"]), files)
        except (FileNotFoundError, ValueError, KeyError, TypeError, AttributeError):
            return cls()

    def write(self, path: Path) -> None:
        replace_file(path, json.dumps({"format": 1, **asdict(self)}, indent=1, sort_keys=True).encode())
