"""What an engine gives back for one section."""

import json
from dataclasses import dataclass
from io import BytesIO


@dataclass(frozen=True)
class PdfObjects:
    """A PDF's page tree and all that it refers to, in that order, ready to be given new numbers."""

    heads: list[bytes]
    """Each object up to its stream, with `%d` for each number that it refers to."""
    streams: list[bytes]
    references: list[list[int]]
    """For each head, the places in these lists of what it refers to."""
    first: int
    """The place of the first page."""
    count: int
    box: list[float]


@dataclass(frozen=True)
class Printed:
    pdf: bytes
    missing: str = ""
    """Characters that no font has."""
    refused: tuple[str, ...] = ()
    """Addresses that the page asked for and did not get."""
    complaints: tuple[str, ...] = ()
    """The engine's other warnings."""


@dataclass(frozen=True)
class Bindable:
    """A printed section, as it is kept: a line of JSON, and then the bytes that it gives the lengths of."""

    printed: Printed
    pages: PdfObjects

    def to_bytes(self) -> bytes:
        printed, pages = self.printed, self.pages
        chunks = [printed.pdf, *pages.heads, *pages.streams]
        notes = [printed.missing, printed.refused, printed.complaints]
        figures = [pages.references, pages.first, pages.count, pages.box]
        return b"".join([json.dumps([list(map(len, chunks)), notes, figures]).encode(), b"\n", *chunks])

    @classmethod
    def from_bytes(cls, stored: bytes) -> "Bindable":
        file = BytesIO(stored)
        lengths, (missing, refused, complaints), figures = json.loads(file.readline())
        pdf, *chunks = map(file.read, lengths)
        half = len(chunks) // 2
        printed = Printed(pdf, missing, tuple(refused), tuple(complaints))
        return cls(printed, PdfObjects(chunks[:half], chunks[half:], *figures))
