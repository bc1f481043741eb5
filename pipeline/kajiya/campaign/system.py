"""What Kajiya asks of a game: its rules for gear, its odds, and its own parts of the pages."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple

from kajiya.campaign.combat import Combat
from kajiya.campaign.looks import Pages
from kajiya.campaign.records import Character, Entry, Piece, Work
from kajiya.names import key, term
from kajiya.problems import Problem
from kajiya.workbook.book import Rows
from kajiya.workbook.columns import Column, Sheet
from kajiya.workbook.settings import Settings

if TYPE_CHECKING:
    from kajiya.campaign.turn import Action, Turn

OK, AT_LIMIT, DOOMED, BROKEN = "ok", "at limit", "doomed", "broken"


class Durability(NamedTuple):
    left: int
    full: int


class System(ABC):
    """One campaign's rules. A method that takes a piece is never given Goods."""

    name: ClassVar[str]
    title: ClassVar[str]
    currency: ClassVar[str]
    durability_name: ClassVar[str]
    declared_settings: ClassVar[tuple[Column, ...]]
    own_sheets: ClassVar[tuple[Sheet, ...]] = ()
    slots: ClassVar[tuple[str, ...]]
    """In the order in which pages list them."""
    slots_are_shared: ClassVar[bool] = False
    """Whether a slot takes any number of pieces."""
    sample_refinement: ClassVar[str]
    """A Detail for the sample `refine` row in a new workbook."""
    refines_without_a_shop: ClassVar[bool] = False
    resource_days: ClassVar[Mapping[str, int]] = {}
    """What a town's Resources add to a refinement's days."""
    datable: ClassVar[tuple[str, ...]] = ()
    """The game's catalogue columns that `set` may change without upsetting any other cell."""
    tallies: ClassVar[Mapping[str, tuple[str, ...]]]
    """For Weapons and for Armor, the combat actions that the GM counts at the table."""
    written_tallies: ClassVar[tuple[str, ...]] = ()
    """Those of them that take a figure rather than a tick."""

    combat: Combat
    pages: Pages

    def __init__(self, settings: Settings) -> None:
        self.settings = settings

    # The workbook

    @abstractmethod
    def columns(self, sheet: str) -> tuple[Column, ...]:
        """The game's own columns on one of the common sheets."""

    @abstractmethod
    def actions(self) -> Iterable["Action"]:
        """The game's own Ledger actions. One with a common action's name replaces it."""

    @abstractmethod
    def study(self, rows: Rows, problems: list[Problem]) -> None:
        """Check what no one column can say, and `reject` the cells that make a row unusable."""

    def is_public(self, heading: str) -> bool:
        """Whether players may see one of the GM's own columns."""
        return key(heading) in map(key, self.settings["Public columns"])

    # Pieces

    @abstractmethod
    def new_stats(self) -> Any:
        """A new piece's `stats`: hashable, and relative to whichever entry the piece works as."""

    @abstractmethod
    def adjusted(self, piece: Piece, column: str, value: Any) -> Piece:
        """Apply one of the game's Gear columns. Raises `CellError` if the value cannot be."""

    def objection(self, piece: Piece) -> str | None:
        """Why a piece cannot exist as a row has left it, once all of the row's columns are applied."""
        return None

    def place_in_line(self, piece: Piece) -> tuple[int, str, str]:
        """A sort key made of what players can see, so that no secret decides which piece comes first."""
        slot = piece.stay.slot if piece.stay else piece.slot
        stats = repr(self.public_stats(piece)) if piece.has_stats else ""
        return self.slots.index(slot) if slot else len(self.slots), piece.name, stats

    def public_stats(self, piece: Piece) -> Any:
        """A piece's `stats` without whatever only the GM knows."""
        return piece.stats

    @abstractmethod
    def slots_for(self, entry: Entry) -> tuple[str, ...]:
        """The slots that a weapon or a piece of armor fits, in order of preference."""

    def slots_named(self, name: str) -> tuple[str, ...]:
        """The slots that a typed name may mean."""
        return tuple(slot for slot in self.slots if term(slot) == term(name))

    def is_unique(self, entry: Entry) -> bool:
        return False

    def is_innate(self, entry: Entry) -> bool:
        """Part of its owner, so never sold or given."""
        return False

    def value(self, piece: Piece) -> Fraction | None:
        price: Fraction | None = piece["Price"]
        return price

    def cautions(self, character: Character) -> Iterable[tuple[Piece, str]]:
        """Warnings about a character's gear as it stands."""
        return ()

    # Wear

    @abstractmethod
    def durability(self, piece: Piece) -> Durability | None:
        """None for a piece that does not wear."""

    @abstractmethod
    def status(self, piece: Piece) -> str: ...

    @abstractmethod
    def worn(self, piece: Piece, amount: int) -> Piece: ...

    @abstractmethod
    def smashed(self, piece: Piece) -> Piece: ...

    def roll_due(self, piece: Piece) -> bool:
        """Whether the GM owes a roll to see if it breaks."""
        return False

    # The smith

    @abstractmethod
    def repair(self, piece: Piece, most: int | None, detail: str | None) -> Work:
        """The repair of at most `most` points. Raises `CellError` about a wrong Detail."""

    @abstractmethod
    def beyond_repair(self, piece: Piece) -> str | None:
        """Why no smith can mend it, if none can."""

    @abstractmethod
    def refinement(self, turn: "Turn", piece: Piece) -> Work:
        """The work that a `refine` row asks for, with its caps reported through the turn."""

    @abstractmethod
    def next_jobs(self, piece: Piece, owner: Character) -> Sequence["Offer"]:
        """Refinements that are still allowed, and what each would buy."""

    @abstractmethod
    def room_to_refine(self, piece: Piece, owner: Character) -> str: ...


class Offer(NamedTuple):
    work: Work
    text: str
    """Such as "CoA 1 to 0: pierces 33% to 50%"."""
    gain: Fraction
    """The improvement as a share of what there was, so that unlike jobs can be ranked."""
    points: int = 0
    """What it costs besides money, in a game that has character points."""
