"""A piece's stats: what the catalogue says, what smiths have added, and what fights have taken."""

from dataclasses import dataclass
from typing import Any, Literal

from kajiya.campaign.records import Character, Entry, Piece, evolved
from kajiya.campaign.system import AT_LIMIT, BROKEN, DOOMED, OK
from kajiya.systems.nvs.columns import LORE, PIERCE_PARTS, REFINABLE
from kajiya.workbook.cells import CellError


@dataclass(frozen=True)
class Stats:
    """Held as differences from new, so that they fit a piece's Base as well as its true form."""

    changes: tuple[tuple[str, int], ...] = ()
    lie_lost: int = 0
    def_lost: int = 0
    broken: bool = False
    roll: Literal["won", "lost"] | None = None
    """The break roll made since its last strike."""
    refined: tuple[str, ...] = ()
    """The attribute of each finished refinement."""
    refined_before: int = 0
    lore: tuple[tuple[str, str], ...] = ()


def with_stats(piece: Piece, **changes: Any) -> Piece:
    return evolved(piece, stats=evolved(piece.stats, **changes))


def stat(piece: Piece, name: str, entry: Entry | None = None) -> int | None:
    """A refined attribute; for LiE and DEF, the maximum. `entry` is the form, if not the known one."""
    original: int | None = (entry or piece.known)[name]
    for changed, by in piece.stats.changes:
        if changed == name:
            return max(1 if name == "LiE" else 0, (original or 0) + by)
    return original


def with_stat(piece: Piece, name: str, value: int) -> Piece:
    changes = {**dict(piece.stats.changes), name: value - (piece.known[name] or 0)}
    return with_stats(piece, changes=tuple(sorted(c for c in changes.items() if c[1])))


def full_lie(piece: Piece) -> int:
    return stat(piece, "LiE") or 1


def lie_left(piece: Piece) -> int:
    return 0 if piece.stats.broken else max(0, full_lie(piece) - int(piece.stats.lie_lost))


def def_left(piece: Piece) -> int:
    return max(0, (stat(piece, "DEF") or 0) - int(piece.stats.def_lost))


def status(piece: Piece) -> str:
    if piece.stats.broken:
        return BROKEN
    if lie_left(piece):
        return OK
    return DOOMED if piece.stats.roll == "lost" else AT_LIMIT


def is_refined(piece: Piece) -> bool:
    """Two finished jobs make the grade (G35)."""
    return bool(len(piece.stats.refined) + piece.stats.refined_before >= 2)


def with_lie(piece: Piece, left: int) -> Piece:
    """Any LiE at all ends `at limit`, `doomed` and `broken`."""
    piece = with_stats(piece, lie_lost=full_lie(piece) - left)
    return with_stats(piece, broken=False, roll=None) if left else piece


def adjusted(piece: Piece, column: str, value: Any) -> Piece:
    if column in LORE:
        return with_stats(piece, lore=tuple(sorted({**dict(piece.stats.lore), column: value}.items())))
    if column == "Refinements":
        return with_stats(piece, refined=(), refined_before=value)
    name = column.removeprefix("Max ")
    if name not in (attribute.name for attribute in REFINABLE[piece.entry.sheet]):
        raise CellError(f"{piece.name} has no {name}. Leave this blank.")
    if column not in ("LiE", "DEF"):
        return with_stat(piece, name, value)
    full = stat(piece, name) or 0
    if value > full:
        raise CellError(
            f"{piece.name}'s full {name} is {full}{' while it is hidden' if piece.hidden else ''}, "
            f"so it cannot have {value} left. If it was refined, give its Max {name} too."
        )
    return with_lie(piece, value) if name == "LiE" else with_stats(piece, def_lost=full - value)


@dataclass(frozen=True)
class Form:
    """A piece as it acts in its owner's hands."""

    piece: Piece
    entry: Entry

    def __getitem__(self, name: str) -> int | None:
        return stat(self.piece, name, self.entry)

    @property
    def held_back(self) -> bool:
        return self.entry is not self.piece.known

    @property
    def klass(self) -> str:
        return str(self.entry["Class"])

    @property
    def pp(self) -> int | None:
        """Pierce Probability (P74)."""
        parts = [self[name] for name in PIERCE_PARTS]
        return None if None in parts else sum(part or 0 for part in parts)

    @property
    def max_lie(self) -> int:
        return self["LiE"] or 1

    @property
    def lie(self) -> int:
        """The form's full LiE less the points lost, but never 0 before it really is."""
        return max(1, self.max_lie - int(self.piece.stats.lie_lost)) if lie_left(self.piece) else 0

    @property
    def defense(self) -> int | None:
        full = self["DEF"]
        return None if full is None else max(0, full - int(self.piece.stats.def_lost))

    def lore(self, column: str) -> str | None:
        own = {} if self.piece.hidden else dict(self.piece.stats.lore)
        sleeps = self.held_back and column == "Effects"
        text: str | None = self.entry[column] if sleeps else own.get(column, self.piece.known[column])
        return text


def outranks(entry: Entry, owner: Character | None, belts: tuple[str, ...]) -> bool:
    """Whether an entry needs a higher belt than its owner has. A party chest wields nothing."""
    if owner is None or not entry["Belt"] or owner.kind == "party":
        return False
    return belts.index(entry["Belt"]) > belts.index(owner["Belt"] or belts[0])


def form_of(piece: Piece, owner: Character | None, belts: tuple[str, ...]) -> Form:
    """For a lower belt, a piece acts as its basic form (G37)."""
    entry = piece.known
    while entry.base and outranks(entry, owner, belts):
        entry = entry.base
    return Form(piece, entry)


def condition(form: Form, *, by_percent: bool) -> str:
    """P72."""
    scale = form.max_lie if by_percent else 100
    for least, word in ((75, "Great"), (50, "Good"), (25, "Fair")):
        if form.lie * 100 >= least * scale:
            return word
    return "Poor"
