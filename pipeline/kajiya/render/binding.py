"""Joining printed sections into one PDF, with bookmarks."""

import hashlib
from collections.abc import Iterable, Sequence

from kajiya.document import Document
from kajiya.render.printed import PdfObjects

_CATALOG, _PAGES, _OUTLINE, _INFO = 1, 2, 3, 4


def bind(document: Document, sections: Sequence[PdfObjects]) -> bytes:
    bound = _Bound()
    bookmarks: list[tuple[str, int]] = []
    for section, pages in zip(document.sections, sections, strict=True):
        first_page = bound.add_section(pages, even=document.duplex and section not in document.run_on)
        if not bookmarks or bookmarks[-1][0] != section.title:
            bookmarks.append((section.title, first_page))
    bound.add_bookmarks(bookmarks)
    return bound.finish(document.title, duplex=document.duplex)


class _Bound:
    """A PDF in the making (ISO 32000-1, 7.5 and 7.7). Each section's page tree is a branch of its own."""

    def __init__(self) -> None:
        self._objects = dict.fromkeys((_CATALOG, _PAGES, _OUTLINE, _INFO), b"")
        self._branches: list[int] = []
        self._page_count = 0

    def _add(self, body: bytes = b"") -> int:
        self._objects[len(self._objects) + 1] = body
        return len(self._objects)

    def add_section(self, pages: PdfObjects, *, even: bool) -> int:
        """Gives the object number of the section's first page."""
        branch = len(self._objects) + 1
        for head, places, stream in zip(pages.heads, pages.references, pages.streams, strict=True):
            self._add(head % tuple(branch + place for place in places) + stream)
        self._objects[branch] = self._objects[branch].replace(b"<<", b"<</Parent %d 0 R " % _PAGES, 1)
        self._branches.append(branch)
        self._page_count += pages.count
        if even and self._page_count % 2:
            blank = b"<</Type/Page/Parent %d 0 R/Resources<<>>/MediaBox[%f %f %f %f]>>"
            self._branches.append(self._add(blank % (_PAGES, *pages.box)))
            self._page_count += 1
        return branch + pages.first

    def add_bookmarks(self, bookmarks: Sequence[tuple[str, int]]) -> None:
        items = [self._add() for _ in bookmarks]
        for item, (title, page) in zip(items, bookmarks, strict=True):
            links = b"/Prev %d 0 R" % (item - 1) if item > items[0] else b""
            links += b"/Next %d 0 R" % (item + 1) if item < items[-1] else b""
            entry = b"<</Title%s/Dest[%d 0 R/Fit]/Parent %d 0 R%s>>"
            self._objects[item] = entry % (_text(title), page, _OUTLINE, links)
        ends = b"/First %d 0 R/Last %d 0 R" % (items[0], items[-1]) if items else b""
        self._objects[_OUTLINE] = b"<</Type/Outlines/Count %d%s>>" % (len(items), ends)

    def finish(self, title: str, *, duplex: bool) -> bytes:
        preferences = b"/PrintScaling/None" + b"/Duplex/DuplexFlipLongEdge" * duplex
        catalog = b"<</Type/Catalog/Pages %d 0 R/Outlines %d 0 R/ViewerPreferences<<%s>>>>"
        kids = b" ".join(b"%d 0 R" % branch for branch in self._branches)
        self._objects[_CATALOG] = catalog % (_PAGES, _OUTLINE, preferences)
        self._objects[_PAGES] = b"<</Type/Pages/Count %d/Kids[%s]>>" % (self._page_count, kids)
        self._objects[_INFO] = b"<</Title%s>>" % _text(title)
        return _file(self._objects.values())


def _text(text: str) -> bytes:
    return b"<FEFF%s>" % text.encode("utf-16-be", "replace").hex().encode()


def _file(objects: Iterable[bytes]) -> bytes:
    file = bytearray(b"%PDF-1.7\n%\xe2\xe3\xcf\xd3\n")
    table = [b"0000000000 65535 f \n"]
    for number, body in enumerate(objects, 1):
        table.append(b"%010d 00000 n \n" % len(file))
        file += b"%d 0 obj\n%s\nendobj\n" % (number, body)
    start, name = len(file), hashlib.sha256(file).hexdigest()[:32].encode()
    file += b"xref\n0 %d\n%s" % (len(table), b"".join(table))
    file += b"trailer\n<</Size %d/Root %d 0 R/Info %d 0 R" % (len(table), _CATALOG, _INFO)
    file += b"/ID[<%s><%s>]>>\nstartxref\n%d\n%%%%EOF\n" % (name, name, start)
    return bytes(file)
