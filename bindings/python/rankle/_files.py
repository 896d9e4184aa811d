"""Data in memory, as the files that the commands read. So a data frame is read just as its file would be."""

import csv
import json
import os
import tempfile
from collections.abc import Iterable, Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from ._native import Learner, Pack, RankleError


def table(
    marks: Any,
    inputs: Iterable[object],
    *,
    outputs: Iterable[object] | None = None,
    frequencies: Iterable[float] | None = None,
    constraints: Sequence[str] | None = None,
) -> dict[str, list[Any]]:
    """Tableaux for any command, from an array of marks with a row for each candidate, and the input of each row.

    Candidates and constraints without names are numbered from 1.
    """
    if constraints is None and hasattr(marks, "columns"):
        constraints = [str(name) for name in marks.columns]
    rows = [list(row) for row in (marks.to_numpy() if hasattr(marks, "to_numpy") else marks)]
    width = len(rows[0]) if rows else 0
    names = [f"C{number + 1}" for number in range(width)] if constraints is None else list(constraints)
    columns: dict[str, list[Any]] = {"input": list(inputs)}
    columns["output"] = [f"c{number + 1}" for number in range(len(rows))] if outputs is None else list(outputs)
    if frequencies is not None:
        columns["frequency"] = list(frequencies)
    if any(len(row) != len(names) for row in rows) or len({*names, *columns}) != len(names) + len(columns):
        raise RankleError("each column of marks needs a constraint, and each constraint a name of its own")
    return columns | {name: [row[index] for row in rows] for index, name in enumerate(names)}


def columns_of(data: Any) -> list[tuple[Any, Any]] | None:
    """The name and the cells of each column, if `data` is a table."""
    if hasattr(data, "reset_index") and hasattr(data, "columns"):
        # An index with a name holds data, as after `set_index("input")`.
        named = [name for name in data.index.names if name is not None and name not in data.columns]
        return list((data.reset_index(named) if named else data).items())
    if isinstance(data, Mapping):
        return list(data.items())
    names = getattr(data, "column_names", None) or getattr(data, "columns", None)
    if names := names or getattr(getattr(data, "dtype", None), "names", None):
        return [(name, data[name]) for name in names]
    if isinstance(data, list) and data and all(map(is_row, data)):
        names = dict.fromkeys(name for row in data for name in row)
        return [(name, [row.get(name) for row in data]) for name in names]
    return None


def is_cell(value: object) -> bool:
    return isinstance(value, str) or not hasattr(value, "__len__")


def is_row(value: object) -> bool:
    """A mapping to columns or to arrays is a whole file, and no row."""
    return isinstance(value, dict) and all(map(is_cell, value.values()))


def cell(value: Any) -> str:
    value = value.as_py() if hasattr(value, "as_py") else value
    value = value.item() if hasattr(value, "item") else value
    if value is None or type(value).__name__ == "NAType" or value != value:  # noqa: PLR0124
        return ""
    if isinstance(value, bytes):
        return value.decode()
    # A column of whole numbers becomes one of floats when a cell is missing.
    is_whole = isinstance(value, bool) or (isinstance(value, float) and value.is_integer() and abs(value) < 1e15)
    return str(int(value) if is_whole else value)


class Files(ExitStack):
    """The files for one call, which are removed after it."""

    def __init__(self) -> None:
        super().__init__()
        self.descriptions: dict[str, str] = {}

    @staticmethod
    def is_table(data: Any) -> bool:
        return columns_of(data) is not None

    def path(self, data: Any, parameter: str) -> str:
        """The path that `data` is, or that of a file which holds it."""
        if isinstance(data, str | os.PathLike):
            return os.fsdecode(data)
        file = Path(self.enter_context(tempfile.TemporaryDirectory(prefix="rankle"))) / parameter
        if isinstance(data, bytes | bytearray | memoryview | Learner | Pack):
            file.write_bytes(bytes(data))
        elif (columns := columns_of(data)) is None:
            advice = "; rankle.table makes one from an array of marks" if hasattr(data, "shape") else ""
            raise TypeError(f"`{parameter}` takes a path, bytes or a table, and got {type(data).__name__}{advice}")
        elif columns and all(getattr(cells, "ndim", 0) == 2 for _, cells in columns):
            write_arrays(file := file.with_suffix(".npz"), columns)
        else:
            write_table(file := file.with_suffix(".csv"), columns)
        self.descriptions[str(file)] = f"the data given as `{parameter}`"
        return str(file)

    def described(self, message: str) -> str:
        """Text or JSON without the paths of these files."""
        for path, description in self.descriptions.items():
            message = message.replace(path, description).replace(json.dumps(path)[1:-1], description)
        return message


def write_table(file: Path, columns: list[tuple[Any, Any]]) -> None:
    for name, cells in columns:
        if is_cell(cells):
            raise TypeError(f"the column `{name}` should be a list of cells, and is {cells!r:.60}")
        if len(cells) != len(columns[0][1]):
            raise RankleError(f"`{name}` has {len(cells)} rows, and `{columns[0][0]}` has {len(columns[0][1])}")
    with file.open("w", encoding="utf-8", newline="") as stream:
        writer = csv.writer(stream, quoting=csv.QUOTE_ALL)
        writer.writerow(name for name, _ in columns)
        writer.writerows(zip(*(map(cell, cells) for _, cells in columns), strict=True))


def write_arrays(file: Path, arrays: list[tuple[Any, Any]]) -> None:
    import numpy

    numpy.savez(file, **{str(name): array for name, array in arrays})
