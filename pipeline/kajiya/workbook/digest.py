"""Telling a workbook that has changed from one that was only saved again."""

import hashlib
from collections.abc import Iterable

from kajiya.problems import CampaignError
from kajiya.workbook.dropdowns import LISTS
from kajiya.workbook.files import File
from kajiya.workbook.grids import Xlsx


def digest(files: Iterable[File], more: str = "") -> str:
    """Of every cell's value, on the GM's own sheets too, and of any `more` text."""
    total = hashlib.sha256(ascii(more).encode())
    for file in files:
        try:
            book = Xlsx(file)
            cells = [(title, book.grid(title).rows) for title in book.titles if title != LISTS]
            total.update(ascii((file.name, cells)).encode())
        except CampaignError:
            total.update(file.data)
    return total.hexdigest()
