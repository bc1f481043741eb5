"""The Settings sheet: each row is read by the declaration that it names."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from kajiya.names import closest
from kajiya.problems import Problem, Where, error, warning
from kajiya.workbook import cells
from kajiya.workbook.cells import CellError
from kajiya.workbook.columns import DESCRIPTION, NOTES, Column, Sheet, find_column
from kajiya.workbook.layout import NEARLY
from kajiya.workbook.rows import Row

SETTINGS = Sheet(
    "Settings",
    "One row a setting. A setting that is missing or blank has its default.",
    (
        Column("Setting", cells.TEXT, "The setting's name.", required=True),
        Column("Value", cells.ANYTHING, "Blank means the default.", required=True, nullable=True),
        DESCRIPTION,
        NOTES,
    ),
    unique=("Setting",),
)


@dataclass(frozen=True)
class Settings:
    declared: Sequence[Column]
    values: Mapping[str, Any]
    cells: Mapping[str, Where]
    """Where each setting that has a value was typed."""

    def __getitem__(self, name: str) -> Any:
        return self.values[name]


def read_settings(
    rows: Iterable[Row], declared: Sequence[Column], currency: str, problems: list[Problem]
) -> Settings:
    values = {setting.name: setting.default for setting in declared}
    typed: dict[str, Where] = {}
    for row in rows:
        setting = None if row.unreadable else find_column(row["Setting"] or "", declared)
        if setting is None:
            continue
        try:
            value = setting.read(row["Value"], currency)
        except CellError as failure:
            problems.append(error(row.cell("Value"), str(failure)))
            continue
        if caution := setting.caution(row["Value"], value):
            problems.append(warning(row.cell("Value"), caution))
        if value is not None:
            values[setting.name], typed[setting.name] = value, row.cell("Value")
    return Settings(declared, values, typed)


def unknown_settings(rows: Iterable[Row], declared: Sequence[Column]) -> Iterable[Problem]:
    for row in rows:
        name = row["Setting"]
        if row.unreadable or find_column(name, declared):
            continue
        if meant := closest(name, [setting.name for setting in declared], NEARLY):
            yield error(row.cell("Setting"), f'"{name}" is not a setting. Did you mean "{meant}"?')
        else:
            message = f'"{name}" is not a setting of this game, so it changes nothing.'
            yield warning(row.cell("Setting"), message)
