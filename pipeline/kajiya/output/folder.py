"""One run's hold on the output folder."""

import errno
import hashlib
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path

from filelock import FileLock, Timeout

from kajiya.output.atomic import PART, replace_file
from kajiya.output.manifest import Identity, read_manifest, write_manifest
from kajiya.problems import MachineError, UsageError

_PRIVATE = ".kajiya"


@contextmanager
def hold(root: Path) -> Iterator["OutputFolder"]:
    """The lock is the operating system's, so a killed run never leaves it locked."""
    if root.exists() and not root.is_dir():
        raise UsageError(f"{root} is a file. Give --out a folder.")
    try:
        (root / _PRIVATE).mkdir(parents=True, exist_ok=True)
        with FileLock(root / _PRIVATE / "lock", timeout=0):
            yield OutputFolder(root)
    except Timeout as failure:
        raise MachineError(
            f"Another Kajiya run is writing to {root}. Wait until it ends, or use another --out."
        ) from failure
    except OSError as failure:
        raise MachineError(_explain(Path(failure.filename or root), failure)) from failure


def _explain(path: Path, failure: OSError) -> str:
    cure = "If it is open in another program, close it there, and run Kajiya again."
    if failure.errno == errno.ENOSPC:
        cure = "Free some space, and run Kajiya again."
    return f"{path} cannot be written ({failure.strerror}). {cure}"


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


class OutputFolder:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.cache = root / _PRIVATE / "cache"
        self.archive = root / "nightly"
        self.digests: dict[str, str] = {}
        """Of what each file should now hold, whether or not it could be written."""
        self.changed: list[Path] = []
        self.notices: list[str] = []
        self.failures: list[str] = []
        """Files that could not be replaced or removed. The others are finished all the same."""
        self._manifest = root / _PRIVATE / "manifest.json"
        self._files = read_manifest(self._manifest)

    def claim(self, identity: Identity, *, readable: bool = True) -> None:
        """Make the folder this campaign's. Another's pages can be made again, but not its archive."""
        record = self.root / _PRIVATE / "campaign.json"
        earlier = Identity.read(record)
        if earlier and not identity.continues(earlier, self.root):
            name = earlier.title or Path(earlier.source).name
            if any(self.archive.glob("[!.]*")) or not readable:
                raise UsageError(
                    f'{self.root} belongs to another campaign, "{name}", and has been left as it is. '
                    "Give this campaign a folder of its own with --out. If the two are really one, "
                    f"delete {record} and run this again."
                )
            self.notices.append(
                f'{self.root} held the pages of "{name}", which these replace. To keep both, give '
                "each campaign its own folder with --out."
            )
        if identity != earlier and (readable or not earlier):
            identity.write(record)

    def prepare(self, names: Collection[str]) -> None:
        """Remove what is no longer made, and list what is about to be before any of it is written."""
        for folder in {(self.root / name).parent for name in (*names, *self._files)}:
            if folder.is_dir():
                (folder / PART).unlink(missing_ok=True)
        if not self._files:
            self._mention_strays(names)
        for name in sorted(self._files.keys() - names):
            self._remove(name)
        self._files = {name: None for name in {*self._files, *names} if self._is_ours(name)}
        self.save()

    def _is_ours(self, name: str) -> bool:
        """Whether the file holds nothing that the GM put there."""
        path = self.root / name
        if not path.is_file():
            return True
        try:
            return name in self._files and self._files[name] in (None, _digest(path.read_bytes()))
        except OSError:  # locked, which is reported when it is written or removed
            return name in self._files

    def _mention_strays(self, names: Collection[str]) -> None:
        found = {path.relative_to(self.root).as_posix() for path in self.root.glob("handouts/*/*.pdf")}
        if strays := sorted(found - set(names)):
            self.notices.append(
                f"There is no record of who wrote {', '.join(strays)}. Look before you share the folder."
            )

    def _remove(self, name: str) -> None:
        path = self.root / name
        try:
            if self._is_ours(name):
                path.unlink(missing_ok=True)
            else:
                self.notices.append(
                    f"{path} is no longer made, but you have changed it, so it was left. "
                    "Look at it before you share the folder."
                )
            del self._files[name]
        except OSError as failure:
            self.failures.append(
                f"{path} is out of date and cannot be removed ({failure.strerror}). "
                "Close it, and run Kajiya again."
            )

    def write(self, name: str, data: bytes) -> None:
        path = self.root / name
        self.digests[name] = _digest(data)
        try:
            if not (path.is_file() and path.read_bytes() == data):
                if name not in self._files:
                    self._set_aside(name)
                replace_file(path, data)
                self.changed.append(path)
            self._files[name] = self.digests[name]
        except OSError as failure:
            self.failures.append(_explain(path, failure))

    def refresh(self, name: str, data: bytes) -> None:
        """Write a file ahead of `prepare`, if it is one that Kajiya has written before."""
        if name in self._files and self._is_ours(name):
            self._files[name] = None
            self.save()
            with suppress(OSError):  # `write` tries again, and reports it
                replace_file(self.root / name, data)
                self.changed.append(self.root / name)

    def _set_aside(self, name: str) -> None:
        path = self.root / name
        places = (self.root / "set-aside" / f"{path.stem} ({n}){path.suffix}" for n in count(1))
        place = next(place for place in places if not place.exists())
        place.parent.mkdir(exist_ok=True)
        path.rename(place)
        self.notices.append(f"{path} was not as Kajiya left it, so it has been moved to {place}.")
        self._files[name] = None
        self.save()

    def save(self) -> None:
        write_manifest(self._manifest, self._files)
