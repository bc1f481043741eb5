"""Joining printed sections into one PDF, with bookmarks."""

from collections.abc import Sequence
from contextlib import ExitStack
from io import BytesIO

import pikepdf

from kajiya.document import Document


def bind(document: Document, pdfs: Sequence[bytes]) -> bytes:
    if len(pdfs) == 1 and not document.duplex:
        return pdfs[0]
    with ExitStack() as stack:
        bound = stack.enter_context(pikepdf.new())
        bookmarks: list[pikepdf.OutlineItem] = []
        for section, pdf in zip(document.sections, pdfs, strict=True):
            pages = stack.enter_context(pikepdf.open(BytesIO(pdf))).pages
            if not bookmarks or bookmarks[-1].title != section.title:
                bookmarks.append(pikepdf.OutlineItem(section.title, len(bound.pages)))
            bound.pages.extend(pages)
            if document.duplex and len(pages) % 2:
                _, _, width, height = map(float, pages[0].mediabox)
                bound.add_blank_page(page_size=(width, height))
        with bound.open_outline() as outline:
            outline.root.extend(bookmarks)
        bound.docinfo["/Title"] = document.title
        preferences = pikepdf.Dictionary(PrintScaling=pikepdf.Name("/None"))
        if document.duplex:
            preferences.Duplex = pikepdf.Name.DuplexFlipLongEdge
        bound.Root.ViewerPreferences = preferences
        output = BytesIO()
        bound.save(output, deterministic_id=True, stream_decode_level=pikepdf.StreamDecodeLevel.none)
        return output.getvalue()
