"""What the last build printed and worked out. Anything unreadable in here is simply made again."""

import contextlib
import hashlib
import shutil
from pathlib import Path

_SEAL = 32


class Cache:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._used: set[str] = set()
        with contextlib.suppress(OSError):
            if folder.is_symlink() or not folder.is_dir():  # what a link leads to is not ours to clear
                folder.unlink()

    def get(self, key: str) -> bytes:
        """Empty if it is missing or damaged."""
        self._used.add(key)
        path = self._folder / key
        try:
            sealed = path.read_bytes() if path.is_file() else b""
        except OSError:
            return b""
        body = sealed[_SEAL:]
        return body if sealed[:_SEAL] == _seal(key, body) else b""

    def put(self, key: str, body: bytes) -> None:
        self._used.add(key)
        with contextlib.suppress(OSError):  # without it the next build is only slower
            self._folder.mkdir(exist_ok=True)
            (self._folder / key).unlink(missing_ok=True)
            (self._folder / key).write_bytes(_seal(key, body) + body)

    def drop_unused(self) -> None:
        """The cache is bounded by one build: it holds what the last one used and nothing else."""
        with contextlib.suppress(OSError):
            for path in self._folder.iterdir():
                if path.is_dir() and not path.is_symlink():
                    shutil.rmtree(path)
                elif path.name not in self._used:
                    path.unlink()


def _seal(key: str, body: bytes) -> bytes:
    return hashlib.sha256(key.encode() + body).digest()
