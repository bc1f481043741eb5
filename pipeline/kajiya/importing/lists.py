"""Which of the sources' tables are imported, and an account of everything else."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from pathlib import Path

from kajiya.importing.columns import Choices, GearList, assign_columns, matches, why_not_gear
from kajiya.importing.log import DECIDED, LEFT_OUT, TO_CHECK, Log
from kajiya.importing.sources import SourceSheet
from kajiya.importing.tables import find_tables, one_line
from kajiya.names import did_you_mean, key
from kajiya.problems import CampaignError, UsageError, Where, error
from kajiya.words import count, listed


def find_lists(
    grids: Sequence[SourceSheet], choices: Choices, taken: Collection[str], log: Log
) -> list[GearList]:
    """Raises `CampaignError` if there is none, and `UsageError` for a choice that fits nothing."""
    titles = {grid: grid.title or Path(grid.file).stem for grid in grids}
    for wanted in choices.sheets:
        if key(wanted) not in map(key, titles.values()):
            raise _unknown("sheet", wanted, list(titles.values()))
    lists, headings, doubts = [], [], []
    for grid in grids:
        where = Where(grid.file, grid.title or None)
        if choices.sheets and key(titles[grid]) not in map(key, choices.sheets):
            log.add(LEFT_OUT, where, "This sheet was not named with --sheet.")
            continue
        if grid.guessed_encoding:
            why = (
                "This file's letters had to be guessed. If some look wrong, save it as CSV UTF-8 or as .xlsx."
            )
            log.add(TO_CHECK, where, why, grid.guessed_encoding)
        tables = find_tables(grid, [*choices.names, *choices.prices])
        headings += [heading for table in tables for heading in table.headings.values() if heading]
        verdicts = {
            found: None if _is_chosen(found, choices) else why_not_gear(found)
            for table in tables
            if (found := assign_columns(table, choices, taken))
        }
        here = [found for found, doubt in verdicts.items() if not doubt]
        if choices.sheets and not here:
            here = list(verdicts)
        if here:
            _account_for(grid, here, verdicts, log)
        elif filled := sum(any(cell is not None for cell in row) for row in grid.rows):
            doubt = next(filter(None, verdicts.values()), "no table with names was found")
            doubts.append(f"{titles[grid]} ({doubt})")
            why = (
                f"This sheet of {count(filled, 'row')} is no list of gear: {doubt}. --sheet takes it anyway."
            )
            log.add(LEFT_OUT, where, why)
        lists += here
    for wanted in (*choices.names, *choices.prices):
        if not any(matches(heading, [wanted]) for heading in headings):
            raise _unknown("column", wanted, headings)
    if not lists:
        raise nothing_found(grids[0].file if grids else "", doubts)
    return lists


def nothing_found(file: str, doubts: Sequence[str] = ()) -> CampaignError:
    passed = f" Passed over: {listed(doubts[:8])}." if doubts else ""
    message = (
        f"No list of gear was found.{passed} A list needs a row of headings, such as Name and Price, "
        "with one item on each row below. If there is one, point to it with --sheet or --name."
    )
    return CampaignError([error(Where(file), message)])


def _is_chosen(found: GearList, choices: Choices) -> bool:
    """--name Name is no reason to take every table that has a Name."""
    heading = found.table.headings[found.name]
    return matches(heading, choices.names) and key(heading) != "name"


def _unknown(what: str, wanted: str, known: Sequence[str]) -> UsageError:
    others = f"There are: {', '.join([*dict.fromkeys(known)][:30])}." if known else ""
    return UsageError(f'There is no {what} "{wanted}".{did_you_mean(wanted, known, others)}')


def _account_for(
    grid: SourceSheet, lists: list[GearList], verdicts: dict[GearList, str | None], log: Log
) -> None:
    """Every filled cell of a sheet is in a list, or is said to be left out."""
    for number, why, typed in grid.doubts:
        log.add(TO_CHECK, grid.where(number, 0), why, typed)
    covered: dict[int, set[int]] = defaultdict(set)
    for found, doubt in verdicts.items():
        table = found.table
        span = f"{table.where().cell}:{grid.where(table.rows[-1], max(table.headings)).cell}"
        where = Where(grid.file, grid.title or None, span)
        if found in lists:
            log.add(DECIDED, where, "This is a list of gear.", table.title)
        else:
            log.add(LEFT_OUT, where, f"This table is no list of gear: {doubt}.", table.title)
        for number in range(table.top, table.end):
            covered[number].update(table.headings)
    for number, row in enumerate(grid.rows):
        inside = covered[number]
        if len(inside) < len(row) and (
            stray := {c: cell for c, cell in enumerate(row) if cell is not None and c not in inside}
        ):
            quote = " | ".join(map(one_line, stray.values()))
            log.add(LEFT_OUT, grid.where(number, min(stray)), "This is outside the lists of gear.", quote)
