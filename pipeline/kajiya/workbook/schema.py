"""Each sheet as a located pandas frame, checked by a pandera schema made from its declaration."""

from collections.abc import Callable, Mapping
from typing import Any

import pandas as pd
import pandera.pandas as pa
from pandera.errors import SchemaErrors

from kajiya.names import did_you_mean, key
from kajiya.problems import Problem, error
from kajiya.words import listed
from kajiya.workbook.columns import Column, Sheet
from kajiya.workbook.rows import Row

_IDENTITY = "(identity)"
Names = Mapping[str, Mapping[str, str]]
"""The names that each sheet defines, by their keys."""


def validate(
    sheet: Sheet, rows: list[Row], names: Names, taken: dict[str, Row], problems: list[Problem]
) -> None:
    """Report and mark each cell that breaks the schema.

    `taken` holds the rows that already define a name in this sheet's family, and gains this sheet's.
    """
    if not rows:
        return
    headers = {row.header for row in rows}
    columns = [c for c in sheet.columns if any(c.name in header.letters for header in headers)]
    located = {f"{row.header.file} {row.header.sheet}!{row.number}": row for row in rows}
    index = pd.Index(list(located), name="location")
    frame = pd.DataFrame(
        {c.name: pd.Series([row[c.name] for row in rows], index, c.kind.dtype) for c in columns}, index
    )
    checks = {column.name: _column_schema(column, names) for column in columns}
    if sheet.unique:
        frame[_IDENTITY] = pd.array([_identity(sheet, row) for row in rows], dtype="string")
        earlier = list(taken)
        once = pa.Check(lambda names: ~(names.duplicated() | names.isin(earlier)), name="unique")
        checks[_IDENTITY] = pa.Column("string", once, nullable=True)
        for row in rows:
            taken.setdefault(_identity(sheet, row) or "", row)
    try:
        pa.DataFrameSchema(checks).validate(frame, lazy=True, inplace=True)
    except SchemaErrors as failures:
        cases = failures.failure_cases
        for name, location in zip(cases["column"], cases["index"], strict=True):
            row = located[location]
            if name == _IDENTITY:
                name, message = sheet.unique[-1], _twice(sheet, row, taken)
            else:
                message = _objection(sheet.column(name), row[name], names)
            if name not in row.unreadable:
                row.reject(name)
                problems.append(error(row.cell(name), message))


def _column_schema(column: Column, names: Names) -> pa.Column:
    checks = []
    if column.choices:
        checks.append(pa.Check.isin(column.choices))
    if column.positive or column.least is not None or column.most is not None:
        checks.append(_each("range", lambda value: column.objection(value) is None))
    if column.refers:
        checks.append(_each("reference", lambda value: not _unknown(column, value, names)))
    nullable = not column.required or column.nullable or bool(column.blank_hint)
    return pa.Column(column.kind.dtype, checks, nullable=nullable)


def _each(name: str, passes: Callable[[Any], bool]) -> pa.Check:
    """A check that asks once about each distinct value."""

    def check(series: "pd.Series[Any]") -> "pd.Series[bool]":
        return ~series.isin([value for value in series.dropna().unique() if not passes(value)])

    return pa.Check(check, name=name)


def _identity(sheet: Sheet, row: Row) -> str | None:
    parts = [row[column] for column in sheet.unique]
    return "\n".join(map(key, parts)) if all(parts) else None


def _unknown(column: Column, value: str | tuple[str, ...], names: Names) -> str | None:
    for name in value if isinstance(value, tuple) else (value,):
        if not any(key(name) in names[sheet] for sheet in column.refers) and not any(
            key(name) == key(hint) for hint in column.hints
        ):
            return name
    return None


def _objection(column: Column, value: Any, names: Names) -> str:
    if value is None:
        return f"{column.name} is empty. Fill it in, or clear the row."
    if column.refers and (name := _unknown(column, value, names)):
        known = [known for sheet in column.refers for known in names[sheet].values()]
        hint = did_you_mean(name, known, "Add it there, or correct this cell.")
        return f'"{name}" is not on the {listed(column.refers, "or")} sheet.{hint}'
    return column.objection(value) or f"{column.name} cannot be {column.show(value)}."


def _twice(sheet: Sheet, row: Row, taken: Mapping[str, Row]) -> str:
    column = sheet.unique[-1]
    first = taken[_identity(sheet, row) or ""].cell(column)
    return f'"{row[column]}" is already defined at {first}. Rename or delete one of the two.'
