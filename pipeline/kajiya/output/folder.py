"""One run's hold on the output folder."""

import errno
import hashlib
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path

from filelock import FileLock, Timeout

from kajiya.output.atomic import PART, replace_file
from kajiya.output.manifest import Identity, Manifest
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
        self.changed: list[Path] = []
        self.notices: list[str] = []
        self.failures: list[str] = []
        """Files that could not be replaced or removed. The others are finished all the same."""
        self._manifest_path = root / _PRIVATE / "manifest.json"
        self._manifest = Manifest.read(self._manifest_path)

    def claim(self, identity: Identity, *, readable: bool = True) -> None:
        """Make the folder this campaign's. Another's pages can be made again, but not its archive."""
        earlier = self._manifest.campaign
        if earlier and not identity.continues(earlier, self.root):
            name = earlier.title or Path(earlier.source).name
            if any(self.archive.glob("[!.]*")) or not readable:
                raise UsageError(
                    f'{self.root} belongs to another campaign, "{name}", and has been left as it is. '
                    "Give this campaign a folder of its own with --out. If the two are really one, "
                    f"delete {self._manifest_path} and run this again."
                )
            self.notices.append(
                f'{self.root} held the pages of "{name}", which these replace. To keep both, give '
                "each campaign its own folder with --out."
            )
        if readable or not earlier:
            self._manifest.campaign = identity

    def prepare(self, names: Collection[str]) -> None:
        """Remove what is no longer made, and list what is about to be before any of it is written."""
        files = self._manifest.files
        for folder in {(self.root / name).parent for name in (*names, *files)}:
            if folder.is_dir():
                (folder / PART).unlink(missing_ok=True)
        for name in sorted(files.keys() - names):
            self._remove(name)
        files |= {name: None for name in names if name in files or not (self.root / name).exists()}
        self.save()

    def _remove(self, name: str) -> None:
        path = self.root / name
        try:
            if path.is_file() and self._manifest.files[name] not in (None, _digest(path.read_bytes())):
                self.notices.append(
                    f"{path} is no longer made, but you have changed it, so it was left. "
                    "Look at it before you share the folder."
                )
            elif path.is_file():
                path.unlink()
            del self._manifest.files[name]
        except OSError as failure:
            self.failures.append(
                f"{path} is out of date and cannot be removed ({failure.strerror}). "
                "Close it, and run Kajiya again."
            )

    def write(self, name: str, data: bytes) -> None:
        path = self.root / name
        try:
            if not (path.is_file() and path.read_bytes() == data):
                if name not in self._manifest.files:
                    self._set_aside(name)
                replace_file(path, data)
                self.changed.append(path)
            self._manifest.files[name] = _digest(data)
        except OSError as failure:
            self.failures.append(_explain(path, failure))

    def refresh(self, name: str, data: bytes) -> None:
        """Write a file ahead of `prepare`, if it is one that Kajiya has written before."""
        if name in self._manifest.files:
            self._manifest.files[name] = None
            self.save()
            with suppress(OSError):  # `write` tries again, and reports it
                replace_file(self.root / name, data)
                self.changed.append(self.root / name)

    def _set_aside(self, name: str) -> None:
        """A file that Kajiya did not write is in the way."""
        path = self.root / name
        if path.exists():
            places = (self.root / "set-aside" / f"{path.stem} ({n}){path.suffix}" for n in count(1))
            place = next(place for place in places if not place.exists())
            place.parent.mkdir(exist_ok=True)
            path.rename(place)
            self.notices.append(f"{path} was not Kajiya's, so it has been moved to {place}.")
        self._manifest.files[name] = None
        self.save()

    def save(self) -> None:
        self._manifest.write(self._manifest_path)
