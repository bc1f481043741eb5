"""Reading printed pages back."""

import pdfplumber
import pypdfium2


def pages(path):
    """Each page's text in the order in which it was printed, on one line."""
    with pypdfium2.PdfDocument(path) as pdf:
        return [" ".join(page.get_textpage().get_text_bounded().split()) for page in pdf]


def text(path):
    return " ".join(pages(path))


def assert_says(path, *phrases):
    printed = text(path)
    missing = [phrase for phrase in phrases if phrase not in printed]
    assert not missing, f"{missing} not in: {printed}"


def size(path):
    """The paper, in whole millimetres."""
    with pdfplumber.open(path) as pdf:
        [found] = {(round(page.width / 72 * 25.4), round(page.height / 72 * 25.4)) for page in pdf.pages}
    return found


def tree(folder):
    """Every file's bytes, by its path within the folder."""
    files = (path for path in folder.rglob("*") if path.is_file() and ".kajiya" not in path.parts)
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}
