"""Cutting a printed section into its objects, once, so that it can be bound again and again.

pypdf finds the objects. They are kept as bytes, with only their references picked out, because parsing
every font's tables and writing them out again takes several times as long.
"""

import re
from collections.abc import Iterable
from io import BytesIO
from itertools import pairwise
from typing import Any

from pypdf import PdfReader
from pypdf.generic import read_object

from kajiya.render.printed import PdfObjects

_STREAM = re.compile(rb">>\s*stream\r?\n")
_STRING_OR_REFERENCE = re.compile(rb"\((?:\\.|[^\\)])*\)|(\d++)\s+0\s+R\b", re.DOTALL)


def take_apart(pdf: bytes) -> PdfObjects:
    reader = PdfReader(BytesIO(pdf))
    source = _unparsed_objects(reader, pdf)

    def parsed(reference: Any) -> Any:  # the reader itself would parse a whole object stream
        return read_object(BytesIO(source[reference.idnum]), reader)

    tree = parsed(reader.trailer.raw_get("/Root")).raw_get("/Pages")
    first, node = tree, parsed(tree)
    count, box = node["/Count"], node.get("/MediaBox")
    while "/Kids" in node:
        first = node["/Kids"][0]
        node = parsed(first)
        box = node.get("/MediaBox", box)

    places, waiting = {tree.idnum: 0}, [tree.idnum]
    heads, streams = [], []
    references: list[list[int]] = []

    def blanked(found: re.Match[bytes]) -> bytes:
        if not found[1]:
            return found[0]
        if (number := int(found[1])) not in places:
            places[number] = len(places)
            waiting.append(number)
        references[-1].append(places[number])
        return b"%d 0 R"

    for number in waiting:
        body = source.get(number, b"null")
        end = stream.start() if (stream := _STREAM.search(body)) else len(body)
        references.append([])
        heads.append(_STRING_OR_REFERENCE.sub(blanked, body[:end].replace(b"%", b"%%")))
        streams.append(body[end:])
    return PdfObjects(
        heads, streams, references, places[first.idnum], int(count), list(map(float, box.get_object()))
    )


def _unparsed_objects(reader: PdfReader, pdf: bytes) -> dict[int, bytes]:
    """Each object's body by its number, whether it lies in the file itself or in an object stream."""
    objects = {
        number: piece[piece.index(b"obj") + len(b"obj") : piece.rindex(b"endobj")].strip()
        for number, piece in _cut(pdf, reader.xref[0].items())
    }
    for holder in {holder for holder, _ in reader.xref_objStm.values()}:
        stream: Any = reader.get_object(holder)
        data, first = stream.get_data(), stream["/First"]
        index = [int(word) for word in data[:first].split()]
        objects.update(_cut(data[first:], zip(index[::2], index[1::2], strict=True)))
    return objects


def _cut(data: bytes, offsets: Iterable[tuple[int, int]]) -> list[tuple[int, bytes]]:
    starts = [*sorted((offset, number) for number, offset in offsets), (len(data), 0)]
    return [(number, data[start:end]) for (start, number), (end, _) in pairwise(starts)]
