"""Python's data as the files that the commands read."""

import io
import json
import os
from array import array
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from ._native import File, Learner, Pack, RankleError
from ._result import Result

# For each option that accepts a dict or a series, the column headings for its keys and for its values.
HEADINGS = {
    "words": ("transcription", "count"),
    "test": ("transcription", "rating"),
    "kinds": ("constraint", "kind"),
}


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
    """Whether `value` is a dict of scalars. A dict of columns or arrays is a whole table, not a row."""
    return isinstance(value, dict) and all(map(is_cell, value.values()))


def cell(value: Any) -> str:
    value = value.as_py() if hasattr(value, "as_py") else value
    value = value.item() if hasattr(value, "item") else value
    if value is None or type(value).__name__ == "NAType" or value != value:  # noqa: PLR0124
        return ""
    if isinstance(value, bytes):
        return value.decode()
    # Write 3.0 as 3, since pandas turns an integer column into floats when a cell is missing.
    is_whole = isinstance(value, bool) or (isinstance(value, float) and value.is_integer() and abs(value) < 1e15)
    return str(int(value) if is_whole else value)


def labelled(labels: Iterable[Any], values: Iterable[Any]) -> dict[Any, Any]:
    """The values by their labels, none of which may repeat."""
    found: dict[Any, Any] = {}
    for label, value in zip(labels, values, strict=True):
        if label in found:
            raise RankleError(f"`{label}` is given twice")
        found[label] = value
    return found


def as_file(data: Any, option: str) -> Any:
    """`data` itself if it is a path, and otherwise an in-memory `File` with its contents."""
    name = f"the data given as `{option}`"
    if isinstance(data, str | os.PathLike):
        return data
    if isinstance(data, Result):
        return File(name, data._as_input(option))
    if isinstance(data, bytes | bytearray | memoryview | Learner | Pack):
        return File(name, bytes(data))
    if (text := text_of(data, option)) is not None:
        return File(name, text.encode())
    if (columns := entries_of(data, option) or columns_of(data)) is None:
        advice = "; rankle.table makes one from an array of marks" if hasattr(data, "shape") else ""
        raise TypeError(f"`{option}` takes a path, bytes or a table, and got {type(data).__name__}{advice}")
    if columns and all(getattr(cells, "ndim", 0) == 2 for _, cells in columns):
        import numpy

        numpy.savez(archive := io.BytesIO(), **{str(attempt): frames for attempt, frames in columns})
        return File(name, archive.getvalue())
    return File.of_columns(name, [column(heading, cells) for heading, cells in columns])


def text_of(data: Any, option: str) -> str | None:
    """`data` as a file's text, for the options whose files are no tables; otherwise None."""
    if option in ("lexicon", "spellings") and isinstance(data, Mapping):
        return "".join(f"{word}\t{spaced(phones)}\n" for word, phones in data.items())
    if option == "grammar" and isinstance(data, Mapping) and is_row(data):
        lines = {name: data[name] for name in ("theory", "noise") if name in data} | {"constraint": "value", **data}
        return "".join(f"{name}\t{value}\n" for name, value in lines.items())
    if not isinstance(data, list | tuple) or columns_of(data):
        return None
    if option == "a_priori":
        return "".join((chain if isinstance(chain, str) else " >> ".join(chain)) + "\n" for chain in data)
    return json.dumps(data) if option == "tokens" else None


def entries_of(data: Any, option: str) -> list[tuple[Any, Any]] | None:
    """The columns for a list of words, or for a dict or a series with one cell for each label."""
    if option not in HEADINGS or not hasattr(data, "__iter__"):
        return None
    is_series = hasattr(data, "to_dict") and data.ndim == 1
    if is_row(data) or (is_series and (data.dtype.kind in "iuf" or option == "kinds")):
        labels, cells = HEADINGS[option]
        return [(labels, [spaced(label) for label, _ in data.items()]), (cells, [own for _, own in data.items()])]
    if option in ("words", "test") and columns_of(data) is None:
        return [(HEADINGS[option][0], [spaced(word) for word in data])]
    return None


def spaced(word: Any) -> Any:
    """A word that is a list of segments, with spaces between them."""
    return word if is_cell(word) else " ".join(word)


def column(heading: Any, cells: Any) -> tuple[str, list[str] | None, Any]:
    """A column as `File.of_columns` takes it. Those of NumPy and pandas are converted whole, and not cell by cell."""
    if is_cell(cells):
        raise TypeError(f"the column `{heading}` should be a list of cells, and is {cells!r:.60}")
    if type(getattr(cells, "dtype", None)).__module__.startswith("numpy") and cells.dtype.kind in "biuf":
        numbers = cells.__array__().astype("float64")
        # A float holds a whole number exactly up to 2**53, and an identifier may be longer.
        if not (abs(numbers) >= 2**53).any():
            return str(heading), None, numbers
    if hasattr(cells, "factorize"):
        codes, levels = cells.factorize()
        return str(heading), [own if type(own) is str else cell(own) for own in levels.tolist()], codes.astype("int64")
    return str(heading), [cell(own) for own in cells], array("q", range(len(cells)))
