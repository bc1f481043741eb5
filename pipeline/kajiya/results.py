"""What a build gives back."""

from dataclasses import dataclass
from pathlib import Path

from kajiya.problems import Problem


@dataclass(frozen=True)
class Built:
    files: list[Path]
    """Every file of this campaign's in the output folder."""
    changed: list[Path]
    """Those that this run wrote, because they were missing or different."""
    warnings: list[Problem]
    notices: list[str]
    """Sentences about the output folder, such as a file that was moved out of the way."""
