"""What an engine gives back for one section."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Printed:
    pdf: bytes
    missing: str = ""
    """Characters that no font has."""
    refused: tuple[str, ...] = ()
    """Addresses that the page asked for and did not get."""
    complaints: tuple[str, ...] = ()
    """The engine's other warnings."""
