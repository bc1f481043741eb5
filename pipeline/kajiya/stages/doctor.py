"""What this machine lacks, and the command that mends it."""

import ctypes.util
import platform
import shutil
import sys
from dataclasses import dataclass

from kajiya.problems import MachineError
from kajiya.render.browser import SETTING, find_browser, print_html
from kajiya.render.engines import weasyprint_version
from kajiya.render.folders import Folders

# For each package manager: WeasyPrint's libraries, and a browser.
_CURES = {
    "win32": (
        "winget install MSYS2.MSYS2; C:\\msys64\\usr\\bin\\pacman -S --noconfirm mingw-w64-x86_64-pango",
        "winget install Microsoft.Edge",
    ),
    "darwin": ("brew install pango", "brew install --cask google-chrome"),
    "apt-get": (
        "sudo apt-get install libpango-1.0-0 libpangoft2-1.0-0 libharfbuzz-subset0",
        "sudo apt-get install chromium",
    ),
    "dnf": ("sudo dnf install pango", "sudo dnf install chromium"),
    "pacman": ("sudo pacman -S pango", "sudo pacman -S chromium"),
    "apk": ("sudo apk add pango harfbuzz-subset", "sudo apk add chromium"),
}


@dataclass(frozen=True)
class Diagnosis:
    lines: list[str]
    can_print: bool


def examine(system: str = sys.platform) -> Diagnosis:
    manager = system if system in _CURES else next(filter(shutil.which, _CURES), None)
    libraries, a_browser = _CURES.get(manager or "", ("install Pango and HarfBuzz", "install Chromium"))
    weasyprint, browser = weasyprint_version(), find_browser()
    lines = [f"ok       Python {platform.python_version()}"]
    if not weasyprint:
        lines += ["missing  Pango, which WeasyPrint needs. To install it:", f"         {libraries}"]
    else:
        lines.append(f"ok       {weasyprint}")
        if system == "linux" and not ctypes.util.find_library("harfbuzz-subset"):
            lines += [
                "missing  HarfBuzz's subsetter, without which printing is slow:",
                f"         {libraries}",
            ]
    if browser:
        try:
            print_html("<p>Test", Folders.beside(None, "common"), browser)
            lines.append(f"ok       Browser: {browser}")
        except MachineError as failure:
            lines.append(f"broken   {failure}")
            browser = None
    else:
        lines += [f"missing  Edge, Chrome or Chromium. Name yours in {SETTING}, or:", f"         {a_browser}"]
    if weasyprint or browser:
        lines.append(
            f"Kajiya can print, through {'WeasyPrint' if weasyprint else 'the browser'}. That is enough."
        )
    else:
        lines.append("Kajiya cannot print until one of the two is installed. check, show, odds and new work.")
    return Diagnosis(lines, bool(weasyprint or browser))
